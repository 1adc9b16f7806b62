package documents

import (
	"fmt"
	"strings"

	"prodsec/rules/document"
	"prodsec/rules/secret"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/review"
)

// A Revision is the result of edit_document and add_guide.
type Revision struct {
	Info
	// Done says what changed. It is empty when the text was already as asked.
	Done []string `json:"done"`

	steps []tools.Step
}

func newRevision(c *tools.Context, d store.Document, steps ...tools.Step) Revision {
	return Revision{Info: infoOf(c, d), Done: tools.StepSummaries(tools.Done, steps), steps: steps}
}

// Preview implements [tools.Previewer].
func (r Revision) Preview(t tools.Tense) []string {
	if len(r.steps) == 0 {
		return nil
	}
	return append([]string{r.Name}, tools.StepSummaries(t, r.steps)...)
}

// decodeText refuses content that is not text, or is empty.
func decodeText(content []byte) (string, error) {
	text, err := document.Decode(content)
	if err != nil {
		return "", tools.Refuse(tools.Invalid, "That document %v.", err)
	}
	if strings.TrimSpace(text) == "" {
		return "", tools.Refuse(tools.Invalid, "That document is empty.")
	}
	return text, nil
}

// revisionSteps says which revision follows which, and whether it has lost any secrets.
func revisionSteps(before, after store.Document) []tools.Step {
	first := added("revision %d after revision %d", after.Revision, before.Revision)
	if !isGuide(after) {
		object := fmt.Sprintf("revision %d for review, leaving %s as it is", after.Revision, before.EvidenceID)
		first = tools.Step{Done: "submitted", Proposed: "submit", Object: object}
	}

	steps := []tools.Step{first}
	if gone := before.Findings[document.Secret] - after.Findings[document.Secret]; gone > 0 {
		steps = append(steps, leftOut("what was masked as %s, on %d of the lines", secret.Masked, gone))
	}
	return steps
}

// wordSteps shows whoever confirms a rewrite how much it changes, because a model may drop or invent words.
func wordSteps(oldText, newText string) []tools.Step {
	const format = "%d of the words: %.200s"
	oldWords := spell.Words(oldText)
	newWords := spell.Words(newText)

	var steps []tools.Step
	if words := subtract(oldWords, newWords); len(words) > 0 {
		steps = append(steps, leftOut(format, len(words), strings.Join(words, " ")))
	}
	if words := subtract(newWords, oldWords); len(words) > 0 {
		steps = append(steps, added(format, len(words), strings.Join(words, " ")))
	}
	return steps
}

// subtract returns words without those in others. Each of the others takes away one occurrence.
func subtract(words, others []string) []string {
	counts := map[string]int{}
	for _, word := range others {
		counts[word]++
	}
	var left []string
	for _, word := range words {
		if counts[word] > 0 {
			counts[word]--
		} else {
			left = append(left, word)
		}
	}
	return left
}

func added(format string, args ...any) tools.Step {
	return tools.Step{Done: "added", Proposed: "add", Object: fmt.Sprintf(format, args...)}
}

func leftOut(format string, args ...any) tools.Step {
	return tools.Step{Done: "left out", Proposed: "leave out", Object: fmt.Sprintf(format, args...)}
}

func revisionCard(l card.Layout, r Revision) card.Card {
	c := card.Summaries(r.Done)
	c.Add("", r.line(l))
	review.AddFlagWarning(&c, r.Flagged, r.ref().Name)
	return c
}
