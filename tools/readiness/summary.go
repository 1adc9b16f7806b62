package readiness

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Summary is one line of a list of products or assessments.
type Summary struct {
	tools.ProductVersion
	Verdict string `json:"readiness"`
	// Waivers counts those that the verdict rests on.
	Waivers  int  `json:"waiver_count,omitempty"`
	Blockers int  `json:"blocker_count"`
	Progress *int `json:"progress,omitempty"`
}

func Summaries(c *tools.Context, all []rules.Facts) []Summary {
	return tools.Convert(all, func(f rules.Facts) Summary { return SummaryOf(f, c.Policy.Evaluate(f, c.Now)) })
}

func SummaryOf(f rules.Facts, v rules.Verdict) Summary {
	return Summary{ProductVersion: tools.ProductVersionOf(f), Verdict: VerdictText(v), Waivers: len(v.Waivers()), Blockers: len(v.Blockers), Progress: ProgressOf(v)}
}

func DrawSummary(s Summary, details ...string) card.Line {
	mark, verdict := card.Stop, s.Verdict
	if s.Verdict == Ready {
		mark = card.Go
	}
	lapsed := s.Status == rules.StatusComplete && s.Progress != nil && *s.Progress < 100
	if s.Blockers > 0 || lapsed {
		mark = card.NotClear.Leading(mark)
	}
	if s.Status == rules.StatusComplete {
		verdict += ", signed off"
	}
	if s.Waivers > 0 {
		verdict += ", resting on " + card.Count(s.Waivers, "waiver")
	}
	if s.Blockers > 0 {
		verdict += ", " + card.Count(s.Blockers, "blocker")
	}
	return card.NewLine(mark, card.Strong(card.Clip(s.Title(), 80)), card.Plain("  "+verdict+"  "), card.Faint(card.Join(details...)))
}
