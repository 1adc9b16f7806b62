// Package terminal is the command line's door: the same cards as Slack's, as text.
package terminal

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"charm.land/lipgloss/v2"

	"prodsec/agent"
	"prodsec/bot/card"
	"prodsec/tools"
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

// Ask answers one question, and shows each tool call as it happens.
func (t Terminal) Ask(ctx context.Context, question string) error {
	if err := t.Gate.Admit(ctx, "ask"); err != nil {
		return err
	}
	if strings.EqualFold(question, "help") {
		return t.Print(NewTranscript(agent.Answer{}, card.Help()), card.Help())
	}
	answer := t.Agent.Ask(ctx, question, func(call agent.Call) {
		t.progress(fmt.Sprintf("→ %s %s\n", call.Tool, call.Arguments))
	})
	cards := t.Layout.Answer(answer)
	if err := t.Print(NewTranscript(answer, cards...), cards...); err != nil {
		return err
	}
	if answer.Trouble != nil {
		return Unanswered{answer.Trouble}
	}
	if n := len(answer.Calls); n > 0 && answer.Calls[n-1].Refusal != nil {
		return Unanswered{answer.Calls[n-1].Refusal}
	}
	return nil
}

// Chat answers each line of in, until it ends or a line says quit. prompt is shown before each.
func (t Terminal) Chat(ctx context.Context, in io.Reader, prompt string) error {
	lines := readLines(ctx, in)
	for {
		t.progress(prompt)
		var (
			line string
			more bool
		)
		select {
		case line, more = <-lines:
		case <-ctx.Done():
		}
		if !more || strings.EqualFold(line, "quit") || strings.EqualFold(line, "exit") {
			return nil
		}
		if line == "" {
			continue
		}
		if err := t.Ask(ctx, line); err != nil && !errors.As(err, new(Unanswered)) {
			return err
		}
		if !t.JSON {
			if _, err := fmt.Fprintln(t.Out); err != nil {
				return err
			}
		}
	}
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
