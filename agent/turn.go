package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"prodsec/agent/route"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

const (
	nothingChanged = "Nothing has been changed."
	whatICanDo     = "I can help with products, their evidence and testing, security controls and the team's guides."
)

// A turn is the work on one question.
type turn struct {
	Question
	agent *Agent
	asker tools.Caller
	// mayWait is false if the answer must not wait for the model.
	mayWait bool
	// earlier are the last turns of the conversation.
	earlier []store.Turn
	plan    route.Plan
	// isTranslated is set if the plan is that of the model's translation.
	isTranslated bool
	// guesses are the model's reads that are offered and not shown.
	guesses []route.Choice
	answer  Answer
}

// run answers the question. It returns false if that needs the model and the answer may not wait.
func (t *turn) run(ctx context.Context) (answered bool, err error) {
	if command, ok := parseDocumentCommand(t.Text); ok {
		return t.runDocumentCommand(ctx, command), nil
	}

	if err := t.loadEarlier(ctx); err != nil {
		return false, fmt.Errorf("load the conversation: %w", err)
	}
	t.plan, err = t.route(ctx, t.Text, t.earlier)
	if err != nil {
		return false, err
	}
	documents, err := t.fetchDocuments(ctx)
	if err != nil {
		return false, err
	}
	if len(documents) > 0 {
		return t.answerFromDocuments(ctx, documents)
	}
	return t.follow(ctx)
}

// route plans a text. The plan of a long one is no answer. It has the values and the closest tools of the text's two
// ends, where the question usually is.
func (t *turn) route(ctx context.Context, text string, earlier []store.Turn) (route.Plan, error) {
	isLong := len(text) > maxRouted
	if isLong {
		const end = 500
		text = strings.ToValidUTF8(text[:end]+"\n"+text[len(text)-end:], "")
	}
	call := t.agent.gate.Call(ctx, card.NewRequest(t.toolFor(tools.ListsNames), question.Query{Text: text}))
	names, err := tools.Value[question.Names](call)
	if err != nil {
		return route.Plan{}, fmt.Errorf("list the names: %w", err)
	}

	names.Mentioned = t.Mentioned
	p := t.agent.router.Route(text, names, earlier)
	if isLong {
		return route.Plan{Outcome: route.Unsure, Question: p.Question, Tools: p.Tools}, nil
	}
	return p, nil
}

// follow answers by the plan alone if it can, and otherwise with the model.
func (t *turn) follow(ctx context.Context) (answered bool, err error) {
	if t.agent.model == nil || !t.pointsOutside() {
		if done := t.answerByPlan(ctx); done {
			return true, nil
		}
	}
	if t.agent.model == nil {
		t.offerChoices(failuref(ModelOff, "The model is turned off, so I can answer only plain questions."))
		return true, nil
	}
	if !t.startThinking() {
		return false, nil
	}

	if t.plan.Outcome == route.Answered {
		t.makeCalls(ctx, t.plan.Calls)
	}
	failure, err := t.converse(ctx)
	if err != nil {
		return false, err
	}
	if t.isTranslated && !t.hasAnswer() {
		if done := t.answerByPlan(ctx); done {
			return true, nil
		}
	}
	isSettled := len(t.answer.Pending) > 0 || slices.ContainsFunc(t.answer.Calls, refused)
	switch {
	case t.plan.Outcome == route.Answered && failure != nil:
		t.note(failure.Message) // the router's answer stands
	case len(t.guesses) > 0 && !isSettled && t.plan.Outcome != route.Change:
		t.offerGuesses()
	case isSettled, t.hasAnswer() && t.plan.Outcome != route.Change:
		t.answer.Failure = failure
	default:
		t.offerChoices(failure)
	}
	return true, nil
}

