package card

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools/controls"
)

var controlMarks = map[rules.ControlStatus]Mark{rules.Implemented: Done, rules.Partial: Warning, rules.NotImplemented: Missing, rules.NotAssessed: Question}

func controlLine(c rules.Control) Line {
	return Line{
		Mark: controlMarks[c.Status], Text: Text{strong(c.ID), plain("  " + Clip(c.Title, 150))},
		Note:    dotted(words(c.Status), c.Framework, cmp.Or(c.Owner, "no owner")),
		Actions: []Action{button("Open", controls.Get, controls.Ref{ControlID: c.ID})},
	}
}

func (Layout) matchingControls(r controls.Matches) Card {
	if r.Total == 0 {
		return Notice(Question, "No control has those words. That does not mean that there is no gap; try others, or ask for the gaps.")
	}
	c := Card{Title: count(r.Total, "control") + " on that"}
	var gaps, met []Line
	for _, m := range r.Controls {
		l := controlLine(m.Control)
		if m.Via != "" {
			l.Note = dotted(l.Note, "maps to "+m.Via)
		}
		if m.IsGap() {
			gaps = append(gaps, l)
		} else {
			met = append(met, l)
		}
	}
	c.add("Gaps", gaps...)
	c.add("In place", met...)
	paginate(&c, r.Paged, len(r.Controls), controls.Search, controls.Query{Query: Clip(r.Query, maxRepeated)})
	return c
}

// maxRepeated is how much of a query a button can carry.
const maxRepeated = 300

func (Layout) gaps(r controls.Gaps) Card {
	c := Card{Title: dotted(count(r.Total, "gap")+" in the controls", r.Framework)}
	var counts []string
	for _, status := range rules.ControlStatuses {
		counts = append(counts, number(r.ByStatus[status])+" "+words(status))
	}
	c.add("", line(None, plain(dotted(counts...))))
	c.add("", each(r.Controls, controlLine)...)
	paginate(&c, r.Paged, len(r.Controls), controls.ListGaps, controls.GapQuery{Framework: r.Framework})
	return c
}

func (Layout) control(r controls.Detail) Card {
	c := Card{Mark: controlMarks[r.Status], Title: dotted(r.ID, r.Title), Subtitle: Text{plain(controlLine(r.Control).Note)}}
	if r.Description != "" {
		c.add("", line(None, plain(Clip(r.Description, 2500))))
	}
	c.add("Evidenced by", each(r.Services, func(s controls.Coverage) Line {
		l := line(Bullet, strong(s.Service), plain("  complete in "+number(s.Complete)+" of "+count(s.Required, "product")+" that it is required of"))
		if s.Waived > 0 {
			l.Note = "Waived in " + number(s.Waived) + "."
		}
		return l
	})...)
	const shown = 12
	mapped := each(r.Mapped[:min(len(r.Mapped), shown)], controlLine)
	if more := len(r.Mapped) - shown; more > 0 {
		mapped = append(mapped, line(None, faint("And "+number(more)+" more.")))
	}
	outside := slices.DeleteFunc(r.Mappings, func(id string) bool {
		return slices.ContainsFunc(r.Mapped, func(m rules.Control) bool { return rules.NamesControl(id, m.ID) })
	})
	if len(outside) > 0 {
		mapped = append(mapped, line(None, faint("Not in the inventory: "+Clip(strings.Join(outside, ", "), 500))))
	}
	c.add("Maps to", mapped...)
	return c
}

func (Layout) controlChanged(r controls.Change) Card {
	c := doneCard(r.Done)
	c.add("", controlLine(r.Control))
	return c
}
