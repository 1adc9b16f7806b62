package portfolio

import (
	"math"

	"prodsec/tools/card"
)

func DrawGroup(g Group, name string) card.Line {
	days := func(n *float64) string { return card.Count(int(math.Round(*n)), "day") }
	var times []string
	if g.MedianAgeDays != nil {
		times = append(times, "Median age "+days(g.MedianAgeDays), "oldest "+days(g.OldestDays))
	}
	if g.MedianDaysToReady != nil {
		times = append(times, "median time to READY "+days(g.MedianDaysToReady))
	}
	if g.MovedOn > 0 {
		times = append(times, card.Number(g.SignedOff)+" signed off, of which "+card.Number(g.MovedOn)+" with the next version begun")
	}
	counts := card.Join(card.Count(g.Products, "product"), card.Number(g.Ready)+" READY", card.Count(g.Blockers, "blocker"))
	return card.Line{Text: card.Text{card.Strong(card.Clip(name, 60)), card.Plain("  " + counts)}, Note: card.Join(times...)}
}