// answerByPlan gives the answers that a model could not improve. It reports whether it has given one.
func (t *turn) answerByPlan(ctx context.Context) bool {
	switch p := t.plan; p.Outcome {
	case route.Answered:
		t.makeCalls(ctx, p.Calls)
		return true
	case route.Asked:
		t.offerChoices(nil)
		return true
	case route.Search:
		return t.search(ctx)
	case route.Change:
		return t.refuseChange(ctx)
	default:
		return false
	}
}

// makeCalls makes some of the plan's calls. One that the asker may not make is sent too, so that the gate refuses it.
func (t *turn) makeCalls(ctx context.Context, requests []card.Request) {
	for _, request := range requests {
		t.addCall(t.callRead(ctx, request))
	}
	t.note(t.plan.Notes...)
}

// search makes the plan's searches, and keeps those that find a close match. It reports whether one did.
func (t *turn) search(ctx context.Context) bool {
	for _, request := range t.plan.Calls {
		if !t.mayUse(request.Tool) {
			continue
		}
		call := t.callRead(ctx, request)
		if result, ok := call.Value.(tools.SearchResult); ok && result.IsClose() {
			t.addCall(call)
		}
	}
	return t.hasAnswer()
}

// refuseChange has the gate refuse a change that the asker may not make. It reports whether this is one.
func (t *turn) refuseChange(ctx context.Context) bool {
	tool := t.plan.Memory.Tool
	if t.mayOffer(tool) {
		return false
	}
	proposer := tools.WithCaller(ctx, t.proposer())
	t.addCall(t.agent.gate.Call(proposer, card.NewRequest(tool, struct{}{})))
	t.answer.Choices = t.usableChoices()
	return true
}

// startThinking tells the door that the model is about to work. It returns false if the answer may not wait.
func (t *turn) startThinking() bool {
	if t.mayWait && t.Thinking != nil {
		t.Thinking()
	}
	return t.mayWait
}

// callRead calls the gate for the asker, who can then only read.
func (t *turn) callRead(ctx context.Context, request card.Request) tools.Call {
	return t.agent.gate.Call(tools.Narrow(ctx, tools.Read), request)
}

// proposer returns the asker, as a caller whose writes are only proposed.
func (t *turn) proposer() tools.Caller {
	caller := t.asker.Within(tools.Read | tools.Write)
	caller.Caution = tools.ProposeWrites
	return caller
}

// addCall makes a call part of the answer.
func (t *turn) addCall(call tools.Call) {
	if t.privateListBehind(call) != nil {
		call.Audience = tools.Asker
	}
	t.answer.Calls = append(t.answer.Calls, call)
	if t.Called != nil {
		t.Called(call)
	}
}

func (t *turn) hasAnswer() bool { return len(t.answer.Calls) > 0 || len(t.answer.Pending) > 0 }

// note adds sentences to the answer's note.
func (t *turn) note(sentences ...string) {
	t.answer.Note = strings.TrimSpace(t.answer.Note + " " + strings.Join(sentences, " "))
}

// spec returns a tool's declaration, or the zero value if there is no such tool.
func (t *turn) spec(tool string) tools.Definition {
	spec, _ := t.agent.gate.Lookup(tool)
	return spec
}

func (t *turn) mayUse(tool string) bool { return t.asker.MayUse(t.spec(tool)) }

// mayOffer is [turn.mayUse] for a choice. An approval is offered only as its form, which the asker submits themselves.
// So it needs a door that takes changes, and not one that reaches approvals.
func (t *turn) mayOffer(tool string) bool {
	asker := t.asker
	if asker.Reach&tools.Write != 0 {
		asker.Reach |= tools.Approve
	}
	return asker.MayUse(t.spec(tool))
}

// toolFor names the tool that declares a purpose, or returns "".
func (t *turn) toolFor(purpose tools.Purpose) string { return t.agent.gate.ToolFor(purpose) }

// hasPurpose reports whether the named tool declares the purpose.
func (t *turn) hasPurpose(tool string, purpose tools.Purpose) bool {
	return t.spec(tool).Purpose == purpose
}
