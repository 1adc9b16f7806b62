package bot

import (
	"context"
	"errors"
	"strings"
	"time"

	"prodsec/agent"
	"prodsec/bot/blockkit"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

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

// The subcommands that are no question for a tool. Each also works in a mention.
const digestOn, digestOff = "digest on", "digest off"

// onCommand replies in the acknowledgement if the reply is quick and small
// enough, and otherwise through the outbox.
func (b *Bot) onCommand(ctx context.Context, c command, ack acker) error {
	if b.answered.swap(c.id(), true) {
		ack(nil)
		return nil
	}
	to := c.address()
	if form, ok := b.Gate.FindFormCommand(c.Text); ok && c.Name == "/prodsec" {
		ack(nil)
		return b.openForm(ctx, c.id(), c.TriggerID, surface{To: to}, card.Intent{Form: form.Name})
	}
	secured := make(chan error, 1)
	late := time.AfterFunc(ackBudget, func() {
		defer ack(nil)
		stored := make(chan struct{})
		go func() {
			defer close(stored)
			secured <- b.secure(ctx, c)
		}()
		select {
		case <-stored:
		case <-time.After(ackBudget / 4): // the database is what is slow
		}
	})
	cards := b.runCommand(ctx, c)
	parts, inTime := blockkit.Messages(cards...), late.Stop()
	if inTime {
		if len(parts) == 1 && ack(to.webhook(parts[0])) {
			return nil
		}
		defer ack(nil)
	}
	if len(parts) == 0 {
		return nil
	}
	err := b.outbox.send(ctx, c.replyID(), to, cards...)
	if err != nil && (inTime || <-secured != nil) { // with no database and no job, this is the only way left to say anything
		return errors.Join(err, b.outbox.raw.respond(ctx, c.ResponseURL, to.webhook(blockkit.Single(cards...))))
	}
	return err
}

func (b *Bot) runCommand(ctx context.Context, c command) []card.Card {
	release, err := b.commands.Take(ctx, c.User)
	if err != nil {
		return []card.Card{card.Notice(card.Warning, "I am still working on your earlier commands. Please try again in a moment.")}
	}
	defer release()
	ctx, err = b.directory.identify(ctx, c.User, recent)
	if err == nil {
		err = b.Gate.Admit(ctx, c.Name)
	}
	if err != nil {
		return b.sorry(err)
	}
	text := asTyped(c.Text, b.self.UserID)
	shareable := c.ChannelName != "directmessage"
	switch request, isCall := b.Gate.FindCommand(c.Name, unquoted(text)); {
	case isCall && (unquoted(text) == "" || !asksForHelp(unquoted(text))):
		call := b.Gate.Call(ctx, request)
		return withShare(shareable, tools.Cards(b.layout, call), call)
	case asksForHelp(text):
		return []card.Card{b.helpCard()}
	case rules.Fold(text) == digestOn || rules.Fold(text) == digestOff || bundleRequest.MatchString(text) || holdsSecret(text) || link.MatchString(text):
		return b.later(ctx, c, text)
	}
	answer, answered := b.Agent.AskPlainly(ctx, agent.Question{Text: text, Conversation: c.address().conversation(), ID: c.id()})
	if !answered {
		return b.later(ctx, c, text, card.Notice(card.Waiting, "Working on it. The answer will appear here, for you alone."))
	}
	return withShare(shareable, agent.Cards(b.layout, answer, 0), agent.Shown(answer.Calls)...)
}

func asksForHelp(text string) bool {
	text = strings.ToLower(strings.TrimRight(text, "?!."))
	return text == "" || text == "help" || text == "hi" || text == "hello" || text == "what can you do"
}

func withShare(shareable bool, cards []card.Card, calls ...tools.Call) []card.Card {
	if !shareable {
		return cards
	}
	return addShareButton(cards, calls)
}

// later leaves the command to a job, and returns what to say meanwhile.
func (b *Bot) later(ctx context.Context, c command, text string, meanwhile ...card.Card) []card.Card {
	if err := b.queueQuestion(ctx, c.id(), question{Text: text, Links: linksIn(c.Text), Reply: c.address()}); err != nil {
		return b.sorry(err)
	}
	return meanwhile
}

// sorry words an error. Only a refusal's own text is shown.
func (b *Bot) sorry(err error) []card.Card {
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
		return []card.Card{tools.Call{Refusal: refusal}.Card(b.layout)}
	}
	b.Log.Error("cannot answer", "error", err)
	return []card.Card{card.Notice(card.Warning, "Something went wrong on our side. Please try again; the cause is in prodsec's log.")}
}
