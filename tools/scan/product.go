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
	sboms, err := countedSBOMs(c, f)
	if err != nil {
		return Report{}, err
	}
	if len(sboms) == 0 {
		return reportOf(nil, c.Now), nil
	}
	return productReport(c, f, sboms)
}

// OfShipment reports on the SBOMs of a shipment, whether or not they count in f, its assessment.
func OfShipment(c *tools.Context, f rules.Facts, shipment store.Shipment) (Report, error) {
	c.Restrict()
	var sboms []submittedSBOM
	for _, e := range f.Assessment.Evidence {
		isShipped := slices.ContainsFunc(shipment.SBOMs, func(s store.ShippedSBOM) bool { return s.EvidenceID == e.ID })
		if !isShipped {
			continue
		}
		file, err := c.SBOMFile(e.File.ID)
		if err != nil {
			return Report{}, err
		}
		sboms = append(sboms, submittedSBOM{e, file})
	}
	return productReport(c, f, sboms)
}

// A submittedSBOM is a piece of evidence with what was read from it.
type submittedSBOM struct {
	rules.Evidence
	store.SBOMFile
}

func (s submittedSBOM) source(f rules.Facts) Source {
	return Source{
		File:       s.File.Name,
		Format:     s.Format,
		EvidenceID: s.ID,
		Scope:      s.Scope,
		Review:     s.Review,
		Version:    f.Version.Name,
	}
}

// countedSBOMs returns the SBOMs whose findings count in f's assessment, oldest first.
func countedSBOMs(c *tools.Context, f rules.Facts) ([]submittedSBOM, error) {
	if f.Assessment == nil || f.Assessment.Status == rules.StatusCancelled {
		return nil, nil
	}

	// CountedSBOMs asks only about the files that may count, so the others are never loaded.
	files := map[string]store.SBOMFile{}
	var loadErr error
	wasRead := func(e rules.Evidence) bool {
		file, err := c.SBOMFile(e.File.ID)
		if errors.Is(err, store.ErrNotFound) {
			return false
		}
		if err != nil {
			loadErr = err
			return false
		}
		files[e.ID] = file
		return true
	}
	counted := f.Assessment.CountedSBOMs(wasRead)
	if loadErr != nil {
		return nil, loadErr
	}
	return tools.Convert(counted, func(e rules.Evidence) submittedSBOM { return submittedSBOM{e, files[e.ID]} }), nil
}

// isReplaced reports whether sboms[i] has a newer SBOM in its scope.
func isReplaced(sboms []submittedSBOM, i int) bool {
	return slices.ContainsFunc(sboms[i+1:], func(newer submittedSBOM) bool { return newer.Scope == sboms[i].Scope })
}

// productReport reports on one or more SBOMs of f's assessment.
func productReport(c *tools.Context, f rules.Facts, sboms []submittedSBOM) (Report, error) {
	findings, err := findingsIn(c, f, sboms)
	if err != nil {
		return Report{}, err
	}
	if err := addProposals(c, f, sboms, f.Assessment.Unreviewed(), findings); err != nil {
		return Report{}, err
	}

	r := reportOf(findings, c.Now)
	newest := sboms[len(sboms)-1]
	r.SBOM = new(newest.source(f))
	if err := r.addCoverage(c, f, sboms); err != nil {
		return Report{}, err
	}
	if err := r.addFeedHealth(c.Tx); err != nil {
		return Report{}, err
	}
	return r, nil
}

func findingsIn(c *tools.Context, f rules.Facts, sboms []submittedSBOM) ([]Finding, error) {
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
	return MergeFindings(c, all, newest, triages), nil
}

// addCoverage says how much of each scope's newest SBOM was assessed, and with which advisories.
func (r *Report) addCoverage(c *tools.Context, f rules.Facts, sboms []submittedSBOM) error {
	_, lastSync, err := c.Feeds()
	if err != nil {
		return err
	}

	var unassessed []sbom.Component
	for i, s := range sboms {
		inventory, err := c.Inventory(s.Inventory)
		if err != nil {
			return err
		}
		r.Stale = r.Stale || inventory.Sync < lastSync
		if isReplaced(sboms, i) {
			r.Earlier = append(r.Earlier, s.ID)
			continue
		}

		components, err := c.Components(inventory.ID)
		if err != nil {
			return err
		}
		lastMatch := Result{Components: components, Feeds: inventory.Feeds} // the doubts are stored with them
		unassessed = slices.AppendSeq(unassessed, lastMatch.eachNotAssessed)
		r.addScope(c.Policy, s.source(f), inventory)
	}
	r.Gaps = groupGaps(unassessed)
	return nil
}

func (r *Report) addScope(policy *rules.Policy, source Source, inventory store.Inventory) {
	coverage := rules.Scan{Listed: inventory.Listed, Assessed: inventory.Assessed, Uncovered: inventory.Uncovered}
	shortfall, _ := policy.Findings.Shortfall(&coverage)

	r.Scopes = append(r.Scopes, ScopeReport{
		Source:     source,
		Components: inventory.Listed,
		Assessed:   inventory.Assessed,
		Shortfall:  shortfall.Problem,
	})
	r.Shortfall = cmp.Or(r.Shortfall, shortfall.Problem)
	r.Components += inventory.Listed
	r.Scanned = r.Scanned || inventory.Assessed > 0
	for _, feed := range Feeds(inventory.Feeds).Brief() {
		if !r.Advisories.Has(feed.Name) {
			r.Advisories = append(r.Advisories, feed)
		}
	}
}
