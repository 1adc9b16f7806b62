// Package terminal is the command line's door. It prints the same cards as Slack shows, as text.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"prodsec/agent"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Terminal asks the agent questions, and prints the answers.
type Terminal struct {
	Printer
	Agent *agent.Agent
	Gate  *tools.Gate
}

// An UnansweredError is returned for a question that got no answer. The reason has already been printed.
type UnansweredError struct {
	Reason error
}

func (e UnansweredError) Error() string { return e.Reason.Error() }

// Ask answers one question. If the model asks for a write, Ask only reports it as pending.
func (t Terminal) Ask(ctx context.Context, text string) error {
	answer, err := t.ask(ctx, agent.Question{Text: text})
	if err != nil {
		return err
	}
	if len(answer.Pending) > 0 {
		t.progress("Nothing was changed. prodsec chat would ask you to confirm it.\n")
		return nil
	}
	if reason := whyUnanswered(answer); reason != nil {
		return UnansweredError{Reason: reason}
	}
	return nil
}

// whyUnanswered returns nil if the question was answered.
func whyUnanswered(answer agent.Answer) error {
	switch {
	case answer.Failure != nil:
		return answer.Failure
	case answer.Asks != "":
		return errors.New(answer.Asks)
	case len(answer.Unknown) > 0:
		return fmt.Errorf("unknown: %s", strings.Join(answer.Unknown, ", "))
	}
	for _, call := range answer.Calls {
		if call.Refusal != nil {
			return call.Refusal
		}
	}
	return nil
}

// ask prints the progress of one question, and then its answer.
func (t Terminal) ask(ctx context.Context, question agent.Question) (agent.Answer, error) {
	if err := t.Gate.Admit(ctx, "ask"); err != nil {
		return agent.Answer{}, err
	}
	if strings.EqualFold(question.Text, "help") {
		return agent.Answer{}, t.printAnswer(agent.Answer{}, agent.HelpCard(t.Gate))
	}

	live := liveOutput{out: t.Printer}
	question.Thinking = live.modelStarted
	question.Called = live.toolCalled
	answer := t.Agent.Ask(ctx, question)

	cards := agent.Cards(t.Layout, answer, live.printedCalls)
	if err := t.printAnswer(answer, cards...); err != nil {
		return agent.Answer{}, err
	}
	if live.err != nil {
		return agent.Answer{}, live.err
	}
	return answer, nil
}

// printAnswer builds a transcript only if it prints JSON.
func (t Terminal) printAnswer(answer agent.Answer, cards ...card.Card) error {
	if t.JSON {
		return t.Print(NewTranscript(answer, cards...))
	}
	return t.printCards(cards...)
}

// liveOutput names each tool call as it happens. Once the model has started, it also prints the call's card,
// because the answer may take a while.
type liveOutput struct {
	out Printer

	isModelRunning bool
	calls          int
	// printedCalls is the number of calls up to the last one whose card was printed.
	printedCalls int
	// err is the last error from printing a card.
	err error
}

func (l *liveOutput) modelStarted() {
	l.isModelRunning = true
	l.out.progress("Asking the model…\n")
}

func (l *liveOutput) toolCalled(call tools.Call) {
	l.calls++
	l.out.progress(fmt.Sprintf("→ %s %s\n", call.Tool, call.Arguments))
	if !l.isModelRunning || l.out.JSON || call.Refusal != nil {
		return
	}

	l.printedCalls = l.calls
	if err := l.out.PrintCall(call); err != nil {
		l.err = err
	}
}
