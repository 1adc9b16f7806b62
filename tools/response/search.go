package response

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// An Exposure says whether one version has a vulnerability.
type Exposure string

// The exposures. Triaged means that a reviewer has marked it fixed or not affected.
const (
	Affected     Exposure = "affected"
	Unassessed   Exposure = "unknown"
	RiskAccepted Exposure = "accepted"
	Triaged      Exposure = "triaged"
	Absent       Exposure = "absent"
)

// A Version is what one version's SBOMs and the reviewers say of a vulnerability.
type Version struct {
	Name         string   `json:"version"`
	AssessmentID string   `json:"assessment_id,omitempty"`
	Live         bool     `json:"live"`
	Exposure     Exposure `json:"exposure"`
	// Why explains an unknown exposure.
	Why      string         `json:"why,omitempty"`
	Findings []scan.Finding `json:"findings,omitempty"`
}

// A search looks for one vulnerability in stored SBOMs. Its maps are by inventory.
type search struct {
	vulnerability
	c        *tools.Context
	findings map[int][]rules.Finding
	// doubtful has the inventories that list a package of the vulnerability's, but in a way that cannot be matched.
	doubtful map[int]bool
}

func newSearch(c *tools.Context, v vulnerability) (search, error) {
	findings, err := scan.FindingsOf(c, v.id, v.advisories)
	if err != nil {
		return search{}, err
	}
	for inventory, found := range findings {
		findings[inventory] = slices.DeleteFunc(found, lacksCode)
	}
	s := search{vulnerability: v, c: c, findings: findings, doubtful: map[int]bool{}}

	isDoubtful := func(c sbom.Component) bool { return c.Gap != "" || c.Doubt != "" }
	names := tools.Convert(v.advisories, func(a sbom.Advisory) string { return sbom.ShortName(a.Name) })
	for _, name := range sbom.Union(names) {
		byInventory, err := c.ComponentsByName(name)
		if err != nil {
			return search{}, err
		}
		for inventory, components := range byInventory {
			s.doubtful[inventory] = s.doubtful[inventory] || slices.ContainsFunc(components, isDoubtful)
		}
	}
	return s, nil
}

// lacksCode reports whether a finding is in a package that is not shipped, or that holds only headers.
func lacksCode(f rules.Finding) bool { return f.IsExempt() && f.Exemption != rules.Unimportant }

// examine looks in the SBOMs of f's version, of which there may be none.
func (s search) examine(f rules.Facts, sboms []store.ShippedSBOM) (Version, error) {
	findings, err := s.findingsIn(f.Product.ID, sboms)
	if err != nil {
		return Version{}, err
	}
	v := Version{Name: f.Version.Name, AssessmentID: tools.ProductVersionOf(f).AssessmentID, Findings: findings}
	if slices.ContainsFunc(findings, func(f scan.Finding) bool { return !f.Cleared }) {
		v.Exposure = Affected
		return v, nil
	}

	v.Why, err = s.whyUnknown(f, sboms)
	if err != nil {
		return Version{}, err
	}
	switch {
	case v.Why != "":
		v.Exposure = Unassessed
	case slices.ContainsFunc(findings, func(f scan.Finding) bool { return f.Triage.Outcome == rules.Accepted }):
		v.Exposure = RiskAccepted
	case len(findings) > 0:
		v.Exposure = Triaged
	default:
		v.Exposure = Absent
	}
	return v, nil
}

func (s search) findingsIn(productID string, sboms []store.ShippedSBOM) ([]scan.Finding, error) {
	var all, newest []rules.Scan
	for _, source := range sboms {
		found := rules.Scan{Scope: source.Scope, Findings: s.findings[source.Inventory]}
		if len(found.Findings) == 0 {
			continue
		}
		all = append(all, found)
		if !source.Replaced {
			newest = append(newest, found)
		}
	}
	if len(all) == 0 {
		return nil, nil
	}

	triages, err := s.c.Triages(productID)
	if err != nil {
		return nil, err
	}
	return scan.MergeFindings(s.c, all, newest, triages), nil
}

// whyUnknown says why the lack of a finding proves nothing. It is empty if the SBOMs can be relied on.
func (s search) whyUnknown(f rules.Facts, sboms []store.ShippedSBOM) (string, error) {
	if len(s.advisories) == 0 {
		return "the advisory is no longer loaded", nil
	}
	if len(sboms) == 0 {
		return "no SBOM", nil
	}

	wasTold := s.wasTold(f.Product.ID)
	for _, scope := range f.Assessment.SBOMScopes() {
		switch {
		case hasScope(sboms, scope.Name, rules.ReviewAccepted):
		case !hasScope(sboms, scope.Name, rules.ReviewPending):
			return "an SBOM was rejected, or is not a file", nil
		case wasTold && !s.isFoundIn(sboms, scope.Name): // it would be fixed on the team's own word
			return "its SBOM awaits review", nil
		}
	}

	for _, source := range sboms {
		why, err := s.whyUnassessed(source.Inventory, wasTold)
		if err != nil || why != "" {
			return why, err
		}
	}
	return "", nil
}

func hasScope(sboms []store.ShippedSBOM, scope string, review rules.Review) bool {
	return slices.ContainsFunc(sboms, func(s store.ShippedSBOM) bool { return s.Scope == scope && s.Review == review })
}

func (s search) isFoundIn(sboms []store.ShippedSBOM, scope string) bool {
	return slices.ContainsFunc(sboms, func(source store.ShippedSBOM) bool {
		return source.Scope == scope && len(s.findings[source.Inventory]) > 0
	})
}

func (s search) whyUnassessed(inventoryID int, wasTold bool) (string, error) {
	inventory, err := s.c.Inventory(inventoryID)
	if err != nil {
		return "", err
	}
	// A product that was told has been matched with this advisory, so it need not wait after each later sync.
	isStale := inventory.Sync < s.matcher.Sync && !wasTold

	switch {
	case s.doubtful[inventoryID]:
		return "its SBOM lists the package, but not in a way that can be assessed", nil
	case isStale:
		return "its SBOM has yet to be matched with the latest advisories", nil
	case 2*inventory.Assessed <= inventory.Listed, slices.ContainsFunc(inventory.Uncovered, s.isIn):
		return "too little of its SBOM was assessed", nil
	default:
		return "", nil
	}
}
