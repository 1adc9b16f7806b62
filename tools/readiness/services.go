package readiness

import (
	"cmp"
	"fmt"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A ServiceLine is one required service.
type ServiceLine struct {
	Service string `json:"service"`
	Reason  string `json:"reason"`
	// Rule is the first of Rules.
	Rule       string              `json:"rule"`
	Rules      []string            `json:"rules"`
	Status     rules.ServiceStatus `json:"status"`
	Waived     bool                `json:"waived,omitempty"`
	Unwaivable bool                `json:"unwaivable,omitempty"`
	Citations  []string            `json:"citations,omitempty"`
	// Carried is set if the test was completed for an earlier version. NotCarried says why one no longer stands.
	Carried    *CarriedTest `json:"carried,omitempty"`
	NotCarried string       `json:"not_carried,omitempty"`
}

// A CarriedTest says for which version, and when, a test was really completed.
type CarriedTest struct {
	Version     string    `json:"version"`
	CompletedAt time.Time `json:"completed_at"`
}

// CarriedTestOf returns nil unless the record is carried.
func CarriedTestOf(s rules.Service) *CarriedTest {
	if !s.IsCarried() {
		return nil
	}
	return &CarriedTest{Version: s.Carried.Version, CompletedAt: s.Changed.At}
}

// Words says where the test comes from.
func (t CarriedTest) Words() string { return "carried from " + cmp.Or(t.Version, "an earlier version") }

// ServiceLines lists the services that v requires.
func ServiceLines(policy *rules.Policy, v rules.Verdict) []ServiceLine {
	return tools.Convert(v.Services, func(s rules.ServiceCheck) ServiceLine {
		return ServiceLine{
			Service:    s.Name,
			Reason:     s.Reason,
			Rule:       cmp.Or(s.Rules...),
			Rules:      s.Rules,
			Status:     s.Record.Status,
			Waived:     s.Waiver != nil,
			Unwaivable: s.Unwaivable,
			Citations:  policy.Citations(s.Rules),
			Carried:    CarriedTestOf(s.Record),
			NotCarried: s.NotCarried,
		}
	})
}

// AddServices adds the section of required testing. Set undecided if an unanswered question could add a service.
func AddServices(c *card.Card, l card.Layout, services []ServiceLine, progress *int, undecided bool) {
	lines := card.Lines(services, func(s ServiceLine) card.Line { return drawRequiredService(l, s) })
	// When lines in a row have the same reason, only the last one shows it.
	for i := range len(lines) - 1 {
		if lines[i].Note == lines[i+1].Note {
			lines[i].Note = ""
		}
	}

	switch {
	case undecided:
		lines = append(lines, card.FaintLine("The open questions may add more."))
	case len(lines) == 0:
		lines = append(lines, card.PlainLine("None."))
	}
	c.Add(TestingHeading(progress), lines...)
}

// TestingHeading is the heading of the section of required testing.
func TestingHeading(progress *int) string {
	if progress == nil {
		return "Required testing"
	}
	return fmt.Sprintf("Required testing · %d%% done", *progress)
}

func drawRequiredService(l card.Layout, s ServiceLine) card.Line {
	line := DrawTest(l, s)
	line.Note = card.Join("Why: "+s.Reason, Cited(s.Citations, s.Unwaivable))
	return line
}

// DrawTest is [DrawService] with what became of an earlier version's test.
func DrawTest(l card.Layout, s ServiceLine) card.Line {
	line := DrawService(s.Service, s.Status, s.Waived)
	switch {
	case s.Carried != nil:
		origin := s.Carried.Words() + ", tested on " + l.Date(s.Carried.CompletedAt)
		line.Text = append(line.Text, card.Plain("  "), card.Faint(origin))
	case s.NotCarried != "":
		line.Text = append(line.Text, card.Plain("  "), card.Faint(s.NotCarried))
	}
	return line
}

// DrawService draws a service's name and status.
func DrawService(name string, status rules.ServiceStatus, waived bool) card.Line {
	if waived {
		return card.NewLine(card.Waived, card.Plain(name+": waived"))
	}
	return card.NewLine(serviceMarks[status], card.Plain(name+": "+card.Words(status)))
}

var serviceMarks = map[rules.ServiceStatus]card.Mark{
	rules.ServiceNotStarted: card.Idle,
	rules.ServiceRunning:    card.Running,
	rules.ServiceBlocked:    card.Blocked,
	rules.ServiceFailed:     card.Missing,
	rules.ServiceComplete:   card.Done,
}
