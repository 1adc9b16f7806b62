package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

const (
	// The model gets at most this many bytes of one result, or of one document.
	maxResultBytes   = 6000
	maxDocumentBytes = 20000
	// minResultBytes is what it gets even when resultBudget is spent.
	minResultBytes = 200

	maxProposals = 3
)

const alreadyCalled = "You have already made this call. Answer with what you have."

// runCalls answers each of a reply's calls, and reports whether they were all repeats.
// It keeps their order, because most models pair a result with its call by order alone.
func (l *loop) runCalls(ctx context.Context, reply api.Message) (allRepeats bool) {
	reply.Content = "" // some templates drop the calls of a message that also has words
	l.messages = append(l.messages, reply)

	// The model wrote all of these calls before it saw any of their results.
	seen := slices.Clone(l.answer.Calls)
	allRepeats = true
	for _, asked := range reply.ToolCalls {
		result := l.runCall(ctx, asked.Function, seen)
		l.addResult(asked, result)
		if result != alreadyCalled {
			allRepeats = false
		}
	}

	l.emptyRounds++
	if slices.ContainsFunc(l.answer.Calls[len(seen):], succeeded) {
		l.emptyRounds = 0
	}
	if allRepeats {
		l.mustAnswer = true
	}
	return allRepeats
}

// addResult gives the model as much of a result as there is room for.
func (l *loop) addResult(asked api.ToolCall, result string) {
	limit := maxResultBytes
	if l.hasPurpose(asked.Function.Name, tools.ReadsDocument) {
		limit = maxDocumentBytes
	}
	room := max(min(limit, resultBudget-l.resultBytes), minResultBytes)

	result = escapeControlTokens(result)
	if len(result) > room {
		result = strings.ToValidUTF8(result[:room], "") + " [cut short; the person sees more of it]"
	}
	l.resultBytes += len(result)
	l.messages = append(l.messages, api.Message{
		Role:       "tool",
		ToolName:   asked.Function.Name,
		ToolCallID: asked.ID,
		Content:    result,
	})
}

// runCall makes or proposes one call, unless it should not be made. It returns what the model is told.
// seen are the calls whose results the model had read when it wrote this one.
func (l *loop) runCall(ctx context.Context, asked api.ToolCallFunction, seen []tools.Call) string {
	l.toolCalls++
	if l.toolCalls > l.agent.Limits.Calls || len(l.answer.Pending) >= maxProposals {
		return "Error: no more calls are allowed. Answer with what you have."
	}

	// A call to a tool that the asker may not use is still sent. The gate refuses it, and keeps a record.
	arguments := asked.Arguments.ToMap()
	tool, usable := l.catalog.find(asked.Name)
	if usable {
		arguments = repairArguments(tool.full, arguments)
	}
	d := l.newDraft(asked.Name, tool, arguments)

	if i := slices.IndexFunc(l.prefetched, func(made tools.Call) bool { return made.Equal(d.trimmed) }); i >= 0 {
		l.prefetched = slices.Delete(l.prefetched, i, i+1)
		return "The result is above."
	}
	if l.hasProposed(d) || l.hasCalled(d.trimmed) {
		return alreadyCalled
	}
	if id := l.inventedID(d.trimmed); id != "" && tool.Server == "" {
		return "Error: nobody asked about " + id + ". Use the id or the name that is given with the question."
	}
	if l.plan.forbids && tool.Writes() {
		return "Error: the person said not to make a change. Answer in words."
	}

	call := l.sendDraft(tools.WithCaller(ctx, l.callerFor(asked.Name, seen)), d)
	if call.Proposal != nil {
		l.answer.Pending = append(l.answer.Pending, *call.Proposal)
		return "Proposed. The person will be asked to confirm it."
	}
	call.Mistake = l.isMistake(call)
	if tool.Writes() && refused(call) {
		call.Refusal = withChoicesAsText(*call.Refusal)
	}
	l.addCall(call)
	return OutcomeText(call)
}

