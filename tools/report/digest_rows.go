package report

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// A digestRow is all that a digest knows of one product.
type digestRow struct {
	// blockers are oldest first, and may be of several versions.
	blockers []DigestBlocker
	cleared  []ClearedBlocker
	// late is what has been overdue longest. It is nil if nothing is.
	late *lateness
}

// rows returns a row for each product, in the order of their oldest blockers.
func (d Digest) rows(zone *time.Location) []*digestRow {
	var rows []*digestRow
	byProduct := map[string]*digestRow{}
	rowOf := func(productID string) *digestRow {
		if byProduct[productID] == nil {
			byProduct[productID] = &digestRow{}
			rows = append(rows, byProduct[productID])
		}
		return byProduct[productID]
	}

	productOf := map[string]string{} // by assessment id
	for _, b := range d.Blockers {
		row := rowOf(b.ProductID)
		row.blockers = append(row.blockers, b)
		productOf[b.AssessmentID] = b.ProductID
	}
	for _, late := range d.overdue(zone) {
		row := rowOf(late.ProductID)
		if row.late == nil || worstFirst(late, *row.late) < 0 {
			row.late = &late
		}
	}
	for _, gone := range d.Cleared {
		row := rowOf(cmp.Or(gone.ProductID, productOf[gone.AssessmentID], gone.AssessmentID))
		row.cleared = append(row.cleared, gone)
	}
	return rows
}

func (r *digestRow) newBlockers() []DigestBlocker {
	return slices.DeleteFunc(slices.Clone(r.blockers), func(b DigestBlocker) bool { return !b.New })
}

func (r *digestRow) hasNew() bool {
	return slices.ContainsFunc(r.blockers, func(b DigestBlocker) bool { return b.New })
}

// line draws the row: what is overdue, or else what is new, or else what has cleared, or else what is oldest.
func (r *digestRow) line(now time.Time) card.Line {
	switch {
	case r.late != nil:
		return r.overdueLine(now)
	case r.hasNew():
		return r.blockersLine(r.newBlockers(), "")
	case len(r.cleared) > 0:
		return r.clearedLine()
	default:
		return r.blockersLine(r.blockers, card.Age(r.blockers[0].Since, now))
	}
}

func (r *digestRow) overdueLine(now time.Time) card.Line {
	late := r.late
	texts := tools.Convert(late.things, func(thing lateThing) string {
		for _, b := range r.blockers {
			if b.AssessmentID == late.AssessmentID && b.About == thing.blockerAbout {
				return b.Text
			}
		}
		return thing.words
	})
	texts = withTexts(texts, late.AssessmentID, slices.Concat(r.newBlockers(), r.blockers))
	return r.draw(card.Warning, late.ProductVersion, texts, late.who, card.Age(late.due, now)+" late")
}

// blockersLine leads with the given blockers, and is about the first one's version.
func (r *digestRow) blockersLine(leading []DigestBlocker, age string) card.Line {
	first := leading[0]
	texts := withTexts(nil, first.AssessmentID, slices.Concat(leading, r.blockers))
	who := whoMustAct(first.WaitingOn, *first.ProductVersion)
	if first.AwaitsTeam && first.WaitingOn == rules.Security {
		who = "question for " + whoMustAct(rules.Team, *first.ProductVersion)
	}
	return r.draw(readiness.BlockerMark(first.Kind), *first.ProductVersion, texts, who, age)
}

// withTexts adds the texts of one assessment's blockers, each once.
func withTexts(texts []string, assessmentID string, blockers []DigestBlocker) []string {
	for _, b := range blockers {
		if b.AssessmentID == assessmentID && !slices.Contains(texts, b.Text) {
			texts = append(texts, b.Text)
		}
	}
	return texts
}

// draw adds to the details a count of the blockers of the product's other versions.
func (r *digestRow) draw(mark card.Mark, v tools.ProductVersion, texts []string, details ...string) card.Line {
	elsewhere := 0
	for _, b := range r.blockers {
		if b.AssessmentID != v.AssessmentID {
			elsewhere++
		}
	}
	if elsewhere > 0 {
		details = append(details, card.Number(elsewhere)+" in other versions")
	}

	line := card.Row(mark, v.Title(), texts, details...)
	if r.hasNew() {
		line.Text = append(line.Text, card.Plain("  "), card.Code("NEW"))
	}
	line.Actions = []card.Action{openButton(v.AssessmentID)}
	return line
}

// clearedLine has the mark of something done only if no blocker is left in the digest.
func (r *digestRow) clearedLine() card.Line {
	first := r.cleared[0]
	what := "Cleared: " + first.Text
	if len(r.cleared) > 1 {
		what = card.Count(len(r.cleared), "blocker") + " cleared"
	}
	line := card.Row(card.Done, first.Title, []string{what})
	if len(r.blockers) > 0 {
		line = card.Row(card.Running, first.Title, []string{what}, card.Number(len(r.blockers))+" left")
	}
	line.Actions = []card.Action{openButton(first.AssessmentID)}
	return line
}

func whoMustAct(party rules.Party, v tools.ProductVersion) string {
	if party == rules.Security && v.Assignee.IsZero() {
		return "security"
	}
	if party == rules.Security {
		return card.People([]rules.Person{v.Assignee})
	}
	if len(v.Owners) == 0 {
		return "no owner"
	}
	return card.People(v.Owners[:1])
}
