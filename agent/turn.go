package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

const nothingChanged = "Nothing has been changed."

// A turn is the work on one question.
type turn struct {
	Question
	agent    *Agent
	asker    tools.Caller
	catalog  *catalog
	sentence sentence
	// earlier are the last turns of the conversation, and memory is what will be stored of this one.
	earlier []store.Turn
	memory  store.Turn
	answer  Answer
}

// run answers the question. It returns false if that needs the model and mayWait is false.
func (t *turn) run(ctx context.Context, mayWait bool) (answered bool, err error) {
	t.catalog, err = t.agent.discover(ctx)
	if err != nil {
		return false, fmt.Errorf("list the tools: %w", err)
	}
	if err := t.loadEarlier(ctx); err != nil {
		return false, fmt.Errorf("load the conversation: %w", err)
	}

	task, err := t.findDocuments(ctx)
	if err != nil {
		return false, err
	}
	if len(task.names) > 0 {
		if task.needsModel() && t.agent.model != nil && !mayWait {
			return false, nil
		}
		if done := t.runDocumentTask(ctx, task); done {
			return true, nil
		}
	}

	p, err := t.planText(ctx, t.Text)
	if err != nil {
		return false, err
	}
	if task.rest.intent == writing {
		p = task.rest
	}
	return t.follow(ctx, p, mayWait), nil
}

// follow answers by the plan alone if it can, then by a search, and then with the model.
func (t *turn) follow(ctx context.Context, p plan, mayWait bool) (answered bool) {
	if p.whole {
		t.runPlan(ctx, p, false)
		return true
	}
	if p.intent == approving {
		t.declineApproval(p)
		return true
	}
	if found := t.search(ctx, p); found {
		return true
	}
	if t.agent.model == nil {
		t.fallBack(ctx, p, failuref(ModelOff, "The model is turned off, so I can answer only plain questions."))
		return true
	}
	if !mayWait {
		return false
	}
	t.askModel(ctx, p)
	return true
}

// askModel makes the calls that the planner is fairly sure of, and lets the model go on from there.
func (t *turn) askModel(ctx context.Context, p plan) {
	if t.Thinking != nil {
		t.Thinking()
	}
	t.prefetch(ctx, p)
	prefetched := len(t.answer.Calls)

	failure := t.converse(ctx, p)
	noNewCall := len(t.answer.Calls) == prefetched
	noProposal := len(t.answer.Pending) == 0
	switch {
	case failure != nil && (noNewCall || !t.hasResult()):
		t.fallBack(ctx, p, failure)
	case failure != nil:
		t.answer.Failure = failure
	case p.speaksOfChange() && noProposal:
		t.note(nothingChanged)
	case p.sound && noNewCall && noProposal && t.answer.Prose == "":
		t.runPlan(ctx, p, true) // the planner's guess is the whole answer, so say what it was
	}
}

// callRead calls the gate for the asker, who can then only read.
func (t *turn) callRead(ctx context.Context, request card.Request) tools.Call {
	return t.agent.gate.Call(tools.WithCaller(ctx, t.asker.Within(tools.Read)), request)
}

// addCall makes a call part of the answer.
func (t *turn) addCall(call tools.Call) {
	t.answer.Calls = append(t.answer.Calls, call)
	if t.Called != nil {
		t.Called(call)
	}
}

func (t *turn) hasResult() bool { return slices.ContainsFunc(t.answer.Calls, succeeded) }

func (t *turn) hasCalled(r card.Request) bool {
	return slices.ContainsFunc(t.answer.Calls, func(made tools.Call) bool { return made.Equal(r) })
}

// mentions reports whether the question has these words, in any letter case.
func (t *turn) mentions(words string) bool {
	return strings.Contains(strings.ToLower(t.Text), strings.ToLower(words))
}

// note adds sentences to the answer's note.
func (t *turn) note(sentences ...string) {
	t.answer.Note = strings.TrimSpace(t.answer.Note + " " + strings.Join(sentences, " "))
}

// spec returns a tool's declaration, or the zero value if there is no such tool.
func (t *turn) spec(tool string) tools.Definition {
	spec, _ := t.agent.gate.Lookup(tool)
	return spec
}

// topic says what a tool tells, for use in a sentence.
func (t *turn) topic(tool string) string { return cmp.Or(t.spec(tool).Cues.Topic, tool) }

// toolFor names the tool that declares a purpose, or returns "".
func (t *turn) toolFor(purpose tools.Purpose) string { return t.agent.gate.ToolFor(purpose) }

// hasPurpose reports whether the named tool declares the purpose.
func (t *turn) hasPurpose(tool string, purpose tools.Purpose) bool {
	return t.spec(tool).Cues.Purpose == purpose
}
