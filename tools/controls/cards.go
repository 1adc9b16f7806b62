package controls

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

var controlMarks = map[rules.ControlStatus]card.Mark{rules.Implemented: card.Done, rules.Partial: card.Warning, rules.NotImplemented: card.Missing, rules.NotAssessed: card.Question}

func controlLine(c rules.Control) card.Line {
	return card.Line{
		Mark: controlMarks[c.Status], Text: card.Text{card.Strong(c.ID), card.Plain("  " + card.Clip(c.Title, 150))},
		Note:    card.Join(card.Words(c.Status), c.Framework, cmp.Or(c.Owner, "no owner")),
		Actions: []card.Action{card.Button("Open", "get_control", Ref{ControlID: c.ID})},
	}
}

func matchesCard(_ card.Layout, r Matches) card.Card {
	if r.Total == 0 {
		return card.Notice(card.Question, "No control has those words. That does not mean that there is no gap; try others, or ask for the gaps.")
	}
	c := card.Card{Title: card.Count(r.Total, "control") + " on that"}
	var gaps, met []card.Line
	for _, m := range r.Controls {
		l := controlLine(m.Control)
		if m.Via != "" {
			l.Note = card.Join(l.Note, "maps to "+m.Via)
		}
		if m.IsGap() {
			gaps = append(gaps, l)
		} else {
			met = append(met, l)
		}
	}
	c.Add("Gaps", gaps...)
	c.Add("In place", met...)
	tools.Paginate(&c, r.Paged, len(r.Controls), "search_controls", Query{Query: card.Clip(r.Query, tools.MaxRepeatedQuery)})
	return c
}

func gapsCard(_ card.Layout, r Gaps) card.Card {
	c := card.Card{Title: card.Join(card.Count(r.Total, "gap")+" in the controls", r.Framework)}
	var counts []string
	for _, status := range rules.ControlStatuses {
		counts = append(counts, card.Number(r.ByStatus[status])+" "+card.Words(status))
	}
	c.Add("", card.NewLine(card.None, card.Plain(card.Join(counts...))))
	c.Add("", card.Lines(r.Controls, controlLine)...)
	tools.Paginate(&c, r.Paged, len(r.Controls), "list_gaps", GapQuery{Framework: r.Framework})
	return c
}

func controlCard(_ card.Layout, r Detail) card.Card {
	c := card.Card{Mark: controlMarks[r.Status], Title: card.Join(r.ID, r.Title), Subtitle: card.Text{card.Plain(controlLine(r.Control).Note)}}
	if r.Description != "" {
		c.Add("", card.NewLine(card.None, card.Plain(card.Clip(r.Description, 2500))))
	}
	c.Add("Evidenced by", card.Lines(r.Services, func(s Coverage) card.Line {
		l := card.NewLine(card.Bullet, card.Strong(s.Service), card.Plain("  complete in "+card.Number(s.Complete)+" of "+card.Count(s.Required, "product")+" that it is required of"))
		if s.Waived > 0 {
			l.Note = "Waived in " + card.Number(s.Waived) + "."
		}
		return l
	})...)
	const shown = 12
	mapped := card.Lines(r.Mapped[:min(len(r.Mapped), shown)], controlLine)
	if more := len(r.Mapped) - shown; more > 0 {
		mapped = append(mapped, card.NewLine(card.None, card.Faint("And "+card.Number(more)+" more.")))
	}
	outside := slices.DeleteFunc(r.Mappings, func(id string) bool {
		return slices.ContainsFunc(r.Mapped, func(m rules.Control) bool { return rules.NamesControl(id, m.ID) })
	})
	if len(outside) > 0 {
		mapped = append(mapped, card.NewLine(card.None, card.Faint("Not in the inventory: "+card.Clip(strings.Join(outside, ", "), 500))))
	}
	c.Add("Maps to", mapped...)
	return c
}

func changeCard(_ card.Layout, r Change) card.Card {
	c := card.Summaries(r.Done)
	c.Add("", controlLine(r.Control))
	return c
}
