package queue

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// NewsCard is one person's notification.
func NewsCard(l card.Layout, n News) card.Card {
	c := card.Card{Title: card.Count(n.Total, "thing") + " for you to review", Sections: taskSections(l, n.Tasks, n.AsOf)}
	if len(n.Products) > 0 {
		c.Title = "News of " + n.Products[0].Title()
	}
	if len(n.Products) > 1 {
		c.Title = "News of " + card.Count(n.Total, "product")
	}
	for i, p := range n.Products {
		recent := p.Events[max(0, len(p.Events)-5):]
		c.Sections = append(c.Sections, ownedSections(p.Owned, card.Lines(recent, readiness.DrawEvent), n.AsOf, i > 0)...)
		c.Add("", card.Lines(p.Lapsing, func(w readiness.WaiverLine) card.Line { return lapsingLine(l, p.ProductVersion, w) })...)
	}
	if more := n.Total - len(n.Products) - len(n.Tasks); more > 0 {
		c.Footer = card.Text{card.Plain("And " + card.Number(more) + " more, in my Home tab.")}
	}
	return c
}

func lapsingLine(l card.Layout, s tools.ProductVersion, w readiness.WaiverLine) card.Line {
	warning := card.NewLine(card.Waived, card.Plain("The waiver for "+w.Title+" lapses at "+tools.Until(w.ExpiresAt, l.Zone)+"."))
	if s.Status == rules.StatusComplete {
		warning.Note = "The sign-off rests on it. Ask a reviewer to reopen the assessment, or start the next version."
		return warning
	}
	renew := tools.FormButton("Request a new waiver", "waiver", s)
	renew.Intent.Topic = w.Requirement
	warning.Actions = []card.Action{renew}
	return warning
}
