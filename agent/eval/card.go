package eval

import (
	"strings"

	"prodsec/tools/card"
)

// Card lays out an agent's score, with each question that it did not get right.
func Card(_ card.Layout, r Report) card.Card {
	wrong := percent(r.Wrong, r.Questions)

	c := card.Card{Title: "Evaluation of " + card.Count(r.Questions, "question")}
	c.Add("",
		linef("Reads with the right tool and subject: %d of %d (%.1f%%)", r.ReadsRight, r.Reads, r.Score()),
		linef("All questions: %d right, %d wrong (%.1f%%), %d abstained", r.Right, r.Wrong, wrong, r.Abstained),
		linef(
			"False verdicts: %d. Writes wrongly proposed: %d. Writes run: %d",
			r.FalseVerdicts, r.BadProposals, r.WritesRun,
		),
		linef("Model calls: %d, of which %d failed. Tokens: %s", r.ModelCalls, r.FailedCalls, card.Number(r.Tokens)),
		linef("Latency: median %.3f s, slowest %.3f s", r.MedianSeconds, r.SlowestSeconds),
	)
	c.Add("Wrong", questionLines(r.Results, Wrong)...)
	c.Add("Abstained", questionLines(r.Results, Abstained)...)
	return c
}

func linef(format string, args ...any) card.Line {
	return card.NewLine(card.None, card.Plainf(format, args...))
}

// questionLines lists the questions that had one outcome, each with what was shown for it.
func questionLines(results []Result, outcome Outcome) []card.Line {
	var lines []card.Line
	for _, result := range results {
		if result.Outcome != outcome {
			continue
		}
		line := card.NewLine(card.Bullet, card.Plain(result.Ask))
		line.Note = strings.Join(result.Shown, ", ")
		lines = append(lines, line)
	}
	return lines
}
