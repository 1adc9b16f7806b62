package queue

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/readiness"
)

// maxNewsEvents is how many of a product's latest events a notification shows.
const maxNewsEvents = 5

// newsCard is one person's notification.
func newsCard(l card.Layout, n News) card.Card {
	c := card.Card{Title: newsTitle(n)}
	c.Add("", handedLines(n)...)
	c.Sections = append(c.Sections, taskSections(l, n.Tasks, n.AsOf)...)
	lostHeading := ""
	if n.Total+n.HandedTotal > 0 {
		lostHeading = "No longer yours"
	}
	c.Add(lostHeading, lostLines(n)...)
	for i, product := range n.Products {
		recent := product.Events[max(0, len(product.Events)-maxNewsEvents):]
		events := card.Lines(recent, readiness.DrawEvent)
		c.Sections = append(c.Sections, ownedSections(product.Owned, events, n.AsOf, i > 0)...)

		var lapsing []card.Line
		for _, waiver := range product.Lapsing {
			lapsing = append(lapsing, lapsingLine(l, product.ProductVersion, waiver))
		}
		c.Add("", lapsing...)
	}
	if more := n.Total - len(n.Products) - len(n.Tasks); more > 0 {
		c.Footer = card.Text{card.Plain("And " + card.Number(more) + " more, in my Home tab.")}
	}
	return c
}

func newsTitle(n News) string {
	if n.HandedTotal > 0 {
		return card.Count(n.HandedTotal, "assessment") + " handed to you"
	}
	if n.Total == 0 && n.LostTotal > 0 {
		return card.Count(n.LostTotal, "assessment") + " no longer yours"
	}
	switch len(n.Products) {
	case 0:
		return card.Count(n.Total, "thing") + " for you to review"
	case 1:
		return "News of " + n.Products[0].Title()
	default:
		return "News of " + card.Count(n.Total, "product")
	}
}

func handedLines(n News) []card.Line {
	lines := card.Lines(n.Handed, func(h Handover) card.Line {
		by := card.Plain(card.People([]rules.Person{h.By}) + " has assigned ")
		line := card.NewLine(card.None, by, card.Strong(card.Clip(h.Title(), 80)), card.Plain(" to you."))
		if !slices.ContainsFunc(n.Tasks, func(t Task) bool { return t.AssessmentID == h.AssessmentID }) {
			line.Actions = []card.Action{card.RequestButton("Review", edit.ShowAssessment(h.AssessmentID))}
		}
		return line
	})
	if more := n.HandedTotal - len(n.Handed); more > 0 {
		lines = append(lines, card.FaintLine("And "+card.Count(more, "more assessment")+"."))
	}
	return lines
}

func lapsingLine(l card.Layout, v tools.ProductVersion, w readiness.WaiverLine) card.Line {
	until := tools.FormatDeadline(w.ExpiresAt, l.Zone)
	line := card.NewLine(card.Waived, card.Plainf("The waiver for %s lapses at %s.", w.Title, until))
	if v.Status == rules.StatusComplete {
		line.Note = "The sign-off rests on it. Ask a reviewer to reopen the assessment, or start the next version."
		return line
	}
	renew := tools.FormButton("Request a new waiver", "waiver", v)
	renew.Intent.Topic = w.Requirement
	line.Actions = []card.Action{renew}
	return line
}
