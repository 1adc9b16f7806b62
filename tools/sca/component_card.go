package sca

import (
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

func componentCard(_ card.Layout, r ComponentSearch) card.Card {
	name := card.Clip(r.Name, 80)
	version := card.Clip(r.Below, 30)
	wanted := name
	if r.Below != "" {
		wanted += " below " + version
	}

	var c card.Card
	switch {
	case r.Searched == 0:
		c = card.Card{Mark: card.Warning, Title: "No SBOM to search for " + wanted}
	case r.Total+r.NotBelow == 0 && len(r.Similar) > 0:
		c = card.Card{Mark: card.Question, Title: "No component is called just “" + name + "”"}
	default:
		c = card.Card{Title: card.Count(r.Products, "product") + " with " + wanted}
	}

	c.Add("", card.Lines(r.Matches, matchLine)...)
	if r.NotBelow > 0 {
		c.Add("", card.PlainLine(card.Count(r.NotBelow, "other product")+" with only "+version+" or later."))
	}
	c.Add("", coverageLine(r.Coverage))
	c.Add("Shipped under a like name", card.Lines(r.Similar, r.similarLine)...)
	tools.Paginate(&c, r.Paged, len(r.Matches), "find_component", r.queryFor(r.Name))
	return c
}

func matchLine(m ComponentMatch) card.Line {
	const shown = 5
	line := shipperLine(m.Shipper)
	for _, s := range m.Components[:min(len(m.Components), shown)] {
		line.Text = append(line.Text, card.Plain("\n"), card.Code(card.Clip(s.Label(), 120)))
		if s.Scope != m.SBOM.Scope {
			line.Text = append(line.Text, card.Plain(" in "+scan.ScopeName(s.Scope)))
		}
		if s.Unsure {
			line.Text = append(line.Text, card.Plain(" may be below: its version cannot be compared"))
		}
	}
	if more := len(m.Components) - shown; more > 0 {
		line.Text = append(line.Text, card.Plain(" and "+card.Number(more)+" more"))
	}
	return line
}

// similarLine offers the same search for another name.
func (r ComponentSearch) similarLine(name string) card.Line {
	line := card.NewLine(card.Bullet, card.Code(card.Clip(name, 80)))
	line.Actions = []card.Action{card.Button("Search", "find_component", r.queryFor(name))}
	return line
}

func (r ComponentSearch) queryFor(name string) ComponentQuery {
	return ComponentQuery{Name: name, Below: r.Below, Within: r.within}
}
