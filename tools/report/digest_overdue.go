package report

import (
	"cmp"
	"time"

	"prodsec/rules"
	"prodsec/tools"
)

// A lateness is something in one assessment that is overdue.
type lateness struct {
	tools.ProductVersion
	kind latenessKind
	// text says what it is, and who names whoever must act.
	text, who string
	due       time.Time
}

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
	for _, b := range d.Blockers {
		late := lateness{ProductVersion: *b.ProductVersion, who: whoMustAct(b.WaitingOn, *b.ProductVersion)}
		if b.Kind == rules.BlockOverdueFindings {
			late.kind, late.text, late.due = lateWork, b.Text, b.Since
			all = append(all, late)
		}
		if end, passed := targetPassed(*b.ProductVersion, d.AsOf.In(zone)); passed {
			late.kind, late.text, late.due = lateTarget, "Past its target date", end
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
