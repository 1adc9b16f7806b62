package bot

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/store"
)

// postParts sends a post as one or more messages. It skips those that an earlier try has sent.
func (o *outbox) postParts(ctx context.Context, job store.Job[post], to address) error {
	parts := splitPost(job.Payload)
	alreadyPosted, err := o.earlierMarks(ctx, job.Try, job.Payload.Queued, to)
	if err != nil {
		return err
	}

	for i, part := range parts {
		mark := fingerprint(job.ID, strconv.Itoa(i))
		send := o.postPart
		if i > 0 {
			send = o.postLaterPart
			to.Replace = false
		}
		if _, isPosted := alreadyPosted[mark]; isPosted {
			continue
		}
		if _, err := send(ctx, to, part, mark); err != nil {
			return err
		}
	}
	return nil
}

func splitPost(p post) []blockkit.Message {
	if p.To.Single {
		return []blockkit.Message{blockkit.Single(p.Cards...)}
	}
	return blockkit.Messages(p.Cards...)
}

// postLaterPart never returns a temporary error. That would postpone the job, and a postponed job starts again as if
// it had posted nothing.
func (o *outbox) postLaterPart(ctx context.Context, to address, m blockkit.Message, mark string) (string, error) {
	var ts string
	err := whileTemporary.do(ctx, func() (err error) {
		ts, err = o.postPart(ctx, to, m, mark)
		return err
	})
	if isTemporary(err) { // ctx ended during a wait
		return "", ctx.Err()
	}
	return ts, err
}

// badBlocksCodes are Slack's errors for a message that it cannot show.
var badBlocksCodes = []string{"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long"}

// postPart sends one message. If Slack cannot show it, it is sent with its charts as text, or else only its summary is.
// It returns the timestamp of a message that [address.isSearchable].
func (o *outbox) postPart(ctx context.Context, to address, m blockkit.Message, mark string) (string, error) {
	ts, err := o.postMessage(ctx, to, m, mark)
	if slices.Contains(badBlocksCodes, errorCode(err)) && m.WithoutCharts != nil {
		o.log.Warn("Slack refused a card with charts, so they are sent as text", "error", err)
		ts, err = o.postMessage(ctx, to, blockkit.Message{Text: m.Text, Blocks: m.WithoutCharts}, mark)
	}
	if slices.Contains(badBlocksCodes, errorCode(err)) {
		o.log.Error("Slack refused a card", "error", err)
		summary := blockkit.Message{Text: m.Text + " (Slack could not show the full reply.)"}
		ts, err = o.postMessage(ctx, to, summary, mark)
	}
	// A message that cannot be searched for is sent again only if it surely did not arrive.
	if !to.isSearchable() && isServerFailure(err) {
		return "", store.RetryAfter(defaultRetryWait)
	}
	return ts, err
}

// isServerFailure reports whether Slack itself says that it has failed, which we take to mean that nothing was posted.
// An error from a gateway does not tell us that.
func isServerFailure(err error) bool {
	status := httpStatus(err)
	return status == http.StatusInternalServerError ||
		status == http.StatusServiceUnavailable ||
		errorCode(err) == "service_unavailable"
}

func (o *outbox) postMessage(ctx context.Context, to address, m blockkit.Message, mark string) (string, error) {
	if to.usesResponseURL() {
		return "", o.raw.respond(ctx, to.ResponseURL, to.webhook(m))
	}

	options := []slack.MsgOption{
		slack.MsgOptionText(m.Text, false),
		slack.MsgOptionParse(false),
		slack.MsgOptionDisableMarkdown(),
		slack.MsgOptionDisableLinkUnfurl(),
		slack.MsgOptionDisableMediaUnfurl(),
	}
	if m.Blocks != nil {
		options = append(options, slack.MsgOptionBlocks(m.Blocks...))
	}
	isEphemeral := !to.isSearchable()
	cannotStartThread := isEphemeral && to.NewThread
	if to.ThreadTS != "" && !cannotStartThread {
		options = append(options, slack.MsgOptionTS(to.ThreadTS))
	}

	if isEphemeral {
		_, err := o.api.PostEphemeralContext(ctx, to.Channel, to.Asker, options...)
		return "", err
	}
	options = append(options, slack.MsgOptionMetadata(markMetadata(mark)))
	_, ts, err := o.api.PostMessageContext(ctx, to.Channel, options...)
	return ts, err
}

// A webhook is a message in an acknowledgement, or one for a response URL.
// The library's types for these leave out the flags that turn unfurling off.
type webhook struct {
	Text            string        `json:"text"`
	Blocks          []slack.Block `json:"blocks,omitempty"`
	ResponseType    string        `json:"response_type"`
	ThreadTS        string        `json:"thread_ts,omitempty"`
	ReplaceOriginal bool          `json:"replace_original"`
	Parse           string        `json:"parse"`
	Markdown        bool          `json:"mrkdwn"`
	UnfurlLinks     bool          `json:"unfurl_links"`
	UnfurlMedia     bool          `json:"unfurl_media"`
}

func (a address) webhook(m blockkit.Message) webhook {
	w := webhook{
		Text:            m.Text,
		Blocks:          m.Blocks,
		ResponseType:    slack.ResponseTypeInChannel,
		ReplaceOriginal: a.Replace,
		Parse:           "none",
	}
	if a.Private {
		w.ResponseType = slack.ResponseTypeEphemeral
	}
	if !a.Replace {
		w.ThreadTS = a.ThreadTS
	}
	return w
}
