package policy

import (
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// DiffRequest is the arguments of diff_policy.
type DiffRequest struct {
	// FileID is that of a [rules.Policy.Frozen] that came with the call.

	policy *rules.Policy
	FileID string `json:"file_id"`
}

// A Comparison is what another policy would change.
type Comparison struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Settings says what differs besides the rules, since that may change no product until later.
	Settings []string `json:"settings"`
	// Products counts them all.
	Products int      `json:"products"`
	Changes  []Change `json:"changes"`
}

// A Change is what would happen to a product's current version, to its last signed-off one,
// or to an open assessment of an earlier one.
type Change struct {
	tools.ProductVersion
	Shift
}

var diff = tools.Define(tools.Tool[DiffRequest, Comparison]{
	Name:        "diff_policy",
	Description: "Which products' verdicts and requirements another policy would change. Nothing is changed.",
	Class:       tools.Local,
	Needs:       tools.Reviewer,
	Prepare:     prepareDiff,
	Run:         runDiff,
	Card:        ComparisonCard,
})

func prepareDiff(s tools.Settings, in *DiffRequest) error {
	frozen, _ := s.Attached(in.FileID)
	next, err := rules.LoadFrozen(frozen)
	if err != nil {
		return tools.BadArgument("file_id", "No policy that loads came with this call. Use prodsec policy diff.")
	}
	in.policy = next
	return nil
}

func runDiff(c *tools.Context, in DiffRequest) (Comparison, error) {
	next := in.policy
	c.NarrowTo(c.Policy.Findings, next.Findings)
	all, total, err := c.Products("", store.Page{})
	if err != nil {
		return Comparison{}, err
	}
	behind, err := c.LeftBehind()
	if err != nil {
		return Comparison{}, err
	}
	signed, _, err := c.EarlierSignOffs(store.Page{})
	out := Comparison{From: c.Policy.Digest, To: next.Digest, Settings: changedSettings(c.Policy, next), Products: total, Changes: []Change{}}
	for _, f := range slices.Concat(all, behind, signed) {
		if shift := shiftBetween(outlookOf(c, c.Policy, f), outlookOf(c, next, f)); !shift.isNone() {
			out.Changes = append(out.Changes, Change{tools.ProductVersionOf(f), shift})
		}
	}
	return out, err
}

func changedSettings(was, now *rules.Policy) []string {
	changed := []string{}
	note := func(key string, a, b any) {
		if a, b := fmt.Sprint(a), fmt.Sprint(b); a != b {
			changed = append(changed, key+": "+a+" → "+b)
		}
	}
	note("stalled_after_days", int(was.StalledAfter/rules.Day), int(now.StalledAfter/rules.Day))
	note("max_waiver_days", int(was.MaxWaiver/rules.Day), int(now.MaxWaiver/rules.Day))
	note("findings that block", blocking(was.Findings), blocking(now.Findings))
	note("require_scan", was.Findings.RequireScan, now.Findings.RequireScan)
	if was.Findings.RequireScan && now.Findings.RequireScan {
		note("most of an SBOM must be assessed", was.Findings.RequireCoverage, now.Findings.RequireCoverage)
	}
	for _, t := range was.EvidenceTypes {
		days := func(n int) string { return map[bool]string{true: "for ever", false: fmt.Sprint(n, " days")}[n == 0] }
		note(t.Name+" counts", days(t.ValidDays), days(now.EvidenceType(t.Name).ValidDays))
	}
	return changed
}
