package agent

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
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

// runCalls answers each of a reply's calls, and reports whether the exchange is over.
// It keeps their order, because most models pair a result with its call by order alone.
func (l *loop) runCalls(ctx context.Context, reply api.Message) (done bool) {
	reply.Content = "" // some templates drop the calls of a message that also has words
	l.messages = append(l.messages, reply)

	drafts, fault := l.draftCalls(reply.ToolCalls)
	if fault != "" {
		return l.rejectCalls(reply.ToolCalls, fault)
	}

	// The model wrote all of these calls before it saw any of their results.
	seen := slices.Clone(l.made)
	allRepeats := true
	for i, asked := range reply.ToolCalls {
		result := l.runCall(ctx, drafts[i], seen)
		l.addResult(asked, result)
		allRepeats = allRepeats && result == alreadyCalled
	}

	l.emptyRounds++
	if slices.ContainsFunc(l.made[len(seen):], succeeded) {
		l.emptyRounds = 0
	}
	l.mustAnswer = allRepeats
	return l.finishRound(allRepeats)
}

// rejectCalls makes none of a reply's calls. It tells the model why, once, and reports whether the exchange is over.
func (l *loop) rejectCalls(calls []api.ToolCall, fault string) (done bool) {
	for _, asked := range calls {
		l.addResult(asked, "Error: nothing was called, because "+fault+".")
	}
	done = l.retriedCall
	l.retriedCall = true
	return done
}

// draftCalls repairs a reply's calls, and holds them to the question. fault says why they must not be made.
// A call that the asker may not make is not checked. It is sent, so that the gate refuses it and keeps a record.
func (l *loop) draftCalls(calls []api.ToolCall) (drafts []draft, fault string) {
	reads := l.reads()
	for _, asked := range calls {
		name, given := asked.Function.Name, arguments(asked.Function.Arguments.ToMap())
		tool, isOffered := findEntry(l.offered, name)
		if spec := l.spec(name); !isOffered && (spec.Name == "" || l.proposer().MayUse(spec)) {
			return nil, card.Clip(name, 60) + " is not one of your tools for this question"
		}
		if !isOffered {
			request := card.NewRequest(name, given)
			drafts = append(drafts, draft{full: request, trimmed: request})
			continue
		}

		given = repairArguments(tool.full, given)
		if fault := l.checkCall(tool, given); fault != "" {
			return nil, fault
		}
		d := l.newDraft(tool, given)
		drafts = append(drafts, d)
		if !tool.Writes() && !l.hasMade(d) {
			reads = append(reads, d.full)
		}
	}
	fault, _ = l.checkReads(reads)
	return drafts, fault
}

// checkCall tidies the arguments of one of our own tools, and checks that the model has made none of them up.
func (l *loop) checkCall(tool entry, given arguments) (fault string) {
	if tool.Server != "" {
		return ""
	}
	l.resolveNames(tool, given)
	if fault := l.checkProduct(given.product()); fault != "" {
		return fault
	}
	if tool.Writes() {
		return l.checkWrite(tool.Name, given)
	}
	maps.DeleteFunc(given, func(name string, value any) bool {
		return slices.Contains(unneeded, name) || isEmpty(value)
	})
	return l.checkTexts(tool, given)
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == ""
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	default:
		return false
	}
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

// runCall makes or proposes one call, and returns what the model is told.
// seen are the calls whose results the model had read when it wrote this one.
func (l *loop) runCall(ctx context.Context, d draft, seen []tools.Call) string {
	l.toolCalls++
	if l.toolCalls > l.agent.Limits.Calls || len(l.answer.Pending) >= maxProposals {
		return "Error: no more calls are allowed. Answer with what you have."
	}
	if l.hasMade(d) {
		return alreadyCalled
	}

	call := l.sendDraft(tools.WithCaller(ctx, l.callerFor(d.full.Tool, seen)), d)
	if call.Proposal != nil {
		l.answer.Pending = append(l.answer.Pending, *call.Proposal)
		return "Proposed. The person will be asked to confirm it."
	}
	if l.findsNothing(call) {
		refusal := tools.Refuse(tools.NotFound, "Nothing matches closely.")
		call = tools.Call{Request: call.Request, Refusal: refusal, Audience: tools.Members}
	}
	l.made = append(l.made, call)
	l.keep(call)
	return OutcomeText(call)
}

// findsNothing reports whether a search, or a look-up of a product by its name, has no good match.
// That says more about the model's words than about the question, so it is no answer.
func (l *loop) findsNothing(call tools.Call) bool {
	switch result := call.Value.(type) {
	case tools.SearchResult:
		return !result.IsClose()
	case readiness.ListResult:
		return l.isLookUp(call) && len(result.Listed()) == 0
	default:
		return false
	}
}

func (l *loop) isLookUp(call tools.Call) bool {
	return l.hasPurpose(call.Tool, tools.ListsProducts) && call.Strings()["query"] != ""
}

func (l *loop) hasMade(d draft) bool {
	isDraft := func(r card.Request) bool { return r.Equal(d.trimmed) || r.Equal(d.full) }
	isCall := func(call tools.Call) bool { return isDraft(call.Request) }
	isProposal := func(p store.Proposal) bool { return isDraft(card.Request{Tool: p.Tool, Arguments: p.Arguments}) }
	return slices.ContainsFunc(l.made, isCall) || slices.ContainsFunc(l.answer.Pending, isProposal)
}

// callerFor returns the asker, as the caller of one of the model's calls. A write is only ever proposed.
// Once the model has read private data from one server, a call to an attached server is only proposed too.
func (l *loop) callerFor(tool string, seen []tools.Call) tools.Caller {
	caller := l.proposer()
	for _, made := range seen {
		if made.Private() && l.spec(made.Tool).Server != l.spec(tool).Server {
			caller.Caution = tools.ProposeOutside
		}
	}
	return caller
}
