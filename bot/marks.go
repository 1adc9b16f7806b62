package bot

// Slack has no idempotency key for posting. So each message carries a mark in its metadata, and a second try at a post
// first looks for the marks of the first.

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/slack-go/slack"
)

const (
	// markEventType must not have a dot in it, or Slack drops the metadata.
	markEventType = "prodsec_post"
	markField     = "mark"
	// maxClockSkew is how far our clock may be ahead of Slack's.
	maxClockSkew = 10 * time.Minute
)

var errInDoubt = errors.New("an earlier try may have arrived, and cannot be looked for")

func markMetadata(mark string) slack.SlackMetadata {
	return slack.SlackMetadata{EventType: markEventType, EventPayload: map[string]any{markField: mark}}
}

// earlierMarks returns the marks of the messages that earlier tries of a job may have posted, with their
// timestamps. It fails with [errInDoubt] if there is no way to find out.
func (o *outbox) earlierMarks(ctx context.Context, try int, queued time.Time, to address) (map[string]string, error) {
	if try <= 1 {
		return nil, nil
	}
	if !to.isSearchable() {
		return nil, errInDoubt
	}
	marks, err := o.findMarks(ctx, to, queued.Add(-maxClockSkew))
	if slackRefused(err) {
		return nil, fmt.Errorf("%w: %w", errInDoubt, err)
	}
	if err != nil {
		return nil, fmt.Errorf("look for an earlier try: %w", err)
	}
	return marks, nil
}

// A historyPage has only the fields that we need. The library's message type fails on a whole page if that has one
// element that it does not know.
type historyPage struct {
	slack.SlackResponse
	Messages []historyMessage `json:"messages"`
}

type historyMessage struct {
	TS       string              `json:"ts"`
	User     string              `json:"user"`
	BotID    string              `json:"bot_id"`
	Metadata slack.SlackMetadata `json:"metadata"`
}

// findMarks returns the marks of what the bot has posted at an address since the given time, with their timestamps.
func (o *outbox) findMarks(ctx context.Context, to address, since time.Time) (map[string]string, error) {
	method := "conversations.history"
	query := url.Values{
		"channel":              {to.Channel},
		"oldest":               {strconv.FormatInt(since.Unix(), 10)},
		"include_all_metadata": {"true"},
		"limit":                {"200"},
	}
	if to.ThreadTS != "" {
		method = "conversations.replies"
		query.Set("ts", to.ThreadTS)
	}

	marks := map[string]string{}
	for {
		var page historyPage
		if err := o.raw.call(ctx, method, query, &page); err != nil {
			return nil, err
		}
		for _, m := range page.Messages {
			if mark, ok := m.Metadata.EventPayload[markField].(string); ok && o.isOurs(m) {
				marks[mark] = m.TS
			}
		}
		if page.ResponseMetadata.Cursor == "" {
			return marks, nil
		}
		query.Set("cursor", page.ResponseMetadata.Cursor)
	}
}

func (o *outbox) isOurs(m historyMessage) bool {
	return m.User == o.self.UserID || (m.BotID != "" && m.BotID == o.self.BotID)
}
