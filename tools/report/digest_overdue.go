package report

import (
	"cmp"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A lateness is something in one assessment that is overdue.
type lateness struct {
	tools.ProductVersion
	kind latenessKind
	// things are what is late, and who names whoever must act.
	things []lateThing
	who    string
	due    time.Time
}

// A lateThing is worded by the text of its blocker if the digest has that, and otherwise by its own words.
type lateThing struct{ words, blockerAbout string }

// latenessKind orders what is overdue. Work that a rule has made due comes before a date that a team has hoped for.
type latenessKind int

const (
	lateWork latenessKind = iota
	lateTarget
)

// worstFirst orders by kind, and then by what has been overdue longest.
func worstFirst(a, b lateness) int { return cmp.Or(cmp.Compare(a.kind, b.kind), a.due.Compare(b.due)) }

// overdue lists all that is overdue. An assessment may be in it several times.
func (d Digest) overdue(zone *time.Location) []lateness {
	var all []lateness
	for _, o := range d.Overdue {
		late := lateness{ProductVersion: o.ProductVersion, kind: lateWork, due: o.ReviewDue}
		late.who = whoMustAct(rules.Security, o.ProductVersion)
		for i, words := range o.Tasks {
			late.things = append(late.things, lateThing{words: card.Capitalized(words), blockerAbout: o.Clears[i]})
		}
		all = append(all, late)
	}
	for _, b := range d.Blockers {
		late := lateness{ProductVersion: *b.ProductVersion, who: whoMustAct(b.WaitingOn, *b.ProductVersion)}
		if b.Kind == rules.BlockOverdueFindings {
			late.kind = lateWork
			late.things = []lateThing{{blockerAbout: b.About}}
			late.due = b.Since
			all = append(all, late)
		}
		if day, passed := targetPassed(*b.ProductVersion, d.AsOf.In(zone)); passed {
			late.kind = lateTarget
			late.things = []lateThing{{words: "Past its target date"}}
			late.due = day
			all = append(all, late)
		}
	}
	return all
}

// targetPassed returns the start of v's target date, if that day is over and the assessment is still open.
func targetPassed(v tools.ProductVersion, now time.Time) (day time.Time, passed bool) {
	if !v.Status.Open() || v.TargetDate == "" {
		return time.Time{}, false
	}
	day, err := time.ParseInLocation(time.DateOnly, v.TargetDate, now.Location())
	if err != nil {
		return time.Time{}, false
	}
	return day, !now.Before(day.AddDate(0, 0, 1))
}
