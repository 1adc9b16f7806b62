package review

import (
	"fmt"

	"prodsec/rules"
	"prodsec/tools/card"
)

// maxClosuresShown is how many runs a warning describes. It counts any more.
const maxClosuresShown = 3

// ClosureWarning tells a reviewer of the runs that closed most of a scope's findings at once, newest first.
// The team holds the pipeline's token, and a scanner that is pointed at nothing writes a clean report.
// It returns "" if there is no such run.
func ClosureWarning(l card.Layout, runs []rules.TestRun) string {
	if len(runs) == 0 {
		return ""
	}
	var sentences []string
	for _, run := range runs[:min(len(runs), maxClosuresShown)] {
		source := card.Join(run.Service, card.Clip(run.Tool, 40), card.Clip(run.Scope, 40))
		sentences = append(sentences, fmt.Sprintf("On %s, one run from %s closed %s of %s at once (%s).",
			l.Date(run.Uploaded.At), card.Clip(run.Uploaded.By.Label(), 40),
			card.Number(run.Fixed), card.Count(max(run.OpenBefore, run.Fixed), "finding"), source))
	}
	if more := len(runs) - maxClosuresShown; more > 0 {
		sentences = append(sentences, card.Count(more, "earlier run")+" did the same.")
	}
	return card.Sentences(append(sentences, "Check that the scanner still covers the code.")...)
}
