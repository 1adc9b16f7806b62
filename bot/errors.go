package bot

import (
	"errors"
	"net/http"

	"github.com/slack-go/slack"

	"prodsec/tools"
	"prodsec/tools/card"
)

// errorCode returns the code in Slack's error reply, such as "channel_not_found". It returns "" for any other error.
func errorCode(err error) string {
	reply, _ := errors.AsType[slack.SlackErrorResponse](err)
	return reply.Err
}

// httpStatus returns the status of a failed HTTP reply from Slack. It returns 0 for any other error.
func httpStatus(err error) int {
	reply, _ := errors.AsType[slack.StatusCodeError](err)
	return reply.Code
}

// slackRefused reports whether Slack has said no: the call had no effect, and another try would fail too.
func slackRefused(err error) bool {
	if status := httpStatus(err); status != 0 {
		return status < http.StatusInternalServerError && status != http.StatusTooManyRequests
	}
	switch errorCode(err) {
	case "", "ratelimited", "rate_limited":
		return false
	case "internal_error", "fatal_error", "service_unavailable", "request_timeout", "fetch_members_failed":
		return false
	default:
		return true
	}
}

// errToolFailed makes a job run again after a call has failed on our side, for example while the database restarts.
var errToolFailed = errors.New("a tool failed")

// shouldRetry reports whether a call has failed on our side. A call to an attached server is never tried again.
func (b *Bot) shouldRetry(call tools.Call) bool {
	if call.Refusal == nil || call.Refusal.Code != tools.Unavailable {
		return false
	}
	tool, _ := b.Gate.Lookup(call.Tool)
	return tool.Server == ""
}

// isRefusal reports whether err is the gate's answer to the asker, and not a failure on our side.
func isRefusal(err error) bool {
	refusal, ok := errors.AsType[*tools.Refusal](err)
	return ok && refusal.Code != tools.Unavailable
}

// errorCard shows a refusal in its own words. Any other error goes to the log, and the card does not show its text.
func (b *Bot) errorCard(err error) card.Card {
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
		return tools.Call{Refusal: refusal}.Card(b.layout)
	}
	b.Log.Error("cannot answer", "error", err)
	const text = "Something went wrong on our side. Please try again; the cause is in prodsec's log."
	return card.Notice(card.Warning, text)
}
