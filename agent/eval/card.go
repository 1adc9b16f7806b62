package eval

import (
	"strings"

	"prodsec/tools/card"
)

// Card lays out an agent's score, with each question that it did not get right.
func Card(_ card.Layout, r Report) card.Card {
	c := card.Card{Title: "Evaluation of " + card.Count(r.Questions, "question")}
	if !r.ArgumentsScored {
		c.Subtitle = card.Text{card.Plain("No question gives arguments, so only tools and products were scored.")}
	}
	c.Add("Wrong", missLines(r.Results, Wrong)...)
	c.Add("Abstained", missLines(r.Results, Abstained)...)
	c.Add("One click", missLines(r.Results, OneClick)...)
	c.Add("Score", tallyLines(r)...)
	c.Add("",
		linef(
			"False verdicts: %d. Writes wrongly proposed: %d. Writes run: %d",
			r.FalseVerdicts, r.BadProposals, r.WritesRun,
		),
		linef("Model calls: %d, of which %d failed. Tokens: %s", r.ModelCalls, r.FailedCalls, card.Number(r.Tokens)),
		linef("Latency: median %.3f s, slowest %.3f s", r.MedianSeconds, r.SlowestSeconds),
	)
	return c
}

func linef(format string, args ...any) card.Line {
	return card.NewLine(card.None, card.Plainf(format, args...))
}

func tallyLines(r Report) []card.Line {
	lines := []card.Line{tallyLine("all", r.Tally)}
	for _, kind := range Kinds {
		if tally, isAsked := r.ByKind[kind]; isAsked {
			lines = append(lines, tallyLine(string(kind), tally))
		}
	}
	return lines
}

func tallyLine(name string, t Tally) card.Line {
	near := t.Right + t.OneClick
	return linef(
		"%s: %d of %d right (%.1f%%), %d right or one click (%.1f%%), %d wrong (%.1f%%), %d abstained",
		name, t.Right, t.Questions, t.Percent(t.Right), near, t.Percent(near), t.Wrong, t.Percent(t.Wrong), t.Abstained,
	)
}

// missLines lists the questions that had one outcome.
func missLines(results []Result, outcome Outcome) []card.Line {
	var lines []card.Line
	for _, result := range results {
		if result.Outcome != outcome {
			continue
		}
		line := card.NewLine(card.Bullet, card.Plain(result.Ask), card.Faint("  ("+string(result.Kind)+")"))
		line.Note = missDetails(result)
		lines = append(lines, line)
	}
	return lines
}

// missDetails says what was expected, and what was shown, offered and said in its place.
func missDetails(r Result) string {
	var details []string
	add := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				details = append(details, label+": "+text)
			}
		}
	}
	add("after", r.After...)
	add("expected", r.Expected...)
	add("shown", r.Shown...)
	add("offered", r.Offered...)
	add("said", r.Said)
	if r.FalseVerdict {
		add("false verdict", r.Prose)
	}
	return strings.Join(details, "\n")
}
