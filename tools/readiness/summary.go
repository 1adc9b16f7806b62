package readiness

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Summary is one line of a list of products or assessments.
type Summary struct {
	tools.ProductVersion
	Verdict string      `json:"readiness"`
	Stage   rules.Stage `json:"stage"`
	// Waivers counts those that the verdict depends on.
	Waivers  int  `json:"waiver_count,omitempty"`
	Blockers int  `json:"blocker_count"`
	Progress *int `json:"progress,omitempty"`
}

// A ListResult is a result that lists products. The agent remembers them for a follow-up.
type ListResult interface {
	Listed() []Summary
}

// SummaryOf summarises v, which is the verdict on f.
func SummaryOf(f rules.Facts, v rules.Verdict) Summary {
	return Summary{
		ProductVersion: tools.ProductVersionOf(f),
		Verdict:        VerdictText(v),
		Stage:          rules.StageOf(f, v),
		Waivers:        len(v.Waivers()),
		Blockers:       len(v.Blockers),
		Progress:       ProgressOf(v),
	}
}

// DrawSummary draws a summary, with the details after it in small print.
func DrawSummary(s Summary, details ...string) card.Line {
	if s.Retired {
		return drawRetired(s, details)
	}
	verdict := s.Verdict
	if s.Status == rules.StatusComplete {
		verdict += ", signed off"
	}
	if s.Waivers > 0 {
		verdict += ", resting on " + card.Count(s.Waivers, "waiver")
	}
	if s.Blockers > 0 {
		verdict += ", " + card.Count(s.Blockers, "blocker")
	}
	title := card.Strong(card.Clip(s.Title(), 80))
	return card.NewLine(summaryMark(s), title, card.Plain("  "+verdict+"  "), card.Faint(card.Join(details...)))
}

func summaryMark(s Summary) card.Mark {
	mark := card.Stop
	if s.Verdict == Ready {
		mark = card.Go
	}
	isSignOffAtRisk := s.Status == rules.StatusComplete && hasTestingLeft(s.Progress)
	if s.Blockers > 0 || isSignOffAtRisk {
		return card.NotClear.Leading(mark)
	}
	return mark
}
