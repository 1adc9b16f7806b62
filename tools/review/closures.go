package review

import (
	"fmt"
	"strings"

	"prodsec/rules"
	"prodsec/tools/card"
)

// maxClosuresShown is how many runs a warning describes. It counts any more.
const maxClosuresShown = 3

// ClosureWarning tells a reviewer of [rules.MassClosures].
// The team holds the pipeline's token, and a scanner that is pointed at nothing writes a clean report.
// It returns "" if there is no such run.
func ClosureWarning(l card.Layout, runs []rules.TestRun) string {
	if len(runs) == 0 {
		return ""
	}
	var sentences []string
	for _, run := range runs[:min(len(runs), maxClosuresShown)] {
		sentences = append(sentences, describeClosure(l, run))
	}
	if more := len(runs) - maxClosuresShown; more > 0 {
		sentences = append(sentences, "There are smaller cases too: "+card.Number(more)+".")
	}
	return card.Sentences(append(sentences, "Check that the scanner still covers the code.")...)
}

func describeClosure(l card.Layout, run rules.TestRun) string {
	date := l.Date(run.Uploaded.At)
	source := card.Join(run.Service, card.Clip(run.Tool, 40), card.Clip(run.Scope, 40))
	noun := card.Sentences(string(run.Severity), "finding")
	closed := "closed " + card.Number(run.Fixed) + " of " + card.Count(max(run.OpenBefore, run.Fixed), noun)
	if run.Runs > 0 {
		return fmt.Sprintf("By %s, %s had together %s (%s).", date, card.Count(run.Runs, "run"), closed, source)
	}

	var did []string
	if run.ClosedMost() {
		did = append(did, closed+" at once")
	}
	if run.Lowered > 0 {
		did = append(did, "lowered the severity of "+card.Count(run.Lowered, "finding"))
	}
	who := card.Clip(run.Uploaded.By.Label(), 40)
	return fmt.Sprintf("On %s, one run from %s %s (%s).", date, who, strings.Join(did, " and "), source)
}
