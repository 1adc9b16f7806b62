package bot

import (
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"prodsec/store"
	"prodsec/tools"
)

// errorCode is Slack's own word for why it refused a call, if it did.
func errorCode(err error) string {
	reply, _ := errors.AsType[slack.SlackErrorResponse](err)
	return reply.Err
}

// refused reports whether Slack has said no, so that the call had no effect and another would fare the same.
func refused(err error) bool {
	if status, ok := errors.AsType[slack.StatusCodeError](err); ok {
		return status.Code < http.StatusInternalServerError && status.Code != http.StatusTooManyRequests
	}
	passing := []string{
		"", "internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited",
		"fetch_members_failed",
	}
	return !slices.Contains(passing, errorCode(err))
}

// retryAfter reports how long to wait if the call surely had no effect and may yet work.
func retryAfter(err error) (time.Duration, bool) {
	const unstated = 5 * time.Second
	if later, ok := errors.AsType[store.Later](err); ok {
		return time.Duration(later), true
	}
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return max(limited.RetryAfter, time.Second), true
	}
	status, _ := errors.AsType[slack.StatusCodeError](err)
	network, failed := errors.AsType[*net.OpError](err)
	code := errorCode(err)
	return unstated, status.Code == http.StatusTooManyRequests || code == "ratelimited" || code == "rate_limited" || failed && network.Op == "dial"
}

// orLater turns such an error into a request to the queue, which then does not count the try.
func orLater(err error) error {
	if wait, ok := retryAfter(err); ok {
		return store.Later(wait)
	}
	return err
}

// errOurFault makes a job run again after a call has failed on our side, as all do while the database restarts.
var errOurFault = errors.New("a tool failed")

// hasFailed reports whether a call is worth another try. One to an attached server never gets one.
func (b *Bot) hasFailed(call tools.Call) bool {
	spec, _ := b.Gate.Lookup(call.Tool)
	return call.Refusal != nil && call.Refusal.Code == tools.Unavailable && spec.Server == ""
}

// isRefusal reports whether err is an answer for the asker, and not a fault of ours.
func isRefusal(err error) bool {
	refusal, ok := errors.AsType[*tools.Refusal](err)
	return ok && refusal.Code != tools.Unavailable
}
