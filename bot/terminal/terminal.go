// Package terminal is the command line's door: the same cards as Slack's, as text.
package terminal

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"prodsec/agent"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Terminal puts results on Out, and progress on Err. It uses colour only where the writer can show it.
type Terminal struct {
	Agent    *agent.Agent
	Gate     *tools.Gate
	Layout   card.Layout
	Out, Err io.Writer
	// JSON prints results as JSON in place of cards.
	JSON bool
}

// Print shows a result: value as JSON, or else the cards.
func (t Terminal) Print(value any, cards ...card.Card) error {
	if t.JSON {
		encoder := json.NewEncoder(t.Out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	_, err := lipgloss.Fprintln(t.Out, pen{styled: true}.cards(cards))
	return err
}

// progress drops errors: a closed standard error must not fail the command.
func (t Terminal) progress(text string) {
	_, _ = lipgloss.Fprint(t.Err, pen{styled: true}.write(faint, text))
}

// An Unanswered is the error for a question whose reply, already printed, says why it has no answer.
type Unanswered struct{ Reason error }

func (u Unanswered) Error() string { return u.Reason.Error() }

// Ask answers one question. A write that the model asks for is only reported as pending.
func (t Terminal) Ask(ctx context.Context, text string) error {
	answer, err := t.ask(ctx, agent.Question{Text: text})
	shown := agent.Shown(answer.Calls)
	switch refused := slices.IndexFunc(shown, func(call tools.Call) bool { return call.Refusal != nil }); {
	case err != nil:
		return err
	case len(answer.Pending) > 0:
		t.progress("Nothing was changed. prodsec chat would ask you to confirm it.\n")
	case answer.Trouble != nil:
		return Unanswered{answer.Trouble}
	case answer.Doubt != nil:
		return Unanswered{errors.New(answer.Doubt.Question)}
	case refused >= 0 && answer.Prose == "":
		return Unanswered{shown[refused].Refusal}
	}
	return nil
}

// ask shows each tool call as it happens and, while the model is at work, its card too.
func (t Terminal) ask(ctx context.Context, q agent.Question) (agent.Answer, error) {
	if err := t.Gate.Admit(ctx, "ask"); err != nil {
		return agent.Answer{}, err
	}
	if strings.EqualFold(q.Text, "help") {
		return agent.Answer{}, t.Print(NewTranscript(agent.Answer{}, agent.HelpCard(t.Gate)), agent.HelpCard(t.Gate))
	}
	var (
		thinking    bool
		calls, sent int
		failure     error
	)
	q.Thinking = func() {
		thinking = true
		t.progress("Asking the model…\n")
	}
	q.Called = func(call tools.Call) {
		t.progress(fmt.Sprintf("→ %s %s\n", call.Tool, call.Arguments))
		if calls++; thinking && !t.JSON && call.Refusal == nil {
			failure, sent = errors.Join(failure, t.Print(nil, call.Card(t.Layout))), calls
		}
	}
	answer := t.Agent.Ask(ctx, q)
	cards := agent.Cards(t.Layout, answer, sent)
	return answer, errors.Join(failure, t.Print(NewTranscript(answer, cards...), cards...))
}

// Chat answers each line of in, until it ends or a line says quit. prompt is shown before each.
// After a proposal, yes confirms it, and any other line cancels it.
func (t Terminal) Chat(ctx context.Context, in io.Reader, prompt string) error {
	lines, conversation := readLines(ctx, in), "chat:"+rand.Text()
	var pending []store.Proposal
	for {
		if len(pending) > 0 {
			t.progress("Confirm " + pending[0].Tool + "? [yes/no] ")
		} else {
			t.progress(prompt)
		}
		var (
			line string
			more bool
			err  error
		)
		select {
		case line, more = <-lines:
		case <-ctx.Done():
		}
		switch word := strings.ToLower(line); {
		case !more || word == "quit" || word == "exit":
			return nil
		case len(pending) > 0 && slices.Contains([]string{"y", "yes", "n", "no", ""}, word):
			err, pending = t.decide(ctx, pending[0], strings.HasPrefix(word, "y")), pending[1:]
		case line != "":
			var answer agent.Answer
			answer, err = t.ask(ctx, agent.Question{Text: line, Conversation: conversation})
			pending = answer.Pending
		}
		if err == nil && !t.JSON {
			_, err = fmt.Fprintln(t.Out)
		}
		if err != nil {
			return err
		}
	}
}

func (t Terminal) decide(ctx context.Context, p store.Proposal, confirmed bool) error {
	if !confirmed {
		if err := t.Gate.Decline(ctx, p.ID); err != nil && !errors.As(err, new(*tools.Refusal)) {
			return err
		}
		return t.Print(NewTranscript(agent.Answer{}, tools.Declined), tools.Declined)
	}
	call, err := t.Gate.Confirm(ctx, p.ID)
	if err != nil {
		return err
	}
	outcome := call.Card(t.Layout)
	return t.Print(NewTranscript(agent.Answer{Calls: []tools.Call{call}}, outcome), outcome)
}

// readLines reads in the background, since a read cannot be interrupted.
func readLines(ctx context.Context, in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		reader := bufio.NewReader(in)
		for err := error(nil); err == nil; {
			var line string
			line, err = reader.ReadString('\n')
			select {
			case lines <- strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")):
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}
