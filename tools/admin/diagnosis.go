package admin

import (
	"slices"

	"prodsec/tools/card"
)

// A Check is one thing that the doctor command has looked at.
type Check struct {
	Name   string     `json:"name"`
	State  CheckState `json:"state"`
	Detail string     `json:"detail"`
	Fix    string     `json:"fix,omitempty"`
}

// CheckState is the outcome of a check.
type CheckState string

// The states. An optional feature that is not set up is off. A warning does not count as a failure.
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

// A Diagnosis is all of doctor's checks.
type Diagnosis struct {
	Failures int     `json:"failures"`
	Checks   []Check `json:"checks"`
}

// Card lists the checks, each with its fix.
func (d Diagnosis) Card() card.Card {
	isWarning := func(check Check) bool { return check.State == CheckWarning }
	var c card.Card
	switch {
	case d.Failures > 0:
		c = card.Card{Mark: card.Missing, Title: card.Count(d.Failures, "thing") + " to fix"}
	case slices.ContainsFunc(d.Checks, isWarning):
		c = card.Card{Mark: card.Warning, Title: "It works, but see the warnings"}
	default:
		c = card.Card{Mark: card.Done, Title: "All is well"}
	}
	c.Add("", card.Lines(d.Checks, checkLine)...)
	return c
}

var checkMarks = map[CheckState]card.Mark{
	CheckOK:      card.Done,
	CheckOff:     card.Idle,
	CheckWarning: card.Warning,
	CheckFailed:  card.Missing,
}

func checkLine(check Check) card.Line {
	line := labeledLine(checkMarks[check.State], check.Name, check.Detail)
	line.Note = check.Fix
	if check.State == CheckFailed {
		line.Note = "Fix: " + check.Fix
	}
	return line
}
