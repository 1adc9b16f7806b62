package patch

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// maxListed is how many changes of each kind are listed. The rest are only counted.
const maxListed = 8

// Changes say how a version differs from its base. They are restricted.
type Changes struct {
	// HasSBOM is false if neither version has an SBOM that could be read, so that nothing is known of components.
	HasSBOM    bool                  `json:"has_sbom"`
	Components Some[ComponentChange] `json:"components"`
	// ScopesNotResent have no SBOM for this version, so the base's stands for them.
	ScopesNotResent []string  `json:"scopes_not_resent,omitempty"`
	Unscanned       Unscanned `json:"unscanned,omitempty"`

	NewVulnerabilities  Some[rules.Finding] `json:"new_vulnerabilities"`
	GoneVulnerabilities Some[rules.Finding] `json:"gone_vulnerabilities"`

	NewFindings    Some[TestFinding] `json:"new_findings"`
	ClosedFindings Some[TestFinding] `json:"closed_findings"`
	// OpenFindings counts all the version's open test findings.
	OpenFindings int `json:"open_findings"`
	// MassClosures are those of the runs since the last sign-off. See [rules.MassClosures].
	MassClosures []rules.TestRun `json:"mass_closures,omitempty"`
}

// Some is the first of Total things.
type Some[T any] struct {
	First []T `json:"first"`
	Total int `json:"total"`
}

func someOf[T any](all []T) Some[T] {
	return Some[T]{First: tools.PageOf(all, store.Page{Limit: maxListed}), Total: len(all)}
}

// A ComponentChange is a package that came, went or changed its version. From or To is empty for the first two.
type ComponentChange struct {
	Ecosystem string `json:"ecosystem,omitempty"`
	Name      string `json:"name"`
	From      string `json:"from,omitempty"`
	To        string `json:"to,omitempty"`
}

// A TestFinding is one that was opened or closed.
type TestFinding struct {
	ID       string             `json:"finding_id"`
	Title    string             `json:"title"`
	Severity rules.Severity     `json:"severity"`
	State    rules.FindingState `json:"state"`
}

// Changes compares the planned version with its base as that was signed, and restricts the call's result.
func (p *Plan) Changes(c *tools.Context) (Changes, error) {
	c.Restrict()
	changes := Changes{Unscanned: p.Unscanned}
	productID := p.After.Product.ID
	var before, after contents
	err := c.Together(
		store.Into(&before, func() (contents, error) { return contentsOf(c, p.Base.Signed.Assessment) }),
		store.Into(&after, func() (contents, error) { return contentsOf(c, p.After.Assessment) }),
		store.Into(&changes.MassClosures, func() ([]rules.TestRun, error) { return c.MassClosures(productID) }),
		func() error { return changes.addTestFindings(c, p) })
	if err != nil {
		return Changes{}, err
	}

	changes.HasSBOM = len(before.scans)+len(after.scans) > 0
	changes.Components = someOf(changedComponents(before.versions, after.versions))
	changes.NewVulnerabilities = someOf(onlyIn(after.scans, before.scans))
	changes.GoneVulnerabilities = someOf(onlyIn(before.scans, after.scans))
	for _, scope := range c.Policy.SBOMScopeStates(p.After.Assessment, c.Now) {
		if scope.Item.CarriedFrom != "" {
			changes.ScopesNotResent = append(changes.ScopesNotResent, scope.Name)
		}
	}
	return changes, nil
}

// contents are what the SBOMs that count in an assessment list, and what today's advisories say of that.
type contents struct {
	// versions holds each package's versions. Its keys have no version.
	versions map[rules.Package][]string
	scans    []rules.Scan
}

func contentsOf(c *tools.Context, a *rules.Assessment) (contents, error) {
	isUnscanned := func(e rules.Evidence) bool { return a.ScanOf(e.ID) == nil }
	sboms := slices.DeleteFunc(slices.Clone(a.Evidence), isUnscanned)
	parts, err := store.Gather(c.Tx, sboms, func(e rules.Evidence) (contents, error) {
		file, err := c.SBOMFile(e.File.ID)
		if errors.Is(err, store.ErrNotFound) { // it has been erased
			return contents{}, nil
		}
		if err != nil {
			return contents{}, err
		}
		return inventoryContents(c, file.Inventory)
	})
	if err != nil {
		return contents{}, err
	}

	all := contents{versions: map[rules.Package][]string{}}
	for _, part := range parts {
		for key, versions := range part.versions {
			all.versions[key] = append(all.versions[key], versions...)
		}
		all.scans = append(all.scans, part.scans...)
	}
	return all, nil
}

