package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"prodsec/store"
)

type eventCallback struct {
	ExtShared bool `json:"is_ext_shared_channel"`
	// Event is decoded by its type, because a field such as user is an id in one type and an object in another.
	Event json.RawMessage `json:"event"`
}

// onEvent acknowledges an event only after its effect is stored. If storing fails, Slack sends the event again.
func (b *Bot) onEvent(ctx context.Context, callback eventCallback, ack ackFunc) error {
	var event struct {
		Type string `json:"type"`
	}
	_ = json.Unmarshal(callback.Event, &event) // an event with no type is skipped

	switch event.Type {
	case "app_home_opened":
		return dispatch(ctx, callback.Event, ack, b.onHomeOpened)
	case "app_mention", "message":
		onMessage := func(ctx context.Context, e messageEvent) error { return b.onMessage(ctx, e, callback.ExtShared) }
		return dispatch(ctx, callback.Event, ack, ackOnSuccess(onMessage))
	case "member_joined_channel":
		return dispatch(ctx, callback.Event, ack, ackOnSuccess(b.onChannelJoined))
	case "subteam_members_changed", "subteam_updated":
		return dispatch(ctx, callback.Event, ack, ackOnSuccess(b.onGroupChanged))
	case "team_join", "user_change":
		return dispatch(ctx, callback.Event, ack, ackOnSuccess(b.onUserChanged))
	default:
		ack(nil)
		return nil
	}
}

func ackOnSuccess[T any](handle func(context.Context, T) error) handler[T] {
	return func(ctx context.Context, event T, ack ackFunc) error {
		if err := handle(ctx, event); err != nil {
			return err
		}
		ack(nil)
		return nil
	}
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

func (b *Bot) onMessage(ctx context.Context, e messageEvent, extShared bool) error {
	isForUs := e.isDirect() || e.Type == "app_mention"
	if !isForUs || !e.isWritten() || e.isLateEdit() {
		return nil
	}
	isFromPerson, err := b.isFromPerson(ctx, e)
	if err != nil {
		return err
	}
	if !isFromPerson {
		return nil
	}

	q := question{
		Text:     asTyped(e.Text, b.self.UserID),
		Files:    e.Files,
		Links:    linksIn(e.Text),
		Mentions: mentionsIn(e.Text, b.self.UserID),
		TS:       e.TS,
		Reply:    e.replyAddress(),
	}
	q.Reply.Private = extShared
	// A retry, an edit and a second event for one message each have a new event id, so the job is named by the message.
	return b.queueQuestion(ctx, e.Channel+":"+e.TS, q)
}

func (e messageEvent) isDirect() bool { return e.Type == "message" && e.ChannelType == "im" }

// isWritten reports whether someone wrote the message. It is false for Slack's notices of an edit, a join and so on.
func (e messageEvent) isWritten() bool {
	return e.Subtype == "" || e.Subtype == "file_share" || e.Subtype == "thread_broadcast"
}

// isLateEdit reports whether the message was edited so long after it was sent that its job may have been pruned.
// It would then be answered a second time.
func (e messageEvent) isLateEdit() bool {
	edited, err := strconv.ParseFloat(e.Edited.TS, 64)
	if err != nil {
		return false
	}
	sent, _ := strconv.ParseFloat(e.TS, 64) // if this is unreadable, the edit counts as late
	return edited-sent > store.Retention.Seconds()
}

// replyAddress answers a mention in its thread, and a direct message where it was written.
func (e messageEvent) replyAddress() address {
	if e.isDirect() {
		return address{Channel: e.Channel, ThreadTS: e.ThreadTS, Asker: e.User, Direct: true}
	}
	return address{Channel: e.Channel, ThreadTS: cmp.Or(e.ThreadTS, e.TS), NewThread: e.ThreadTS == "", Asker: e.User}
}
