package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/ollama/ollama/api"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/documents"
)

const (
	// maxRewritten, in characters, leaves room in the context for a document and for its rewrite.
	maxRewritten  = 12000
	rewriteTokens = 6000
)

// compose has the model do one task on some data, with no tools.
func (t *turn) compose(ctx context.Context, task, data string, tokens int) (string, *Trouble) {
	var text string
	trouble := t.withModel(ctx, func(ctx context.Context) error {
		if tokens <= replyTokens { // a longer reply may take all of the question's time
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, t.agent.Limits.PerModelCall)
			defer cancel()
		}
		messages := []api.Message{{Role: "system", Content: task}, {Role: "user", Content: defuse(data)}}
		reply, err := t.agent.model.chat(ctx, messages, nil, tokens, &t.answer.Usage)
		if text = strings.TrimSpace(thinking.ReplaceAllString(reply.Content, "")); err == nil && text == "" {
			err = fmt.Errorf("%w: it is empty", errGarbled)
		}
		return err
	})
	return text, trouble
}

// summarise adds the model's words to a scan's findings. It is shown none of the document, which may be aimed at it.
func (t *turn) summarise(ctx context.Context, scan tools.Call) {
	var report documents.Report
	if t.agent.model == nil || json.Unmarshal(scan.JSON(), &report) != nil || report.Total == 0 {
		return
	}
	findings := fmt.Sprintf("%d findings in all.\n", report.Total)
	for _, f := range report.Findings {
		findings += fmt.Sprintf("Line %d %s (%s).\n", f.Line, f.Reason, f.Kind)
	}
	switch prose, trouble := t.compose(ctx, documents.SummaryTask, findings, replyTokens); {
	case trouble != nil:
		t.note("There is no summary.", trouble.Message)
	case callShaped.MatchString(prose) || t.check(ctx, plan{}, prose) != "":
		t.note(withheld)
	default:
		t.answer.Prose = prose
	}
}

// fenced is a whole reply that the model has put in a code block.
var fenced = regexp.MustCompile("(?s)^```(?:markdown|md)\n(.*)\n```$")

// rewrite proposes the model's Markdown as a document's next revision. Code names the document, so the model cannot name another.
func (t *turn) rewrite(ctx context.Context, read tools.Call) *Trouble {
	var page documents.Page
	switch err := json.Unmarshal(read.JSON(), &page); {
	case err != nil:
		return troublef(Broken, "That document cannot be read.")
	case t.agent.model == nil:
		return troublef(ModelOff, "Only the model can rewrite a document, and it is turned off.")
	case page.Total > maxRewritten:
		return troublef(TooLong, "%s has %d characters, and the model can rewrite %d.", page.Name, page.Total, maxRewritten)
	}
	text, trouble := t.compose(ctx, documents.FormatTask+" Reply with the Markdown alone.", page.Text, rewriteTokens)
	if trouble != nil {
		return trouble
	}
	caller := t.asker.Within(tools.Write)
	caller.Caution = tools.ProposeWrites
	edit := documents.Rewrite{Ref: documents.Ref{Name: cmp.Or(page.EvidenceID, page.Name)}, Text: fenced.ReplaceAllString(text, "$1") + "\n"}
	if call := t.agent.gate.Call(tools.WithCaller(ctx, caller), card.NewRequest("edit_document", edit)); call.Proposal != nil {
		t.answer.Pending = append(t.answer.Pending, *call.Proposal)
	} else {
		t.keep(call)
	}
	return nil
}
