package sca

import (
	"errors"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// loadReport returns the report on a product or an assessment, and the version that it is about.
// If no SBOM counts in a product's current version, it reports on the product's newest SBOMs.
func loadReport(c *tools.Context, ref tools.ProductRef) (rules.Facts, scan.Report, error) {
	f, err := ref.Load(c, tools.Contribute)
	if err != nil {
		return rules.Facts{}, scan.Report{}, err
	}
	report, err := scan.Of(c, f)
	if err != nil {
		return rules.Facts{}, scan.Report{}, err
	}
	if report.SBOM != nil || tools.AssessmentID.MatchString(ref.ProductID) {
		return f, report, nil
	}

	shipments, err := c.Shipments(f.Product.ID)
	if err != nil {
		return rules.Facts{}, scan.Report{}, err
	}
	if len(shipments) == 0 {
		return f, report, nil
	}
	return fallbackReport(c, f, shipments[0])
}

// fallbackReport reports on SBOMs that do not count in the current version. If they are those of the last
// signed-off version, the report is about that version. Otherwise none of their findings blocks.
func fallbackReport(c *tools.Context, current rules.Facts, newest store.Shipment) (rules.Facts, scan.Report, error) {
	earlier, err := c.Assessment(newest.AssessmentID)
	if err != nil {
		return rules.Facts{}, scan.Report{}, err
	}
	report, err := scan.OfShipment(c, earlier, newest)
	if err != nil {
		return rules.Facts{}, scan.Report{}, err
	}
	if newest.SignedOff && len(earlier.Assessment.Scans) > 0 {
		return earlier, report, nil
	}

	report.Counts.Blocking = 0
	for i := range report.Findings {
		report.Findings[i].Blocking = false
	}
	return current, report, nil
}

// A SignedVersion is the last signed-off version, which customers run, in a report on a later version.
type SignedVersion struct {
	tools.ProductVersion
	Blocking int `json:"blocking"`
}

// lastSignedOff returns nil unless f is the current version, and an earlier sign-off has an SBOM.
func lastSignedOff(c *tools.Context, f rules.Facts) (*SignedVersion, error) {
	signed, err := c.EarlierSignOff(f.Product.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	isSame := f.Assessment != nil && f.Assessment.ID == signed.Assessment.ID
	isCurrent := f.Version.Name == f.Product.Version
	if isSame || !isCurrent || len(signed.Assessment.Scans) == 0 {
		return nil, nil
	}
	blocking := c.Policy.Blocking(signed, c.Now)
	return &SignedVersion{ProductVersion: tools.ProductVersionOf(signed), Blocking: len(blocking)}, nil
}

// addSignedVersion points to the last signed-off version's findings, or says that the card is about them.
func addSignedVersion(c *card.Card, about tools.ProductVersion, signed *SignedVersion) {
	if about.Superseded && about.Status == rules.StatusComplete {
		c.Add("", card.FaintLine("This version is signed off, and the product has since begun another."))
	}
	if signed == nil {
		return
	}

	text := scan.SignedVersion(signed.ProductVersion) + ", has " + card.Count(signed.Blocking, "blocking finding") + "."
	line := card.NewLine(card.Bullet, card.Plain(text))
	if signed.Blocking > 0 {
		line.Mark = card.Warning
	}
	line.Actions = []card.Action{scan.FindingsButton("Its findings", signed.AssessmentID, "")}
	c.Add("", line)
}
