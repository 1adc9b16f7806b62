package sca

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// A Summary is the report on one product, with only its first few findings.
type Summary struct {
	tools.Subject
	scan.Report
}

var getSummary = tools.New(tools.Spec{
	Name:        GetSummary,
	Cues:        summaryCues,
	Class:       tools.Read,
	Description: "What a product's newest SBOM lists: how many components, how many known vulnerabilities, and what could not be assessed.",
}, func(c *tools.Call, in tools.ProductRef) (Summary, error) {
	f, report, err := reportOn(c, in)
	return Summary{tools.SubjectOf(f), report.Brief()}, err
})

// reportOn falls back on the product's newest SBOM where none counts in its assessment.
// That is an earlier version's or a rejected one, so none of its findings blocks.
func reportOn(c *tools.Call, ref tools.ProductRef) (rules.Facts, scan.Report, error) {
	f, err := ref.Load(c, tools.Contribute)
	if err != nil {
		return f, scan.Report{}, err
	}
	report, err := scan.Of(c, f)
	if err != nil || report.SBOM != nil || tools.AssessmentID.MatchString(ref.ProductID) {
		return f, report, err
	}
	newest, err := c.Shipments(f.Product.ID)
	if err != nil || len(newest) == 0 {
		return f, report, err
	}
	holder, err := c.AssessmentWithEvidence(newest[0].EvidenceID)
	if err == nil {
		report, err = scan.OfEvidence(c, holder, newest[0].EvidenceID)
	}
	report.Counts.Blocking = 0
	for i := range report.Findings {
		report.Findings[i].Blocking = false
	}
	return f, report, err
}

// ListQuery is the arguments of list_vulnerabilities.
type ListQuery struct {
	tools.ProductRef
	Only string `json:"only,omitempty" enum:"blocking,cleared,proposed" jsonschema:"Those that block sign-off, that triage has settled, or that a VEX file would decide"`
	tools.Paging
}

// A List is the report on one product, with a page of its findings.
type List struct {
	tools.Subject
	scan.Report
	tools.Paged
	Only string `json:"only,omitempty"`
	tools.Seen
	MayTriage bool `json:"may_triage"`
}

var listVulnerabilities = tools.New(tools.Spec{
	Name:        ListVulnerabilities,
	Cues:        listCues,
	Class:       tools.Read,
	Description: "The known vulnerabilities in a product's SBOM, most urgent first, with their fixes and whether they block sign-off.",
}, func(c *tools.Call, in ListQuery) (List, error) {
	f, report, err := reportOn(c, in.ProductRef)
	if err != nil {
		return List{}, err
	}
	all := slices.DeleteFunc(report.Findings, func(f scan.Finding) bool {
		return !map[string]bool{"": true, "blocking": f.Blocking, "cleared": f.Cleared, "proposed": f.Proposed != nil}[in.Only]
	})
	page := in.Page()
	if in.Limit == 0 {
		page = store.Page{Offset: in.Offset, Limit: findingsPerPage}
	}
	report.Findings = tools.Window(all, page)
	list := List{Subject: tools.SubjectOf(f), Report: report, Paged: tools.Paged{Total: len(all), Offset: in.Offset}, Only: in.Only, Seen: tools.SeenOf(c, f.Product)}
	list.MayTriage, err = c.MayApprove(f)
	return list, err
})

// findingsPerPage keeps a page, with a button for each, within one message.
const findingsPerPage = 10