func (l *loop) hasProposed(d draft) bool {
	return slices.ContainsFunc(l.answer.Pending, func(p store.Proposal) bool {
		proposed := card.Request{Tool: p.Tool, Arguments: p.Arguments}
		return proposed.Equal(d.trimmed) || proposed.Equal(d.full)
	})
}

// callerFor returns the asker, as the caller of one of the model's calls. A write is only ever proposed.
// Once the model has read private data from one server, a call to an attached server is only proposed too.
func (l *loop) callerFor(tool string, seen []tools.Call) tools.Caller {
	caller := l.asker.Within(tools.Read | tools.Write)
	caller.Caution = tools.ProposeWrites
	for _, made := range seen {
		if made.Private() && l.spec(made.Tool).Server != l.spec(tool).Server {
			caller.Caution = tools.ProposeOutside
		}
	}
	return caller
}

// withChoicesAsText keeps a refusal's choices from becoming buttons. A click on one would make
// the model's write as the person's own, with no preview, even if it is an approval.
func withChoicesAsText(r tools.Refusal) *tools.Refusal {
	for _, choice := range r.Choices {
		r.Details = append(r.Details, "Did you mean "+choice.Name+" ("+choice.ID+")?")
	}
	r.Choices = nil
	return &r
}

// isMistake reports whether the model, and not the person, caused a call's refusal.
func (l *loop) isMistake(call tools.Call) bool {
	if succeeded(call) {
		return false
	}
	switch call.Refusal.Code {
	case tools.Forbidden, tools.Unavailable:
		return false
	case tools.NotFound:
		sought := call.Strings()[call.Refusal.Field]
		return sought == "" || !l.mentions(sought)
	default:
		return true
	}
}

// inventedID returns an id in the request that the model cannot have read anywhere, if the question
// says what it is about. Such an id is often some other product's, so the tool would not refuse it.
func (l *loop) inventedID(r card.Request) string {
	arguments := r.Strings()
	id := strings.ToUpper(cmp.Or(arguments[productID], arguments[assessmentID]))
	if !l.namesProduct() || l.plan.doubtful || idPattern.FindString(id) != id {
		return ""
	}

	known := []string{l.userPrompt(l.plan), l.resultText()}
	for _, s := range l.plan.subjects {
		known = append(known, s.Ref)
		for _, p := range s.Products {
			known = append(known, p.ProductID, p.AssessmentID, p.ProductName)
		}
	}
	if strings.Contains(strings.ToUpper(strings.Join(known, " ")), id) {
		return ""
	}
	return id
}

// namesProduct reports whether the question names a product, even one that does not exist.
func (l *loop) namesProduct() bool {
	if len(l.plan.subjects) > 0 || l.namesAStranger() {
		return true
	}
	return l.plan.intent == writing && l.catalog.hasStrangeName(l.sentence.tokens)
}

// callResolvingName makes a call. If the model gave only part of a product's name, it calls again with that product.
func (l *loop) callResolvingName(ctx context.Context, request card.Request) tools.Call {
	call := l.agent.CallOverMCP(ctx, request)
	if succeeded(call) || call.Refusal.Code != tools.NotFound {
		return call
	}
	id, ok := l.namedChoice(call.Refusal.Choices)
	if !ok {
		return call
	}
	return l.agent.CallOverMCP(ctx, request.With(call.Refusal.Field, id))
}

// namedChoice returns the id of the one choice that the question itself names.
func (l *loop) namedChoice(choices []tools.Choice) (id string, ok bool) {
	var named []string
	for _, choice := range choices {
		if choice.Partial && hasRef(l.plan.subjects, choice.ID) {
			named = append(named, choice.ID)
		}
	}
	if len(named) != 1 || l.plan.doubtful {
		return "", false
	}
	return named[0], true
}
