package eval

import (
	"strings"

	"prodsec/tools/card"
)

// Card lays out an agent's score, with each question that it did not get right.
func Card(l card.Layout, r Report) card.Card {
	c := card.Card{Title: "Evaluation of " + card.Count(r.Questions, "question")}
	c.Add("",
		card.NewLine(card.None, card.Plainf("Reads with the right tool and subject: %d of %d (%.1f%%)", r.ReadsRight, r.Reads, r.Score())),
		card.NewLine(card.None, card.Plainf("All questions: %d right, %d wrong (%.1f%%), %d abstained", r.Right, r.Wrong, 100*float64(r.Wrong)/float64(r.Questions), r.Abstained)),
		card.NewLine(card.None, card.Plainf("False verdicts: %d. Writes wrongly proposed: %d. Writes run: %d", r.FalseVerdicts, r.BadProposals, r.WritesRun)),
		card.NewLine(card.None, card.Plainf("Model calls: %d, of which %d failed. Tokens: %s", r.ModelCalls, r.FailedCalls, card.Number(r.Tokens))),
		card.NewLine(card.None, card.Plainf("Latency: median %.3f s, slowest %.3f s", r.MedianSeconds, r.SlowestSeconds)),
	)
	lists := map[Outcome][]card.Line{}
	for _, result := range r.Results {
		lists[result.Outcome] = append(lists[result.Outcome], card.Line{Mark: card.Bullet, Text: card.Text{card.Plain(result.Ask)}, Note: strings.Join(result.Shown, ", ")})
	}
	c.Add("Wrong", lists[Wrong]...)
	c.Add("Abstained", lists[Abstained]...)
	return c
}