func inventoryContents(c *tools.Context, inventory int) (contents, error) {
	var (
		components []sbom.Component
		scan       rules.Scan
	)
	err := c.Together(
		store.Into(&components, func() ([]sbom.Component, error) { return c.Components(inventory) }),
		store.Into(&scan.Findings, func() ([]rules.Finding, error) { return c.Findings(inventory) }))
	if err != nil {
		return contents{}, err
	}

	versions := map[rules.Package][]string{}
	for _, component := range components {
		key := rules.Package{Ecosystem: component.Ecosystem, Name: component.Name}
		versions[key] = append(versions[key], cmp.Or(component.Version, "no version"))
	}
	return contents{versions: versions, scans: []rules.Scan{scan}}, nil
}

// changedComponents puts the new packages first, because a reviewer has never seen those.
func changedComponents(before, after map[rules.Package][]string) []ComponentChange {
	describe := func(versions []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(versions))), ", ")
	}
	either := maps.Clone(before)
	maps.Copy(either, after)

	var changes []ComponentChange
	for p := range either {
		from, to := describe(before[p]), describe(after[p])
		if from != to {
			changes = append(changes, ComponentChange{Ecosystem: p.Ecosystem, Name: p.Name, From: from, To: to})
		}
	}
	slices.SortFunc(changes, func(a, b ComponentChange) int {
		return cmp.Or(a.rank()-b.rank(), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Ecosystem, b.Ecosystem))
	})
	return changes
}

func (c ComponentChange) rank() int {
	switch {
	case c.From == "":
		return 0
	case c.To != "":
		return 1
	default:
		return 2
	}
}

// onlyIn returns the vulnerabilities of the scans that the others lack, most urgent first.
// One that stays in a package through an upgrade is in both.
func onlyIn(scans, others []rules.Scan) []rules.Finding {
	othersByName := map[string][]rules.Finding{}
	for _, f := range rules.Findings(others) {
		othersByName[f.Name] = append(othersByName[f.Name], f)
	}

	var only []rules.Finding
	for _, f := range rules.Findings(scans) {
		isSame := func(other rules.Finding) bool { return rules.ShareAnID(f.IDs, other.IDs) }
		if !slices.ContainsFunc(othersByName[f.Name], isSame) {
			only = append(only, f)
		}
	}
	slices.SortFunc(only, rules.Finding.Compare)
	return only
}

// addTestFindings counts as new what was found after the base's sign-off, even if the base has it too.
func (ch *Changes) addTestFindings(c *tools.Context, p *Plan) error {
	signedAt := p.Base.Assessment.SignOff.Signed.At
	wasOpen := map[int]bool{}
	noteOpen := func(f *rules.TestFinding) {
		isOpen := f.StateAt(c.Now).IsOpen()
		wasOpen[f.Number] = !f.FoundAt.After(signedAt) && (isOpen || f.ChangedAt.After(signedAt))
	}
	var filter store.TestFindingFilter
	err := c.Together(
		func() error { return c.EachTestFinding(store.InVersion(p.Base.Facts), noteOpen) },
		store.Into(&filter, func() (store.TestFindingFilter, error) { return testFindingsOf(c, p.After) }))
	if err != nil {
		return err
	}

	var opened, closed []TestFinding
	err = c.EachTestFinding(filter, func(f *rules.TestFinding) {
		found := TestFinding{ID: f.ID(), Title: f.Title, Severity: f.Severity, State: f.StateAt(c.Now)}
		switch isOpen := found.State.IsOpen(); {
		case isOpen && !wasOpen[f.Number]:
			opened = append(opened, found)
		case !isOpen && (wasOpen[f.Number] || f.FoundAt.After(signedAt)):
			closed = append(closed, found)
		}
	})
	if err != nil {
		return err
	}

	worstFirst := func(a, b TestFinding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
	}
	slices.SortFunc(opened, worstFirst)
	slices.SortFunc(closed, worstFirst)
	ch.NewFindings = someOf(opened)
	ch.ClosedFindings = someOf(closed)
	ch.OpenFindings = p.After.Tests.Open(c.Now)
	return nil
}

// testFindingsOf selects f's findings. A version that is not stored yet would begin with those of the current one.
func testFindingsOf(c *tools.Context, f rules.Facts) (store.TestFindingFilter, error) {
	_, err := c.Version(f.Product.ID, f.Version.Name)
	if errors.Is(err, store.ErrNotFound) {
		f.Version.Name = f.Product.Version
	} else if err != nil {
		return store.TestFindingFilter{}, err
	}
	return store.InVersion(f), nil
}
