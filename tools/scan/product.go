package scan

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// Of reports on the SBOMs that count in f's assessment. The caller must have been authorised.
func Of(c *tools.Call, f rules.Facts) (Report, error) {
	c.Restrict()
	counted, err := countedSBOMs(c, f)
	if err != nil || len(counted) == 0 {
		return Report{Counts: Counts{BySeverity: map[rules.Severity]int{}}, Gaps: []Gap{}, Advisories: Feeds{}, Findings: []Finding{}, AsOf: c.Now}, err
	}
	return report(c, f, counted)
}

// OfEvidence reports on one SBOM of f's assessment, whether or not it counts.
func OfEvidence(c *tools.Call, f rules.Facts, evidenceID string) (Report, error) {
	c.Restrict()
	e := f.Assessment.Evidence[slices.IndexFunc(f.Assessment.Evidence, func(e rules.Evidence) bool { return e.ID == evidenceID })]
	file, err := c.SBOMFile(e.File.ID)
	if err != nil {
		return Report{}, err
	}
	return report(c, f, []submitted{{e, file}})
}

// A submitted SBOM is a piece of evidence with what was read from it.
type submitted struct {
	rules.Evidence
	store.SBOMFile
}

func (s submitted) source(f rules.Facts) Source {
	return Source{File: s.File.Name, Format: s.Format, EvidenceID: s.ID, Review: s.Review, Version: f.Version.Name}
}

func countedSBOMs(c *tools.Call, f rules.Facts) ([]submitted, error) {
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

func report(c *tools.Call, f rules.Facts, sboms []submitted) (Report, error) {
	findings, err := findingsIn(c, f, sboms)
	if err != nil {
		return Report{}, err
	}
	if err := addProposals(c, f, sboms, findings); err != nil {
		return Report{}, err
	}
	newest := sboms[len(sboms)-1]
	inventory, err := c.Inventory(newest.Inventory)
	if err != nil {
		return Report{}, err
	}
	components, err := c.Components(inventory.ID)
	r := NewReport(c, newest.source(f), components, inventory.Feeds, findings)
	if err != nil {
		return r, err
	}
	r.Earlier = tools.Convert(sboms[:len(sboms)-1], func(s submitted) string { return s.ID })
	_, sync, err := c.Feeds()
	for i := 0; i < len(sboms) && err == nil; i++ {
		inventory, err = c.Inventory(sboms[i].Inventory)
		r.Stale = r.Stale || inventory.Sync < sync
	}
	return r, err
}

func findingsIn(c *tools.Call, f rules.Facts, sboms []submitted) ([]Finding, error) {
	triages, err := c.Triages(f.Product.ID)
	scans := make([]rules.Scan, len(sboms))
	for i := 0; i < len(sboms) && err == nil; i++ {
		scans[i].Findings, err = c.Findings(sboms[i].Inventory)
	}
	newest := rules.ByPackage(scans[len(scans)-1].Findings)
	return tools.Convert(rules.Findings(scans), func(found rules.Finding) Finding {
		standing := Standing(c, found, triages)
		_, inNewest := newest.Find(found)
		standing.OnlyInEarlier = !inNewest
		return standing
	}), err
}
