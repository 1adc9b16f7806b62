package agent

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ollama/ollama/api"

	"prodsec/rules/lazyregexp"
	"prodsec/tools"
	"prodsec/tools/card"
)

const (
	// maxRewritten, in characters, leaves room in the context for a document and for its rewrite.
	maxRewritten  = 12000
	rewriteTokens = 6000
)

const onlyModelRewrites = "Only the model can rewrite a document, and it is turned off."

// documentOf returns the document that a call has read or scanned.
func documentOf(call tools.Call) (tools.Document, bool) {
	result, ok := call.Value.(tools.DocumentResult)
	if !ok {
		return tools.Document{}, false
	}
	return result.ForModel(), true
}

// generate has the model do one task on some text, with no tools.
func (t *turn) generate(ctx context.Context, task, text string, maxTokens int) (string, *Failure) {
	timeout := t.agent.Limits.PerModelCall
	if maxTokens > replyTokens {
		timeout = t.agent.Limits.Total // a long reply may take all of the question's time
	}
	messages := []api.Message{{Role: "system", Content: task}, {Role: "user", Content: escapeControlTokens(text)}}
	request := t.agent.model.newRequest(messages, nil, maxTokens)

	var generated string
	failure := t.withModel(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()

		reply, err := t.agent.model.chat(ctx, request, &t.answer.Usage)
		if err != nil {
			return err
		}
		generated = withoutThinking(reply.Content)
		if generated == "" {
			return fmt.Errorf("%w: it is empty", errUnusableReply)
		}
		return nil
	})
	if failure != nil {
		return "", failure
	}
	return generated, nil
}

// summarize adds the model's words to a scan's findings.
func (t *turn) summarize(ctx context.Context, scan tools.Call) {
	findings, ok := documentOf(scan)
	if !ok || findings.Text == "" || t.agent.model == nil || !t.mayShowProse() {
		return
	}

	prose, failure := t.generate(ctx, findings.Task, findings.Text, replyTokens)
	if failure != nil {
		t.note("There is no summary.", failure.Message)
		return
	}
	fault := t.checkProse(ctx, prose)
	if fault != "" || callAsText.MatchString(prose) {
		t.note(proseWithheld)
		return
	}
	t.answer.Prose = prose
}

// fenced matches a whole reply that the model has put in a code block.
var fenced = lazyregexp.New("(?s)^```(?:markdown|md)\n(.*)\n```$")

// rewrite proposes the model's Markdown as a document's next revision.
// Code names the document, so the model cannot name another.
func (t *turn) rewrite(ctx context.Context, read tools.Call) *Failure {
	d, ok := documentOf(read)
	switch {
	case !ok:
		return failuref(Broken, "That document cannot be read.")
	case d.NoRewrite != "":
		return failuref(Refused, "%s", d.NoRewrite)
	case t.agent.model == nil:
		return failuref(ModelOff, onlyModelRewrites)
	case d.Length > maxRewritten:
		return failuref(TooLong, "%s has %d characters, and the model can rewrite %d.", d.Name, d.Length, maxRewritten)
	}

	text, failure := t.generate(ctx, d.Task+" Reply with the Markdown alone.", d.Text, rewriteTokens)
	if failure != nil {
		return failure
	}

	request := card.NewRequest(t.toolFor(tools.EditsDocument), card.Args{
		"name": cmp.Or(d.EvidenceID, d.Name),
		"text": fenced.ReplaceAllString(text, "$1") + "\n",
	})
	call := t.agent.gate.Call(tools.WithCaller(ctx, t.proposer()), request)
	if call.Proposal == nil {
		t.addCall(call)
		return nil
	}
	t.answer.Pending = append(t.answer.Pending, *call.Proposal)
	return nil
}
