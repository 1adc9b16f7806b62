package sca

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// addSignedVersion points to the last signed-off version's findings, or says that the card is about them.
func addSignedVersion(c *card.Card, about tools.ProductVersion, signed *SignedVersion) {
	if about.Superseded && about.Status == rules.StatusComplete {
		c.Add("", card.NewLine(card.None, card.Faint("This version is signed off, and the product has since begun another.")))
	}
	if signed == nil {
		return
	}
	l := card.NewLine(card.Bullet, card.Plain(scan.SignedVersion(signed.ProductVersion)+", has "+card.Count(signed.Blocking, "blocking finding")+"."))
	if signed.Blocking > 0 {
		l.Mark = card.Warning
	}
	l.Actions = []card.Action{scan.FindingsButton("Its findings", signed.AssessmentID, "")}
	c.Add("", l)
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

func listCard(l card.Layout, r List) card.Card {
	ref := tools.ProductRef{ProductID: scan.FindingsRef(r.ProductVersion)}
	heading := map[string]string{"": "Most urgent first", "blocking": "Blocking sign-off", "cleared": "Settled by triage", "proposed": "What VEX would decide"}[r.Only]
	c := scan.ReportCard(l, r.Report, r.Title(), heading, card.Lines(r.Findings, func(f scan.Finding) card.Line {
		out := scan.DrawFinding(l, f)
		if r.MayTriage {
			triage := card.Button("Triage", "triage_vulnerability", card.Args{"product_id": ref.ProductID, "id": f.ID(), "component": f.Label(), "seen": r.Token})
			triage.Intent.About = []string{ref.ProductID}
			out.Actions = []card.Action{triage.WithForm("triage", card.Clip(f.ID()+" in "+f.Label(), 200))}
		}
		return out
	}))
	addSignedVersion(&c, r.ProductVersion, r.LastSignedOff)
	source := c.Subtitle.String()
	tools.Paginate(&c, r.Paged, len(r.Findings), "list_vulnerabilities", ListQuery{ProductRef: ref, Only: r.Only})
	if place := c.Subtitle.String(); place != source {
		c.Subtitle = card.Text{card.Plain(card.Join(source, place))}
	}
	if r.Only != "" {
		c.Actions = append(c.Actions, scan.FindingsButton("All findings", ref.ProductID, ""))
	} else if r.Counts.Blocking > 0 && r.Total > len(r.Findings) {
		c.Actions = append(c.Actions, scan.FindingsButton("Only the blocking ones", ref.ProductID, "blocking"))
	}
	return c
}

func triagedCard(l card.Layout, r Triaged) card.Card {
	c := card.Card{Mark: card.Done, Title: card.Join("Triaged", r.Title()), Subtitle: card.Text{card.Plain(card.Number(r.Blocking) + " still blocking sign-off")}}
	c.Add("", card.Lines(r.Findings[:min(len(r.Findings), 10)], func(item scan.Finding) card.Line { return scan.DrawFinding(l, item) })...)
	only := map[bool]string{true: "blocking"}[r.Blocking > 0]
	c.Actions = []card.Action{scan.FindingsButton("Back to the findings", scan.FindingsRef(r.ProductVersion), only)}
	return c
}

// FileScanCard lays out the whole of a scan, for a terminal.
func FileScanCard(l card.Layout, r FileScan) card.Card {
	return scan.ReportCard(l, r.Report, "", "Most urgent first", card.Lines(r.Findings, func(item scan.Finding) card.Line { return scan.DrawFinding(l, item) }))
}
