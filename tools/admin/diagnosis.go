package admin

import (
	"slices"

	"prodsec/tools/card"
)

// A Check is one thing that doctor has looked at.
type Check struct {
	Name   string     `json:"name"`
	State  CheckState `json:"state"`
	Detail string     `json:"detail"`
	Fix    string     `json:"fix,omitempty"`
}

// CheckState is how a check came out.
type CheckState string

// The states. What is not set up, and need not be, is off. A warning is no failure.
const (
	CheckOK      CheckState = "ok"
	CheckOff     CheckState = "off"
	CheckWarning CheckState = "warning"
	CheckFailed  CheckState = "failed"
)

// Passed returns a check that found nothing wrong.
func Passed(name, detail string) Check {
	return Check{Name: name, State: CheckOK, Detail: detail}
}

// Failed returns a check that reports a problem, and says how to fix it.
func Failed(name string, problem error, fix string) Check {
	return Check{Name: name, State: CheckFailed, Detail: problem.Error(), Fix: fix}
}

// Checked is a check that has passed with detail, or else has failed with err.
//
// Deprecated: Check the error, and use [Passed] or [Failed].
func Checked(name, detail string, err error, fix string) Check {
	if err != nil {
		return Failed(name, err, fix)
	}
	return Passed(name, detail)
}

// A Diagnosis is all of doctor's checks.
type Diagnosis struct {
	Failures int     `json:"failures"`
	Checks   []Check `json:"checks"`
}

// Card lays the checks out, each with its fix.
func (d Diagnosis) Card() card.Card {
	c := card.Card{Mark: card.Done, Title: "All is well"}
	if slices.ContainsFunc(d.Checks, func(check Check) bool { return check.State == CheckWarning }) {
		c.Mark, c.Title = card.Warning, "It works, but see the warnings"
	}
	if d.Failures > 0 {
		c.Mark, c.Title = card.Missing, card.Count(d.Failures, "thing")+" to mend"
	}
	c.Add("", card.Lines(d.Checks, func(check Check) card.Line {
		l := card.NewLine(map[CheckState]card.Mark{CheckOK: card.Done, CheckOff: card.Idle, CheckWarning: card.Warning, CheckFailed: card.Missing}[check.State], card.Strong(check.Name), card.Plain("  "+check.Detail))
		if l.Note = check.Fix; check.State == CheckFailed {
			l.Note = "Fix: " + check.Fix
		}
		return l
	})...)
	return c
}
