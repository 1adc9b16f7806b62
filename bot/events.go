package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"prodsec/bot/card"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

type eventCallback struct {
	ExtShared bool `json:"is_ext_shared_channel"`
	Event     struct {
		Type        string       `json:"type"`
		Subtype     string       `json:"subtype"`
		User        string       `json:"user"`
		BotID       string       `json:"bot_id"`
		Text        string       `json:"text"`
		Files       []sharedFile `json:"files"`
		Channel     string       `json:"channel"`
		ChannelType string       `json:"channel_type"`
		TS          string       `json:"ts"`
		ThreadTS    string       `json:"thread_ts"`
		Edited      struct {
			TS string `json:"ts"`
		} `json:"edited"`
		Tab string `json:"tab"`
	} `json:"event"`
}

// A question is something that a person said to the bot.
type question struct {
	Text  string       `json:"text"`
	Files []sharedFile `json:"files,omitempty"`
	// TS is the timestamp of the message, unless it was a command.
	TS    string  `json:"ts,omitempty"`
	Reply address `json:"reply"`
}

// AskedBy implements [store.Asked].
func (q question) AskedBy() string { return q.Reply.Asker }

const questions = store.Queue[question]("question")

// spokenSubtypes are the messages that a person has just written, unlike edits, joins and the like.
var spokenSubtypes = []string{"", "file_share", "thread_broadcast"}

// onEvent acknowledges a question only once it is on disk. If that fails, Slack sends it again.
func (b *Bot) onEvent(ctx context.Context, callback eventCallback, ack acker) error {
	e := callback.Event
	if e.Type == "app_home_opened" {
		if ack(nil); e.Tab != "home" {
			b.suggestPrompts(ctx, e.Channel)
			return nil
		}
		ctx, err := b.directory.identify(ctx, e.User, afresh)
		if err != nil {
			return err
		}
		return b.publishHome(ctx, worklist)
	}
	direct := e.Type == "message" && e.ChannelType == "im"
	fromPerson := e.User != "" && e.User != b.self.UserID && e.BotID == "" && slices.Contains(spokenSubtypes, e.Subtype)
	if fromPerson && (direct || e.Type == "app_mention") && !isLateEdit(e.TS, e.Edited.TS) {
		q := question{
			Text: asTyped(e.Text, b.self.UserID), Files: e.Files, TS: e.TS,
			Reply: address{Channel: e.Channel, ThreadTS: e.ThreadTS, Asker: e.User, Direct: direct, Private: callback.ExtShared},
		}
		if !direct {
			q.Reply.ThreadTS, q.Reply.NewThread = cmp.Or(e.ThreadTS, e.TS), e.ThreadTS == ""
		}
		// A retry, an edit and a twin event all have new event ids, but the same message.
		if err := b.queueQuestion(ctx, e.Channel+":"+e.TS, q); err != nil {
			return err
		}
	}
	ack(nil)
	return nil
}

// isLateEdit reports whether a message was edited so long after it was sent that its job may have been pruned. It would then be answered again.
func isLateEdit(ts, editedTS string) bool {
	sent, _ := strconv.ParseFloat(ts, 64)
	edited, err := strconv.ParseFloat(editedTS, 64)
	return err == nil && edited-sent > store.Retention.Seconds()
}

// queueQuestion keeps nothing of a message that looks like it holds a secret.
func (b *Bot) queueQuestion(ctx context.Context, id string, q question) error {
	if !holdsSecret(q.Text) {
		_, err := questions.Put(ctx, b.DB, id, q)
		return err
	}
	ctx = tools.WithCaller(ctx, tools.Caller{Person: rules.Person{SlackID: q.Reply.Asker}, Door: "slack"})
	refusal := tools.SecretRefused("")
	if q.Reply.ResponseURL == "" {
		refusal.Message += " Slack still has your message, so delete it."
	}
	return b.outbox.send(ctx, id, q.Reply.privately(), b.sorry(b.Gate.Deny(ctx, "ask", refusal))...)
}

func (b *Bot) answer(ctx context.Context, job store.Job[question]) error {
	reply := job.Payload.Reply
	ctx, err := b.directory.identify(ctx, reply.Asker, recent)
	if err == nil {
		err = b.Gate.Admit(ctx, "ask")
	}
	var (
		cards   []card.Card
		private bool
	)
	if err == nil {
		cards, private, err = b.respond(ctx, job)
	}
	if isRefusal(err) {
		cards, private, err = b.sorry(err), true, nil
	}
	// If the bot is stopping, the answer may be cut short. It gives a whole one when it is back.
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return orLater(err)
	}
	reply.Private = reply.Private || private
	return b.outbox.send(ctx, job.ID, reply, cards...)
}

// respond works out the reply to a member, and whether it is for them alone.
func (b *Bot) respond(ctx context.Context, job store.Job[question]) (cards []card.Card, private bool, err error) {
	q := job.Payload
	if cards, taken, err := b.takeEvidence(ctx, job); taken {
		return cards, true, err
	}
	switch word := rules.Fold(q.Text); {
	case asksForHelp(q.Text):
		return []card.Card{card.SlackHelp()}, false, nil
	case formCommands[word] != "":
		return []card.Card{card.Invitation(formCommands[word])}, false, nil
	case bundleRequest.MatchString(q.Text):
		cards, err := b.sendBundle(ctx, unquoted(bundleRequest.FindStringSubmatch(q.Text)[1]))
		return cards, true, err
	case word == digestOn || word == digestOff:
		e, err := b.digestErrand(ctx, q.Reply.Channel, word == digestOn)
		if err != nil {
			return nil, true, err
		}
		e.Once = job.ID
		call, err := b.write(ctx, e)
		return []card.Card{b.layout.Call(call)}, false, err
	}
	return b.converse(ctx, job)
}

func (b *Bot) abandonQuestion(ctx context.Context, job store.Job[question]) {
	b.apologise(ctx, job.ID, job.Payload.Reply.privately())
}

// abandonPost tells the asker by another way, unless this was a direct message that nobody asked for, or the apology itself.
func (b *Bot) abandonPost(ctx context.Context, job store.Job[post]) {
	if to := job.Payload.To; to.Asker != "" && to.Channel+to.ResponseURL != "" && time.Since(job.Payload.Queued) < maxPostAge {
		b.apologise(ctx, job.ID+":abandoned", address{Asker: to.Asker})
	}
}

func (b *Bot) apologise(ctx context.Context, jobID string, to address) {
	if err := b.outbox.send(ctx, jobID, to, b.sorry(errors.New("job "+jobID+" kept failing"))...); err != nil {
		b.Log.Error("cannot apologise", "error", err)
	}
}
