package queue

import (
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
)

// worklistCard is also Slack's Home tab.
func worklistCard(l card.Layout, w Worklist) card.Card {
	c := card.Card{Title: "Your security work", Footer: tools.Footer(l, w.Basis)}
	c.Actions = []card.Action{card.FormButton("Register a product", "intake")}
	if w.IsAdmin {
		c.Actions = append(c.Actions, card.FormButton("Hand over a leaver's products", "handover"))
	}

	isReviewer := w.Portfolio != nil
	if isReviewer {
		c.Add("", portfolioLine(*w.Portfolio))
		c.AddGroups("Vulnerabilities being fixed", responseSections(l, w.Responses)...)
		queue := taskSections(l, w.Queue, w.AsOf)
		if len(queue) == 0 {
			queue = card.Notice(card.Done, "Nothing is waiting on you.").Sections
		}
		c.AddGroups(card.Join("Security's queue", card.Number(w.Total)), queue...)
		tools.Paginate(&c, w.Paged, len(w.Queue), "get_worklist", WorklistQuery{Mine: w.OnlyMine})
	}
	if w.UnknownOwners != nil {
		c.Add(w.UnknownOwners.title(), w.UnknownOwners.lines(w.IsAdmin)...)
	}

	products := productSections(w)
	if len(products) == 0 && !isReviewer {
		const none = "You own none yet. Register one to see which security testing it needs."
		products = card.Notice(card.None, none).Sections
	}
	c.AddGroups(card.Join("Your products", card.Number(w.OwnedTotal)), products...)
	return c
}

func portfolioLine(figures portfolio.Summary) card.Line {
	var states []string
	for _, group := range figures.Groups {
		states = append(states, card.Number(group.Products)+" "+group.Name)
	}
	line := portfolio.DrawGroup(figures.All, "Portfolio")
	line.Text = append(line.Text, card.Plain("\n"+card.Join(states...)))
	line.Actions = []card.Action{card.Button("Portfolio", "summarize_portfolio", card.Args{})}
	return line
}

func productSections(w Worklist) []card.Section {
	var sections []card.Section
	for i, owned := range w.Owned {
		sections = append(sections, ownedSections(owned, nil, w.AsOf, i > 0)...)
	}
	if more := w.OwnedTotal - len(w.Owned); more > 0 {
		rest := card.PlainLine("And " + card.Count(more, "more product") + ".")
		rest.Actions = []card.Action{card.Button("List them", "list_products", card.Args{"query": w.Person.ID()})}
		sections = append(sections, card.Section{Lines: []card.Line{rest}})
	}
	return sections
}
