package sca

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// A Summary is the report on one product, with only its first few findings.
type Summary struct {
	tools.ProductVersion
	scan.Report
	LastSignedOff *SignedVersion `json:"last_signed_off,omitempty"`
}

// A SignedVersion points from a report on a later version to the last signed-off one, which customers run.
type SignedVersion struct {
	tools.ProductVersion
	Blocking int `json:"blocking"`
}

// signedVersionBehind returns nil unless f is of the current version, and an earlier sign-off has an SBOM.
func signedVersionBehind(c *tools.Context, f rules.Facts) (*SignedVersion, error) {
	signed, err := c.EarlierSignOff(f.Product.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	isSame := f.Assessment != nil && f.Assessment.ID == signed.Assessment.ID
	if isSame || f.Version.Name != f.Product.Version || len(signed.Assessment.Scans) == 0 {
		return nil, nil
	}
	return &SignedVersion{tools.ProductVersionOf(signed), len(c.Policy.Blocking(signed, c.Now))}, nil
}

var getSummary = tools.Define(tools.Tool[tools.ProductRef, Summary]{
	Name:        "get_sbom_summary",
	Description: "What a product's SBOMs list: how many components, how many known vulnerabilities, and what could not be assessed.",
	Class:       tools.Read,
	Run:         runGetSummary,
	Card:        summaryCard,
	Cues:        summaryCues,
	Help:        []tools.Help{{Ask: "sbom PRODUCT", Gives: "how much of its SBOM could be assessed"}},
})

func runGetSummary(c *tools.Context, in tools.ProductRef) (Summary, error) {
	f, report, err := reportOn(c, in)
	if err != nil {
		return Summary{}, err
	}
	signed, err := signedVersionBehind(c, f)
	return Summary{ProductVersion: tools.ProductVersionOf(f), Report: report.Brief(), LastSignedOff: signed}, err
}

// reportOn falls back on the product's newest SBOMs where none counts in its assessment. If those are the
// last signed-off version's, the report is about that version. Otherwise none of their findings blocks.
func reportOn(c *tools.Context, ref tools.ProductRef) (rules.Facts, scan.Report, error) {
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
	holder, err := c.Assessment(newest[0].AssessmentID)
	if err != nil {
		return f, report, err
	}
	report, err = scan.OfShipment(c, holder, newest[0])
	if newest[0].SignedOff && len(holder.Assessment.Scans) > 0 {
		return holder, report, err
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
	tools.ProductVersion
	scan.Report
	tools.Paged
	Only string `json:"only,omitempty"`
	tools.Seen
	MayTriage     bool           `json:"may_triage"`
	LastSignedOff *SignedVersion `json:"last_signed_off,omitempty"`
}

var listVulnerabilities = tools.Define(tools.Tool[ListQuery, List]{
	Name:        "list_vulnerabilities",
	Description: "The known vulnerabilities in a product's SBOM, most urgent first, with their fixes and whether they block sign-off.",
	Class:       tools.Read,
	Run:         runListVulnerabilities,
	Card:        listCard,
	Cues:        listCues,
	Help:        []tools.Help{{Ask: "vulnerabilities PRODUCT", Gives: "what is known to be wrong with what it ships"}},
})

func runListVulnerabilities(c *tools.Context, in ListQuery) (List, error) {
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
	list := List{ProductVersion: tools.ProductVersionOf(f), Report: report, Paged: tools.Paged{Total: len(all), Offset: in.Offset}, Only: in.Only, Seen: tools.SeenOf(c, f.Product)}
	list.LastSignedOff, err = signedVersionBehind(c, f)
	if err != nil {
		return List{}, err
	}
	list.MayTriage, err = c.MayApprove(f)
	return list, err
}

// findingsPerPage keeps a page, with a button for each, within one message.
const findingsPerPage = 10
