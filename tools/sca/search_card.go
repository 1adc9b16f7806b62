package sca

import (
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

func componentCard(l card.Layout, r ComponentSearch) card.Card {
	what := card.Clip(r.Name, 80)
	if r.Below != "" {
		what += " below " + card.Clip(r.Below, 30)
	}
	c := card.Card{Title: card.Count(r.Products, "product") + " with " + what}
	switch {
	case r.Searched == 0:
		c.Mark, c.Title = card.Warning, "No SBOM to search for "+what
	case r.Total+r.NotBelow == 0 && len(r.Similar) > 0:
		c.Mark, c.Title = card.Question, "No component is called just “"+card.Clip(r.Name, 80)+"”"
	}
	c.Add("", card.Lines(r.Matches, func(m ComponentMatch) card.Line {
		out := shipperLine(m.Shipper)
		const shown = 5
		for _, s := range m.Components[:min(len(m.Components), shown)] {
			out.Text = append(out.Text, card.Plain("\n"), card.Code(card.Clip(s.Label(), 120)))
			if s.Scope != m.SBOM.Scope {
				out.Text = append(out.Text, card.Plain(" in "+scan.ScopeName(s.Scope)))
			}
			if s.Unsure {
				out.Text = append(out.Text, card.Plain(" may be below: its version cannot be compared"))
			}
		}
		if more := len(m.Components) - shown; more > 0 {
			out.Text = append(out.Text, card.Plain(" and "+card.Number(more)+" more"))
		}
		return out
	})...)
	if r.NotBelow > 0 {
		c.Add("", card.NewLine(card.None, card.Plain(card.Count(r.NotBelow, "other product")+" with only "+card.Clip(r.Below, 30)+" or later.")))
	}
	c.Add("", coverageLine(r.Coverage))
	c.Add("Shipped under a like name", card.Lines(r.Similar, func(name string) card.Line {
		return card.Line{Mark: card.Bullet, Text: card.Text{card.Code(card.Clip(name, 80))}, Actions: []card.Action{card.Button("Search", "find_component", ComponentQuery{Name: name, Below: r.Below})}}
	})...)
	tools.Paginate(&c, r.Paged, len(r.Matches), "find_component", ComponentQuery{Name: r.Name, Below: r.Below})
	return c
}

func shipperLine(s Shipper) card.Line {
	owners := "no owner"
	if len(s.Owners) > 0 {
		owners = card.People(s.Owners)
	}
	var standing string
	switch {
	case s.SignedOff:
		standing = "last signed off"
	case s.Superseded:
		standing = "not the current version"
	}
	return card.Line{Mark: card.Bullet, Text: card.Text{card.Strong(card.Clip(s.Title(), 80)), card.Plain(" · " + card.Join(standing, s.ProductID, owners, scan.DescribeSource(s.SBOM)))}}
}

func coverageLine(c Coverage) card.Line {
	switch {
	case c.Only != "" && c.Searched == 0:
		return card.NewLine(card.Warning, card.Plain(c.Only+" has no SBOM, so nothing is known of what it ships."))
	case c.Only != "":
		return card.NewLine(card.None, card.Faint("Searched "+c.Only+" alone: its newest SBOMs, and those last signed off."))
	}
	text := "Searched " + card.Count(c.Searched, "product") + ": their newest SBOMs, and those last signed off."
	if c.OwnOnly {
		text = "Only your own products were searched: the SBOMs of " + card.Count(c.Searched, "product") + "."
	}
	if c.WithoutSBOM == 0 {
		return card.NewLine(card.None, card.Faint(text))
	}
	return card.NewLine(card.Warning, card.Plain(text+" Nothing is known of "+card.Count(c.WithoutSBOM, "product")+" with no SBOM."))
}

func vulnerabilityCard(l card.Layout, r Vulnerability) card.Card {
	c := card.Card{Title: card.Join(card.Clip(r.ID, 60), "in "+card.Count(r.Products, "product")), Footer: card.Text{card.Plain(scan.FeedDates(l, r.Advisories))}}
	if r.Searched == 0 {
		c.Mark, c.Title = card.Warning, card.Join(card.Clip(r.ID, 60), "no SBOM to search")
	}
	c.Add("", card.Line{Text: card.Text{card.Strong(scan.Rating(r.Severity, r.Score, r.Exploited, r.EPSS)), card.Plain("\n" + r.Summary)}, Note: card.Clip(strings.Join(r.IDs, ", "), 250)})
	packages := card.Lines(r.Packages, func(p AffectedPackage) card.Line {
		fixed := "no fix known"
		if len(p.Fixed) > 0 {
			fixed = "fixed in " + card.Clip(strings.Join(p.Fixed, ", "), 120)
		}
		return card.NewLine(card.Bullet, card.Code(card.Clip(p.Name, 120)), card.Plain(" ("+p.Ecosystem+"), "+fixed))
	})
	if more := r.PackagesTotal - len(packages); more > 0 {
		packages = append(packages, card.NewLine(card.None, card.Faint("And "+card.Count(more, "more package")+".")))
	}
	c.Add("Affected packages", packages...)
	c.Add("Products that have it", card.Lines(r.Matches, func(m Exposure) card.Line {
		out := shipperLine(m.Shipper)
		for _, f := range m.Findings[:min(len(m.Findings), 5)] {
			state := ""
			switch {
			case f.Cleared:
				state = "triaged as " + card.Words(f.Triage.Outcome)
			case f.Blocking:
				state = "blocks sign-off"
			case f.IsExempt():
				state = scan.Exemption(f.Exemption)
			}
			if len(f.Scopes) > 1 || len(f.Scopes) == 1 && f.Scopes[0] != m.SBOM.Scope {
				state = card.Join("in "+scan.ScopeNames(f.Scopes), state)
			}
			if f.OnlyInEarlier {
				state = card.Join(state, "only in an earlier SBOM")
			}
			out.Text = append(out.Text, card.Plain("\n"), card.Code(card.Clip(f.Label(), 120)), card.Plain(" "+state))
		}
		if m.SignedOff && m.Superseded {
			out.Actions = []card.Action{scan.FindingsButton("Its findings", m.AssessmentID, "")}
		}
		return out
	})...)
	c.Add("", coverageLine(r.Coverage))
	tools.Paginate(&c, r.Paged, len(r.Matches), "get_vulnerability", VulnerabilityQuery{ID: r.ID})
	return c
}
