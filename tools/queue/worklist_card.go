package queue

import (
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/readiness"
	"prodsec/tools/scan"
)

const owedShown = 3

// worklistCard is the Home tab.
func worklistCard(l card.Layout, w Worklist) card.Card {
	c := card.Card{Title: "Your security work", Actions: []card.Action{card.FormButton("Register a product", "intake")}, Footer: tools.Footer(l, w.Basis)}
	if w.IsAdmin {
		c.Actions = append(c.Actions, card.FormButton("Hand over a leaver's products", "handover"))
	}
	if w.Portfolio != nil {
		var states []string
		for _, g := range w.Portfolio.Groups {
			states = append(states, card.Number(g.Products)+" "+g.Name)
		}
		glance := portfolio.DrawGroup(w.Portfolio.All, "Portfolio")
		glance.Text = append(glance.Text, card.Plain("\n"+card.Join(states...)))
		glance.Actions = []card.Action{card.Button("Portfolio", "summarize_portfolio", struct{}{})}
		c.Add("", glance)
		queue := taskSections(l, w.Queue, w.AsOf)
		if len(queue) == 0 {
			queue = []card.Section{{Lines: []card.Line{card.NewLine(card.Done, card.Plain("Nothing is waiting on you."))}}}
		}
		c.AddGroups(card.Join("Security's queue", card.Number(w.Total)), queue...)
		tools.Paginate(&c, w.Paged, len(w.Queue), "get_worklist", struct{}{})
	}
	if w.UnknownOwners != nil {
		c.Add(unknownOwnersTitle(*w.UnknownOwners), unknownOwnerLines(*w.UnknownOwners, w.IsAdmin)...)
	}
	var owned []card.Section
	for i, o := range w.Owned {
		owned = append(owned, ownedSections(o, nil, w.AsOf, i > 0)...)
	}
	if more := w.OwnedTotal - len(w.Owned); more > 0 {
		rest := card.NewLine(card.None, card.Plain("And "+card.Count(more, "more product")+"."))
		rest.Actions = []card.Action{card.Button("List them", "list_products", card.Args{"query": w.Person.ID()})}
		owned = append(owned, card.Section{Lines: []card.Line{rest}})
	}
	if len(owned) == 0 && w.Portfolio == nil {
		owned = []card.Section{{Lines: []card.Line{card.NewLine(card.None, card.Plain("You own none yet. Register one to see which security testing it needs."))}}}
	}
	c.AddGroups(card.Join("Your products", card.Number(w.OwnedTotal)), owned...)
	return c
}

// ownedSections shows a product, then any news of it, then what its team owes.
func ownedSections(o Owned, news []card.Line, now time.Time, apart bool) []card.Section {
	head := readiness.DrawSummary(o.Summary, o.ProductID, readiness.TargetDate(o.TargetDate))
	open := card.Button("Open", "check_assessment_readiness", tools.ProductRef{ProductID: o.ProductID})
	var owed []card.Line
	for _, b := range o.Owes[:min(len(o.Owes), owedShown)] {
		l := readiness.DrawBlocker(o.ProductVersion, b, now)
		l.Text = card.Text{card.Plain(card.Clip(b.Text, 200) + "  "), card.Faint(card.Age(b.Since, now))}
		if b.Kind == rules.BlockUnanswered {
			l.Actions = []card.Action{tools.FormButton("Answer", "answers", o.ProductVersion)}
		}
		owed = append(owed, l)
	}
	sections := []card.Section{{Apart: apart, Lines: append([]card.Line{head}, news...), Actions: []card.Action{open}}}
	if more := len(o.Owes) - len(owed); more > 0 {
		owed[len(owed)-1].Note = "And " + card.Number(more) + " more on its card."
	}
	for _, b := range o.LastSignedOff.Owes {
		l := readiness.DrawBlocker(o.LastSignedOff.ProductVersion, b, now)
		l.Text = card.Text{card.Plain(scan.SignedVersion(o.LastSignedOff.ProductVersion) + ": " + b.Text + "  "), card.Faint(card.Age(b.Since, now))}
		owed = append(owed, l)
	}
	if len(owed) > 0 {
		sections = append(sections, card.Section{Lines: owed})
	}
	return sections
}
