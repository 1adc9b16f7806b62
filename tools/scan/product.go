package scan

import (
	"cmp"
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// Of reports on the SBOMs that count in f's assessment. The caller must have been authorised.
func Of(c *tools.Context, f rules.Facts) (Report, error) {
	c.Restrict()
	counted, err := countedSBOMs(c, f)
	if err != nil || len(counted) == 0 {
		return Report{Counts: Counts{BySeverity: map[rules.Severity]int{}}, Gaps: []Gap{}, Advisories: Feeds{}, Findings: []Finding{}, AsOf: c.Now}, err
	}
	return report(c, f, counted)
}

// OfShipment reports on the SBOMs of a shipment, whether or not they count in f, its assessment.
func OfShipment(c *tools.Context, f rules.Facts, s store.Shipment) (Report, error) {
	c.Restrict()
	var sboms []submitted
	for _, e := range f.Assessment.Evidence {
		if !slices.ContainsFunc(s.SBOMs, func(shipped store.ShippedSBOM) bool { return shipped.EvidenceID == e.ID }) {
			continue
		}
		file, err := c.SBOMFile(e.File.ID)
		if err != nil {
			return Report{}, err
		}
		sboms = append(sboms, submitted{e, file})
	}
	return report(c, f, sboms)
}

// A submitted SBOM is a piece of evidence with what was read from it.
type submitted struct {
	rules.Evidence
	store.SBOMFile
}

func (s submitted) source(f rules.Facts) Source {
	return Source{File: s.File.Name, Format: s.Format, EvidenceID: s.ID, Scope: s.Scope, Review: s.Review, Version: f.Version.Name}
}

func countedSBOMs(c *tools.Context, f rules.Facts) ([]submitted, error) {
	if f.Assessment == nil || f.Assessment.Status == rules.StatusCancelled {
		return nil, nil
	}
	var failure error
	files := map[string]store.SBOMFile{}
	counted := f.Assessment.CountedSBOMs(func(e rules.Evidence) bool {
		file, err := c.SBOMFile(e.File.ID)
		if files[e.ID] = file; err != nil && !errors.Is(err, store.ErrNotFound) {
			failure = err
		}
		return err == nil
	})
	return tools.Convert(counted, func(e rules.Evidence) submitted { return submitted{e, files[e.ID]} }), failure
}

// isReplaced reports whether the i'th SBOM has a newer one in its scope.
func isReplaced(sboms []submitted, i int) bool {
	return slices.ContainsFunc(sboms[i+1:], func(newer submitted) bool { return newer.Scope == sboms[i].Scope })
}

func report(c *tools.Context, f rules.Facts, sboms []submitted) (Report, error) {
	findings, err := findingsIn(c, f, sboms)
	if err != nil {
		return Report{}, err
	}
	if err := addProposals(c, f, sboms, findings); err != nil {
		return Report{}, err
	}
	_, sync, err := c.Feeds()
	if err != nil {
		return Report{}, err
	}
	r := Report{SBOM: new(sboms[len(sboms)-1].source(f)), Advisories: Feeds{}, AsOf: c.Now}
	r.setFindings(findings)
	var left []sbom.Component
	for i, s := range sboms {
		inventory, err := c.Inventory(s.Inventory)
		if err != nil {
			return Report{}, err
		}
		r.Stale = r.Stale || inventory.Sync < sync
		if isReplaced(sboms, i) {
			r.Earlier = append(r.Earlier, s.ID)
			continue
		}
		components, err := c.Components(inventory.ID)
		if err != nil {
			return Report{}, err
		}
		left = append(left, Feeds(inventory.Feeds).NotAssessed(components)...)
		r.addScope(c.Policy, s.source(f), inventory)
	}
	r.Gaps = gapsIn(left)
	r.Advisories, r.FeedFaults, err = Health(c.Tx, r.Advisories, r.Gaps)
	return r, err
}

func (r *Report) addScope(policy *rules.Policy, source Source, i store.Inventory) {
	shortfall, _ := policy.Findings.Shortfall(&rules.Scan{Listed: i.Listed, Assessed: i.Assessed, Uncovered: i.Uncovered})
	r.Scopes = append(r.Scopes, Part{Source: source, Components: i.Listed, Assessed: i.Assessed, Shortfall: shortfall.Problem})
	r.Shortfall = cmp.Or(r.Shortfall, shortfall.Problem)
	r.Components += i.Listed
	r.Scanned = r.Scanned || i.Assessed > 0
	for _, feed := range Feeds(i.Feeds).Brief() {
		if r.Advisories.find(feed.Name).Name == "" {
			r.Advisories = append(r.Advisories, feed)
		}
	}
}

func findingsIn(c *tools.Context, f rules.Facts, sboms []submitted) ([]Finding, error) {
	triages, err := c.Triages(f.Product.ID)
	if err != nil {
		return nil, err
	}
	var all, newest []rules.Scan
	for i, s := range sboms {
		found, err := c.Findings(s.Inventory)
		if err != nil {
			return nil, err
		}
		scan := rules.Scan{Scope: s.Scope, Findings: found}
		all = append(all, scan)
		if !isReplaced(sboms, i) {
			newest = append(newest, scan)
		}
	}
	return Standings(c, all, newest, triages), nil
}

// Standings says how each finding of the scans stands. newest are those of them that are the newest of their scopes.
func Standings(c *tools.Context, scans, newest []rules.Scan, triages rules.Triages) []Finding {
	current := rules.ByPackage(rules.Findings(newest))
	return tools.Convert(rules.Findings(scans), func(found rules.Finding) Finding {
		standing := Standing(c, found, triages)
		_, inNewest := current.Find(found)
		standing.OnlyInEarlier = !inNewest
		return standing
	})
}
