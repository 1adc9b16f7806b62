package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"prodsec/bot/card"
	"prodsec/store"
)

type eventCallback struct {
	ExtShared bool `json:"is_ext_shared_channel"`
	Event     struct {
		Type        string `json:"type"`
		Subtype     string `json:"subtype"`
		User        string `json:"user"`
		BotID       string `json:"bot_id"`
		Text        string `json:"text"`
		Channel     string `json:"channel"`
		ChannelType string `json:"channel_type"`
		TS          string `json:"ts"`
		ThreadTS    string `json:"thread_ts"`
	} `json:"event"`
}

// A question is something that a person said to the bot.
type question struct {
	Text  string  `json:"text"`
	Reply address `json:"reply"`
}

const questions = store.Queue[question]("question")

// spokenSubtypes are the messages that a person has just written, unlike edits, joins and the like.
var spokenSubtypes = []string{"", "file_share", "thread_broadcast"}

// onEvent acknowledges a question only once it is on disk. If that fails, Slack sends it again.
func (b *Bot) onEvent(ctx context.Context, callback eventCallback, ack acker) error {
	e := callback.Event
	direct := e.Type == "message" && e.ChannelType == "im"
	fromPerson := e.User != "" && e.User != b.self.UserID && e.BotID == "" && slices.Contains(spokenSubtypes, e.Subtype)
	if fromPerson && (direct || e.Type == "app_mention") {
		q := question{
			Text:  asTyped(e.Text, b.self.UserID),
			Reply: address{Channel: e.Channel, ThreadTS: e.ThreadTS, Asker: e.User, Direct: direct, Private: callback.ExtShared},
		}
		if !direct {
			q.Reply.ThreadTS, q.Reply.NewThread = cmp.Or(e.ThreadTS, e.TS), e.ThreadTS == ""
		}
		// A retry, an edit and a twin event all have new event ids, but the same message.
		if _, err := questions.Put(ctx, b.DB, e.Channel+":"+e.TS, q); err != nil {
			return err
		}
	}
	ack(nil)
	return nil
}

func (b *Bot) answer(ctx context.Context, job store.Job[question]) error {
	q := job.Payload
	ctx, err := b.directory.identify(ctx, q.Reply.Asker, recent)
	if err != nil {
		return orLater(err)
	}
	if err := b.Gate.Admit(ctx, "ask"); err != nil {
		return b.outbox.send(ctx, job.ID, q.Reply.privately(), b.sorry(err)...)
	}
	if asksForHelp(q.Text) {
		return b.outbox.send(ctx, job.ID, q.Reply, card.SlackHelp())
	}
	answer := b.Agent.Ask(ctx, q.Text, nil)
	if ctx.Err() != nil {
		return ctx.Err() // the bot is stopping, and will answer when it is back
	}
	if answer.Restricted() {
		q.Reply = q.Reply.privately()
	}
	return b.outbox.send(ctx, job.ID, q.Reply, b.slashReply(answer, q.Reply.ResponseURL != "")...)
}

func (b *Bot) apologise(ctx context.Context, job store.Job[question]) {
	cards := b.sorry(errors.New("question " + job.ID + " kept failing"))
	if err := b.outbox.send(ctx, job.ID, job.Payload.Reply.privately(), cards...); err != nil {
		b.Log.Error("cannot apologise", "error", err)
	}
}
