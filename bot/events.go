package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"prodsec/rules"
	"prodsec/rules/secret"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

type eventCallback struct {
	ExtShared bool `json:"is_ext_shared_channel"`
	// Event is decoded by its type, since a field such as user is an id in one and an object in another.
	Event json.RawMessage `json:"event"`
}

// A messageEvent is a mention or a direct message.
type messageEvent struct {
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
}

type homeEvent struct {
	User    string `json:"user"`
	Channel string `json:"channel"`
	Tab     string `json:"tab"`
}

// A question is something that a person said to the bot.
type question struct {
	Text  string       `json:"text"`
	Files []sharedFile `json:"files,omitempty"`
	// Links are the addresses in Text, as Slack marked them. They tell where each ends.
	Links []string `json:"links,omitempty"`
	// TS is the timestamp of the message, unless it was a command.
	TS    string  `json:"ts,omitempty"`
	Reply address `json:"reply"`
}

// AskedBy implements [store.Asked].
func (q question) AskedBy() string { return q.Reply.Asker }

const questions = store.Queue[question]("question")

// spokenSubtypes are the messages that a person has just written, unlike edits, joins and the like.
var spokenSubtypes = []string{"", "file_share", "thread_broadcast"}

// onEvent acknowledges an event only once what comes of it is on disk. If that fails, Slack sends it again.
func (b *Bot) onEvent(ctx context.Context, callback eventCallback, ack acker) error {
	var event struct {
		Type string `json:"type"`
	}
	_ = json.Unmarshal(callback.Event, &event) // with no type, it is passed over
	switch event.Type {
	case "app_home_opened":
		return dispatch(ctx, callback.Event, ack, b.onHomeOpened)
	case "app_mention", "message":
		return dispatch(ctx, callback.Event, ack, thenAck(func(ctx context.Context, e messageEvent) error {
			return b.onMessage(ctx, e, callback.ExtShared)
		}))
	case "member_joined_channel":
		return dispatch(ctx, callback.Event, ack, thenAck(b.onChannelJoined))
	case "subteam_members_changed", "subteam_updated":
		return dispatch(ctx, callback.Event, ack, thenAck(b.onGroupChanged))
	case "team_join", "user_change":
		return dispatch(ctx, callback.Event, ack, thenAck(b.onUserChanged))
	default:
		ack(nil)
		return nil
	}
}

// thenAck acknowledges an event once handle has succeeded.
func thenAck[T any](handle func(context.Context, T) error) func(context.Context, T, acker) error {
	return func(ctx context.Context, event T, ack acker) error {
		if err := handle(ctx, event); err != nil {
			return err
		}
		ack(nil)
		return nil
	}
}

func (b *Bot) onHomeOpened(ctx context.Context, e homeEvent, ack acker) error {
	ack(nil)
	if e.Tab != "home" {
		b.suggestPrompts(ctx, e.Channel)
		return nil
	}
	ctx, err := b.directory.identify(ctx, e.User, afresh)
	if err != nil {
		return err
	}
	if tools.CallerFrom(ctx).Role >= tools.Reviewer {
		checked := b.startOwnerCheck(ctx)
		defer func() { <-checked }()
		select {
		case <-checked:
		case <-time.After(ackBudget): // the rest is for the next visit
		}
	}
	return b.publishHome(ctx, worklist)
}

func (b *Bot) onMessage(ctx context.Context, e messageEvent, extShared bool) error {
	direct := e.Type == "message" && e.ChannelType == "im"
	addressed := direct || e.Type == "app_mention"
	if !addressed || !slices.Contains(spokenSubtypes, e.Subtype) || isLateEdit(e.TS, e.Edited.TS) {
		return nil
	}
	fromPerson, err := b.isFromPerson(ctx, e)
	if err != nil || !fromPerson {
		return err
	}
	q := question{
		Text: asTyped(e.Text, b.self.UserID), Files: e.Files, Links: linksIn(e.Text), TS: e.TS,
		Reply: address{Channel: e.Channel, ThreadTS: e.ThreadTS, Asker: e.User, Direct: direct, Private: extShared},
	}
	if !direct {
		q.Reply.ThreadTS, q.Reply.NewThread = cmp.Or(e.ThreadTS, e.TS), e.ThreadTS == ""
	}
	// A retry, an edit and a twin event all have new event ids, but the same message.
	return b.queueQuestion(ctx, e.Channel+":"+e.TS, q)
}

// isLateEdit reports whether a message was edited so long after it was sent that its job may have been pruned. It would then be answered again.
func isLateEdit(ts, editedTS string) bool {
	sent, _ := strconv.ParseFloat(ts, 64)
	edited, err := strconv.ParseFloat(editedTS, 64)
	return err == nil && edited-sent > store.Retention.Seconds()
}

// queueQuestion keeps nothing of a message that looks like it holds a secret.
func (b *Bot) queueQuestion(ctx context.Context, id string, q question) error {
	secretInLink := slices.ContainsFunc(q.Files, func(f sharedFile) bool { return secret.In(f.link()) })
	if !holdsSecret(q.Text) && !secretInLink {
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
	form, isForm := b.Gate.FindFormCommand(q.Text)
	switch word := rules.Fold(q.Text); {
	case asksForHelp(q.Text):
		return []card.Card{b.helpCard()}, false, nil
	case isForm:
		return []card.Card{invitationCard(form)}, false, nil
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
		return []card.Card{call.Card(b.layout)}, false, err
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
