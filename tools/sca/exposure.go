package sca

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// An Exposure is a version of a product that has a vulnerability.
type Exposure struct {
	Shipper
	Findings []scan.Finding `json:"findings"`
}

// addExposures counts the versions that have the vulnerability, and adds those of the query's page.
// It also looks in the SBOMs whose findings still count while a newer one awaits review.
func (v *Vulnerability) addExposures(c *tools.Context, q VulnerabilityQuery, advisories []sbom.Advisory) error {
	byInventory, err := scan.FindingsOf(c, v.ID, advisories)
	if err != nil {
		return err
	}
	shipments, coverage, err := q.shipments(c)
	if err != nil {
		return err
	}
	hasFinding := func(source store.ShippedSBOM) bool { return len(byInventory[source.Inventory]) > 0 }
	isClean := func(s store.Shipment) bool { return !slices.ContainsFunc(s.SBOMs, hasFinding) }
	exposed := slices.DeleteFunc(shipments, isClean)

	page := q.Page()
	v.Coverage = coverage
	v.Paged = tools.Paged{Total: len(exposed), Offset: page.Offset}
	v.Products = countProducts(exposed)
	v.Matches, err = store.Gather(c.Tx, tools.PageOf(exposed, page), func(s store.Shipment) (Exposure, error) {
		return exposureOf(c, s, byInventory)
	})
	return err
}

func exposureOf(c *tools.Context, s store.Shipment, byInventory map[int][]rules.Finding) (Exposure, error) {
	f, err := c.Assessment(s.AssessmentID)
	if err != nil {
		return Exposure{}, err
	}
	triages, err := c.Triages(s.ProductID)
	if err != nil {
		return Exposure{}, err
	}

	var scans, newest []rules.Scan
	var lastSource store.ShippedSBOM
	for _, source := range s.SBOMs {
		found := rules.Scan{Scope: source.Scope, Findings: byInventory[source.Inventory]}
		if len(found.Findings) == 0 {
			continue
		}
		lastSource = source
		scans = append(scans, found)
		if !source.Replaced {
			newest = append(newest, found)
		}
	}

	// The evaluator decides what blocks, because these SBOMs may not count in the assessment.
	findings := scan.MergeFindings(c, scans, newest, triages)
	blocking := rules.ByPackage(c.Policy.Blocking(f, c.Now))
	for i := range findings {
		_, findings[i].Blocking = blocking.Find(findings[i].Finding)
	}
	return Exposure{Shipper: newShipper(f, s, lastSource), Findings: findings}, nil
}
