package metrics

import (
	"prodsec/tools/card"
)

func reportCard(l card.Layout, r Report) card.Card {
	c := card.Card{Title: r.title(), Subtitle: card.Text{card.Plain(r.subtitle())}}
	if warning := r.warning(); warning != "" {
		c.Add("", card.WarningLine(warning))
	}
	for _, t := range r.tables() {
		c.Sections = append(
			c.Sections,
			card.Section{Heading: t.Heading, Lines: card.Lines(t.Rows, row.line), Chart: t.Chart},
		)
	}
	c.Actions = r.buttons()

	notes := r.notes()
	if !r.HasFindings {
		notes = append(notes, "The counts of findings are shown only to a reviewer, in private.")
	}
	asOf := "As of " + l.DateTime(r.AsOf) + "."
	c.Footer = card.Text{card.Plain(card.Sentences(append(notes, asOf)...))}
	return c
}

func (r row) line() card.Line {
	label := r.Label
	if r.IsPart {
		label = "  ↳ " + label
	}
	return card.NewLine(
		card.None,
		card.Plain(label+": "),
		card.Strong(r.Now),
		card.Plain("  "),
		card.Faint("was "+r.Before),
	)
}

func (r Report) buttons() []card.Action {
	page := card.Button("Get it as a page", "export_report", r.request)
	page.Intent.Download = true
	buttons := []card.Action{page}

	other := r.request
	other.NoFindings = !other.NoFindings
	switch {
	case r.HasFindings:
		share := card.Button("Share without findings", "get_report", other)
		share.Intent.Share = true
		buttons = append(buttons, share)
	case r.request.NoFindings:
		buttons = append(buttons, card.Button("With findings", "get_report", other))
	}

	buttons = append(buttons, card.FormButton("Another period", "report"))
	if r.HasFindings { // only a reviewer sees this card
		buttons = append(buttons, card.FormButton("Schedule", "schedule_report"))
	}
	return buttons
}
