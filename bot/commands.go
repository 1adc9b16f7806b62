package bot

import (
	"context"
	"errors"
	"time"

	"prodsec/agent"
	"prodsec/bot/blockkit"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A command is a slash command, as Slack sends it.
type command struct {
	Name        string `json:"command"`
	Text        string `json:"text"`
	User        string `json:"user_id"`
	Channel     string `json:"channel_id"`
	ChannelName string `json:"channel_name"`
	ResponseURL string `json:"response_url"`
	TriggerID   string `json:"trigger_id"`
}

// id is the same in every delivery of one command.
func (c command) id() string { return fingerprint(c.TriggerID, c.ResponseURL, c.User, c.Name, c.Text) }

func (c command) replyID() string { return c.id() + ":first" }

func (c command) address() address {
	return address{ResponseURL: c.ResponseURL, Channel: c.Channel, Asker: c.User, Private: true}
}

func (c command) isInChannel() bool { return c.ChannelName != "directmessage" }

func (b *Bot) onCommand(ctx context.Context, c command, ack ackFunc) error {
	if isNew := b.handled.add(c.id()); !isNew {
		ack(nil)
		return nil
	}
	if form, ok := b.Gate.FindFormCommand(c.Text); ok && c.Name == "/prodsec" {
		ack(nil)
		return b.openForm(ctx, c.id(), c.TriggerID, surface{To: c.address()}, card.Intent{Form: form.Name})
	}
	return b.answerCommand(ctx, c, ack)
}

// answerCommand puts the reply in the acknowledgement if it is quick and small enough, and otherwise in the outbox.
func (b *Bot) answerCommand(ctx context.Context, c command, ack ackFunc) error {
	saved := make(chan error, 1)
	deadline := time.AfterFunc(ackBudget, func() { b.saveAndAck(ctx, c, ack, saved) })
	cards := b.runCommand(ctx, c)
	messages := blockkit.Messages(cards...)
	inTime := deadline.Stop()

	to := c.address()
	// Slack does not say whether it could show an acknowledgement, so charts go where a refusal is seen.
	if inTime && len(messages) == 1 && messages[0].WithoutCharts == nil {
		if sent := ack(to.webhook(messages[0])); sent {
			return nil
		}
	}
	if inTime {
		defer ack(nil) // after the reply is stored
	}
	if len(messages) == 0 {
		return nil
	}

	sendErr := b.outbox.send(ctx, c.replyID(), to, cards...)
	if sendErr == nil {
		return nil
	}
	if !inTime {
		if saveErr := <-saved; saveErr == nil {
			return sendErr // the saved command's job will answer
		}
	}
	// The database has neither the reply nor a job, so only the response URL is left.
	if err := b.raw.respond(ctx, c.ResponseURL, to.webhook(blockkit.Single(cards...))); err != nil {
		return errors.Join(sendErr, err)
	}
	return sendErr
}

// runCommand returns the reply. It returns no cards if a job will reply and there is nothing to say until then.
func (b *Bot) runCommand(ctx context.Context, c command) []card.Card {
	release, err := b.commandLimiter.Take(ctx, c.User)
	if err != nil {
		const busy = "I am still working on your earlier commands. Please try again in a moment."
		return []card.Card{card.Notice(card.Warning, busy)}
	}
	defer release()

	ctx, err = b.admit(ctx, c.User, c.Name)
	if err != nil {
		return []card.Card{b.errorCard(err)}
	}

	text := asTyped(c.Text, b.self.UserID)
	if request, ok := b.findToolCommand(c.Name, unquoted(text)); ok {
		call := b.Gate.Call(ctx, request)
		cards := tools.Cards(b.layout, call)
		if c.isInChannel() {
			addShareButton(cards, []tools.Call{call})
		}
		return cards
	}
	if asksForHelp(text) {
		return []card.Card{b.helpCard()}
	}
	if needsJob(text) || len(mentionsIn(c.Text, b.self.UserID)) > 0 {
		return b.queueCommand(ctx, c, text)
	}
	return b.askWithoutModel(ctx, c, text)
}

// findToolCommand returns the request for a command that a tool has declared, unless its argument asks for help.
func (b *Bot) findToolCommand(name, argument string) (card.Request, bool) {
	if argument != "" && asksForHelp(argument) {
		return card.Request{}, false
	}
	return b.Gate.FindCommand(name, argument)
}

// needsJob reports whether a command's text must be handled like a message, without asking the agent first.
func needsJob(text string) bool {
	_, isDigestSwitch := parseDigestSwitch(text)
	_, isBundleRequest := parseBundleRequest(text)
	_, isReportSwitch := parseReportSwitch(text)
	return isDigestSwitch || isReportSwitch || isBundleRequest || holdsSecret(text) || linkPattern.MatchString(text)
}

// askWithoutModel answers without the model if it can, and otherwise leaves the command to a job.
func (b *Bot) askWithoutModel(ctx context.Context, c command, text string) []card.Card {
	q := agent.Question{Text: text, Conversation: c.address().conversation(), ID: c.id()}
	answer, answered := b.Agent.AskWithoutModel(ctx, q)
	if !answered {
		working := card.Notice(card.Waiting, "Working on it. The answer will appear here, for you alone.")
		return b.queueCommand(ctx, c, text, working)
	}

	cards := agent.Cards(b.layout, answer, 0)
	if c.isInChannel() {
		addShareButton(cards, answer.Calls)
	}
	return cards
}

// queueCommand stores the command as a question, and returns what to show until its job replies.
func (b *Bot) queueCommand(ctx context.Context, c command, text string, meanwhile ...card.Card) []card.Card {
	q := question{Text: text, Links: linksIn(c.Text), Mentions: mentionsIn(c.Text, b.self.UserID), Reply: c.address()}
	if err := b.queueQuestion(ctx, c.id(), q); err != nil {
		return []card.Card{b.errorCard(err)}
	}
	return meanwhile
}
