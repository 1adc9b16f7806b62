package sca

import (
	"cmp"
	_ "embed" // for the examples, which a model wrote
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// findingsPerPage keeps a page, with a button for each finding, within one message.
const findingsPerPage = 10

// The values of [ListQuery.Only].
const (
	onlyBlocking = "blocking"
	onlyCleared  = "cleared"
	onlyProposed = "proposed"
)

// ListQuery is the arguments of list_vulnerabilities.
type ListQuery struct {
	tools.ProductRef
	Only string `json:"only,omitempty" enum:"blocking,cleared,proposed" jsonschema:"Those that block sign-off, that triage has settled, or that a VEX file would decide"`
	By   string `json:"by,omitempty" enum:"upgrade" jsonschema:"List the upgrades that clear them, in place of each one"`
	tools.Paging
}

// A List is the report on one product, with a page of its findings.
type List struct {
	tools.ProductVersion
	scan.Report
	tools.Paged
	Packages
	Only string `json:"only,omitempty"`
	By   string `json:"by,omitempty"`
	tools.Seen
	MayTriage     bool           `json:"may_triage"`
	LastSignedOff *SignedVersion `json:"last_signed_off,omitempty"`
}

var listVulnerabilities = tools.Define(tools.Tool[ListQuery, List]{
	Name: "list_vulnerabilities",
	Description: "The known vulnerabilities in a product's SBOM, most urgent first, " +
		"with their fixes and whether they block sign-off.",
	Class:     tools.Read,
	Run:       list,
	Card:      listCard,
	Help:      []tools.Help{{Ask: "vulnerabilities PRODUCT", Gives: "what is known to be wrong with what it ships"}},
	Questions: listQuestions,
})

func list(c *tools.Context, in ListQuery) (List, error) {
	f, report, err := loadReport(c, in.ProductRef)
	if err != nil {
		return List{}, err
	}
	signed, err := lastSignedOff(c, f)
	if err != nil {
		return List{}, err
	}
	mayTriage, err := c.MayApprove(f)
	if err != nil {
		return List{}, err
	}

	matching := slices.DeleteFunc(report.Findings, func(f scan.Finding) bool { return !in.matches(f) })
	page := store.Page{Offset: in.Offset, Limit: cmp.Or(in.Limit, findingsPerPage)}
	report.Findings = tools.PageOf(matching, page)
	out := List{
		ProductVersion: tools.ProductVersionOf(f),
		Report:         report,
		Paged:          tools.Paged{Total: len(matching), Offset: in.Offset},
		Only:           in.Only,
		Seen:           tools.SeenOf(c, f.Product),
		MayTriage:      mayTriage,
		LastSignedOff:  signed,
	}
	if err := out.addUpgrades(c, in, matching); err != nil {
		return List{}, err
	}
	return out, nil
}

func (q ListQuery) matches(f scan.Finding) bool {
	switch q.Only {
	case onlyBlocking:
		return f.Blocking
	case onlyCleared:
		return f.Cleared
	case onlyProposed:
		return f.Proposed != nil
	default:
		return true
	}
}

func listCard(l card.Layout, r List) card.Card {
	ref := scan.FindingsRef(r.ProductVersion)
	lines := scan.FindingLines(l, r.Findings)
	if r.MayTriage {
		for i, f := range r.Findings {
			lines[i].Actions = []card.Action{triageButton(ref, f, r.Seen)}
		}
	}
	c := scan.ReportCard(l, r.Report, r.Title(), listHeading(r.Only), lines)
	c.Sections = slices.Insert(c.Sections, 1, upgradeSections(r)...) // after the overview
	addSignedVersion(&c, r.ProductVersion, r.LastSignedOff)

	// Paginate replaces the subtitle with the page's place in the list. This card shows both.
	source := c.Subtitle.String()
	query := ListQuery{ProductRef: tools.ProductRef{ProductID: ref}, Only: r.Only, By: r.By}
	shown := len(r.Findings)
	if r.By == byUpgrade {
		shown = r.packagesShown()
	}
	tools.Paginate(&c, r.Paged, shown, "list_vulnerabilities", query)
	if place := c.Subtitle.String(); place != source {
		c.Subtitle = card.Text{card.Plain(card.Join(source, place))}
	}

	switch {
	case r.Only != "" || r.By != "":
		c.Actions = append(c.Actions, scan.FindingsButton("All findings", ref, ""))
	case r.Counts.Blocking > 0 && r.Total > len(r.Findings):
		c.Actions = append(c.Actions, scan.FindingsButton("Only the blocking ones", ref, onlyBlocking))
	}
	if r.Counts.Cleared > 0 {
		export := card.Button("VEX for customers", "export_vex", card.Args{"product_id": ref})
		export.Intent.Download = true
		c.Actions = append(c.Actions, export)
	}
	if r.By == "" && max(r.UpgradesTotal, r.NoFixTotal) > r.packagesShown() {
		query.By = byUpgrade
		c.Actions = append(c.Actions, card.Button("All upgrades", "list_vulnerabilities", query))
	}
	return c
}

func listHeading(only string) string {
	switch only {
	case onlyBlocking:
		return "Blocking sign-off"
	case onlyCleared:
		return "Settled by triage"
	case onlyProposed:
		return "What VEX would decide"
	default:
		return "Most urgent first"
	}
}
