package terminal

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"prodsec/agent"
	"prodsec/agent/route"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Chat answers each line of in, until the input ends or a line says quit. It shows prompt before each line.
// After a proposal, yes confirms it, and any other line cancels it. After choices, a number picks one.
func (t Terminal) Chat(ctx context.Context, in io.Reader, prompt string) error {
	t.Layout.NumberChoices = true
	c := conversation{Terminal: t, id: "chat:" + rand.Text()}
	lines := readLines(ctx, in)
	for {
		if len(c.pending) > 0 {
			t.progress("Confirm " + c.pending[0].Tool + "? [yes/no] ")
		} else {
			t.progress(prompt)
		}

		line, ok := nextLine(ctx, lines)
		if !ok || strings.EqualFold(line, "quit") || strings.EqualFold(line, "exit") {
			return nil
		}
		if err := c.handleLine(ctx, line); err != nil {
			return err
		}

		if !t.JSON {
			if _, err := fmt.Fprintln(t.Out); err != nil {
				return err
			}
		}
	}
}

// A conversation is the state of one chat.
type conversation struct {
	Terminal
	id string
	// pending are the proposals that wait for a yes or a no, in order.
	pending []store.Proposal
	// choices are those of the last answer.
	choices []route.Choice
}

func (c *conversation) handleLine(ctx context.Context, line string) error {
	if len(c.pending) > 0 {
		switch strings.ToLower(line) {
		case "y", "yes":
			return c.confirm(ctx, c.takeProposal())
		case "n", "no", "":
			return c.decline(ctx, c.takeProposal())
		}
	}
	if line == "" {
		return nil
	}
	if number, err := strconv.Atoi(line); err == nil && len(c.choices) > 0 {
		c.pending = nil
		return c.choose(ctx, number)
	}

	answer, err := c.ask(ctx, agent.Question{Text: line, Conversation: c.id})
	if err != nil {
		return err
	}
	c.pending = answer.Pending
	c.choices = answer.Choices
	return nil
}

// choose makes the call of a choice, by its number. It only reads: a change needs its form.
func (c *conversation) choose(ctx context.Context, number int) error {
	if number < 1 || number > len(c.choices) {
		return c.printNotice(fmt.Sprintf("There is no choice %d.", number))
	}
	choice := c.choices[number-1]
	if choice.Form != "" {
		return c.printNotice("Only Slack can show that form. Here, use the command under the choice.")
	}

	call := c.Agent.Choose(ctx, c.id, choice)
	return c.printAnswer(agent.Answer{Calls: []tools.Call{call}}, call.Card(c.Layout))
}

func (t Terminal) printNotice(text string) error {
	return t.printAnswer(agent.Answer{}, card.Notice(card.Warning, text))
}

// takeProposal removes the first pending proposal, and returns it.
func (c *conversation) takeProposal() store.Proposal {
	first := c.pending[0]
	c.pending = c.pending[1:]
	return first
}

func (t Terminal) confirm(ctx context.Context, proposal store.Proposal) error {
	call, err := t.Gate.Confirm(ctx, proposal.ID)
	if err != nil {
		return err
	}
	return t.printAnswer(agent.Answer{Calls: []tools.Call{call}}, call.Card(t.Layout))
}

// decline ignores a refusal, such as for a proposal that has expired. Nothing is changed either way.
func (t Terminal) decline(ctx context.Context, proposal store.Proposal) error {
	err := t.Gate.Decline(ctx, proposal.ID)
	if _, isRefusal := errors.AsType[*tools.Refusal](err); err != nil && !isRefusal {
		return err
	}
	return t.printAnswer(agent.Answer{}, tools.Declined)
}

// readLines reads in a goroutine, because a read cannot be interrupted. It closes the channel when the input ends.
func readLines(ctx context.Context, in io.Reader) <-chan string {
	const byteOrderMark = "\ufeff"
	lines := make(chan string)
	go func() {
		defer close(lines)
		reader := bufio.NewReader(in)
		for {
			line, err := reader.ReadString('\n')
			select {
			case lines <- strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark)):
			case <-ctx.Done():
				return
			}
			if err != nil { // the last line may have no line break, so it was sent first
				return
			}
		}
	}()
	return lines
}

// nextLine returns false once the input or ctx has ended.
func nextLine(ctx context.Context, lines <-chan string) (string, bool) {
	select {
	case line, ok := <-lines:
		return line, ok
	case <-ctx.Done():
		return "", false
	}
}
