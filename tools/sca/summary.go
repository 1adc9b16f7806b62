package sca

import (
	_ "embed" // for the examples, which a model wrote

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// A Summary is the report on one product, with only its first few findings.
type Summary struct {
	tools.ProductVersion
	scan.Report
	LastSignedOff *SignedVersion `json:"last_signed_off,omitempty"`
}

var getSummary = tools.Define(tools.Tool[tools.ProductRef, Summary]{
	Name: "get_sbom_summary",
	Description: "What a product's SBOMs list: how many components, how many known vulnerabilities, " +
		"and what could not be assessed.",
	Class:     tools.Read,
	Run:       summarize,
	Card:      summaryCard,
	Help:      []tools.Help{{Ask: "sbom PRODUCT", Gives: "how much of its SBOM could be assessed"}},
	Questions: summaryQuestions,
})

func summarize(c *tools.Context, in tools.ProductRef) (Summary, error) {
	f, report, err := loadReport(c, in)
	if err != nil {
		return Summary{}, err
	}
	signed, err := lastSignedOff(c, f)
	if err != nil {
		return Summary{}, err
	}
	return Summary{ProductVersion: tools.ProductVersionOf(f), Report: report.Brief(), LastSignedOff: signed}, nil
}

func summaryCard(l card.Layout, r Summary) card.Card {
	c := scan.SummaryCard(l, r.ProductVersion, r.Report)
	addSignedVersion(&c, r.ProductVersion, r.LastSignedOff)
	if r.Status != rules.StatusComplete {
		submit := tools.FormButton("Submit an SBOM", "evidence", r.ProductVersion)
		submit.Intent.Topic = rules.SBOMType
		c.Actions = append(c.Actions, submit)
	}
	return c
}
