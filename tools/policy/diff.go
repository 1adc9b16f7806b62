package policy

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// DiffRequest is the arguments of diff_policy.
type DiffRequest struct {
	// FileID names the file that came with the call. Its content is from [rules.Policy.Frozen].
	FileID string `json:"file_id"`
	// CardOnly leaves out the list of changes, which can be as long as the portfolio.
	CardOnly bool `json:"card_only,omitempty"`

	policy *rules.Policy
}

// A Comparison is what another policy would change.
type Comparison struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Settings lists what differs besides the rules, because that may change a product only later.
	Settings []string `json:"settings"`
	// Products counts all products, changed or not.
	Products int      `json:"products"`
	Changes  []Change `json:"changes"`

	groups []*changeGroup
}

// A Change is what would happen to a product's current version, to its last signed-off one,
// or to an open assessment of an earlier one.
type Change struct {
	tools.ProductVersion
	// Shift may be shared with other changes.
	*Shift
}

var diffPolicy = tools.Define(tools.Tool[DiffRequest, Comparison]{
	Name:        "diff_policy",
	Description: "Which products' verdicts and requirements another policy would change. Nothing is changed.",
	Class:       tools.Local,
	Needs:       tools.Reviewer,
	Prepare:     loadOtherPolicy,
	Run:         diff,
	Card:        comparisonCard,
})

func loadOtherPolicy(s tools.Settings, in *DiffRequest) error {
	frozen, _ := s.Attached(in.FileID) // with no file, nothing loads
	other, err := rules.LoadFrozen(frozen)
	if err != nil {
		return tools.BadArgument("file_id", "No policy that loads came with this call. Use prodsec policy diff.")
	}
	in.policy = other
	return nil
}

func diff(c *tools.Context, in DiffRequest) (Comparison, error) {
	c.NarrowTo(c.Policy.Findings, in.policy.Findings)
	total, err := c.CountProducts()
	if err != nil {
		return Comparison{}, err
	}
	changes := []Change{}
	if !in.CardOnly { // to grow a list this long would double its memory
		changes = slices.Grow(changes, total+total/8)
	}

	differ := newDiffer(c.Policy, in.policy, c.Now)
	addChange := func(f rules.Facts) {
		if shift := differ.add(f); shift != nil && !in.CardOnly {
			changes = append(changes, Change{ProductVersion: tools.ProductVersionOf(f), Shift: shift})
		}
	}
	if err := eachVersionInUse(c, addChange); err != nil {
		return Comparison{}, err
	}
	return Comparison{
		From:     c.Policy.Digest,
		To:       in.policy.Digest,
		Settings: changedSettings(c.Policy, in.policy),
		Products: total,
		Changes:  changes,
		groups:   differ.groups,
	}, nil
}

// eachVersionInUse visits the versions in order, in a second goroutine, while it loads the next ones.
func eachVersionInUse(c *tools.Context, visit func(rules.Facts)) error {
	const twoBatches = 1000
	loaded := make(chan rules.Facts, twoBatches)
	var visiting sync.WaitGroup
	defer visiting.Wait()
	defer close(loaded)
	visiting.Go(func() {
		for f := range loaded {
			visit(f)
		}
	})

	for _, versions := range []store.List{store.ProductList(), store.OpenOnOldVersions(), store.EarlierSignOffList()} {
		if err := c.LoadEach(versions, func(f rules.Facts) { loaded <- f }); err != nil {
			return err
		}
	}
	return nil
}

func changedSettings(from, to *rules.Policy) []string {
	changed := []string{}
	compare := func(name string, before, after any) {
		if fmt.Sprint(before) != fmt.Sprint(after) {
			changed = append(changed, fmt.Sprintf("%s: %v → %v", name, before, after))
		}
	}

	compare("review_within_days", from.ReviewWithinDays, to.ReviewWithinDays)
	compare("stalled_after_days", days(from.StalledAfter), days(to.StalledAfter))
	compare("max_waiver_days", days(from.MaxWaiver), days(to.MaxWaiver))
	compare("findings that block", blockingFindings(from.Findings), blockingFindings(to.Findings))
	compare("require_scan", from.Findings.RequireScan, to.Findings.RequireScan)
	if from.Findings.RequireScan && to.Findings.RequireScan {
		compare("most of an SBOM must be assessed", from.Findings.RequireCoverage, to.Findings.RequireCoverage)
	}
	compare("block_tests", cmp.Or(from.Tests.From, "none"), cmp.Or(to.Tests.From, "none"))
	compare("fix_within_days", describeDaysToFix(from.Tests.FixWithinDays), describeDaysToFix(to.Tests.FixWithinDays))
	for _, t := range from.EvidenceTypes {
		compare(t.Name+" counts", describeValidity(t.ValidDays), describeValidity(to.EvidenceType(t.Name).ValidDays))
		changed = append(changed, changedChecks(from, to, t.Name)...)
	}
	for _, field := range to.Fields() {
		before, after := from.Signals(field), to.Signals(field)
		isSame := slices.Equal(before.Packages, after.Packages) && slices.Equal(before.Phrases, after.Phrases)
		if _, wasAsked := from.Question(field); wasAsked && !isSame {
			changed = append(changed, "the signals of "+field+": evidence is read again once the policy is in force")
		}
	}
	for _, name := range to.Services() {
		if slices.Contains(from.Services(), name) {
			compare(name+" valid_days", from.CarryDays(name), to.CarryDays(name))
		}
	}
	return changed
}

// changedChecks returns a line if an evidence type's checks differ.
func changedChecks(from, to *rules.Policy, name string) []string {
	before, after := from.CheckNames(name), to.CheckNames(name)
	switch {
	case !slices.Contains(to.EvidenceNames(), name):
		return nil
	case !slices.Equal(before, after):
		describe := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
		return []string{name + " checks: " + describe(before) + " → " + describe(after)}
	case !reflect.DeepEqual(from.Checks(name), to.Checks(name)):
		return []string{name + " checks: other phrases"}
	default:
		return nil
	}
}

func describeValidity(validDays int) string {
	if validDays == 0 {
		return "for ever"
	}
	return fmt.Sprintf("%d days", validDays)
}
