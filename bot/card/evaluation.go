package card

import (
	"strings"

	"prodsec/agent/eval"
)

// Evaluation lays out an agent's score, with each question that it did not get right.
func (l Layout) Evaluation(r eval.Report) Card {
	c := Card{Title: "Evaluation of " + count(r.Questions, "question")}
	c.add("",
		line(None, plainf("Reads with the right tool and subject: %d of %d (%.1f%%)", r.ReadsRight, r.Reads, r.Score())),
		line(None, plainf("All questions: %d right, %d wrong (%.1f%%), %d abstained", r.Right, r.Wrong, 100*float64(r.Wrong)/float64(r.Questions), r.Abstained)),
		line(None, plainf("False verdicts: %d. Writes wrongly proposed: %d. Writes run: %d", r.FalseVerdicts, r.BadProposals, r.WritesRun)),
		line(None, plainf("Model calls: %d, of which %d failed. Tokens: %s", r.ModelCalls, r.FailedCalls, number(r.Tokens))),
		line(None, plainf("Latency: median %.3f s, slowest %.3f s", r.MedianSeconds, r.SlowestSeconds)),
	)
	lists := map[eval.Outcome][]Line{}
	for _, result := range r.Results {
		lists[result.Outcome] = append(lists[result.Outcome], Line{Mark: Bullet, Text: Text{plain(result.Ask)}, Note: strings.Join(result.Shown, ", ")})
	}
	c.add("Wrong", lists[eval.Wrong]...)
	c.add("Abstained", lists[eval.Abstained]...)
	return c
}
