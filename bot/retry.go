package bot

import (
	"context"
	"errors"
	"math"
	"net"
	"net/http"
	"time"

	"github.com/sethvargo/go-retry"
	"github.com/slack-go/slack"

	"prodsec/store"
)

// defaultRetryWait is the wait before another try, if Slack has not asked for one.
const defaultRetryWait = 5 * time.Second

// retryAfter reports whether an error is temporary, and if so how long to wait.
// Temporary means that the call surely had no effect, and that it may work later.
func retryAfter(err error) (wait time.Duration, temporary bool) {
	if wait, ok := postponedFor(err); ok {
		return wait, true
	}
	if wait, ok := rateLimitedFor(err); ok {
		return wait, true
	}
	code := errorCode(err)
	isLimited := httpStatus(err) == http.StatusTooManyRequests || code == "ratelimited" || code == "rate_limited"
	networkErr, isNetworkErr := errors.AsType[*net.OpError](err)
	neverConnected := isNetworkErr && networkErr.Op == "dial"
	return defaultRetryWait, isLimited || neverConnected
}

func isTemporary(err error) bool {
	_, temporary := retryAfter(err)
	return temporary
}

func postponedFor(err error) (time.Duration, bool) {
	later, ok := errors.AsType[store.RetryAfter](err)
	return time.Duration(later), ok
}

func rateLimitedFor(err error) (time.Duration, bool) {
	limited, ok := errors.AsType[*slack.RateLimitedError](err)
	if !ok {
		return 0, false
	}
	return max(limited.RetryAfter, time.Second), true
}

// postponeIfTemporary turns a temporary error into a [store.RetryAfter], so that the queue does not count the try.
func postponeIfTemporary(err error) error {
	if wait, ok := retryAfter(err); ok {
		return store.RetryAfter(wait)
	}
	return err
}

// A retryPolicy repeats a call after the wait that its error asks for.
type retryPolicy struct {
	// waitFor returns false for an error that is final.
	waitFor    func(error) (time.Duration, bool)
	maxRetries uint64
}

// These policies give up only when the context ends.
var (
	whileTemporary   = retryPolicy{waitFor: retryAfter, maxRetries: math.MaxUint64}
	whileRateLimited = retryPolicy{waitFor: rateLimitedFor, maxRetries: math.MaxUint64}
)

// do returns the last call's error. If ctx has ended, its error is joined to that.
func (p retryPolicy) do(ctx context.Context, call func() error) error {
	var wait time.Duration
	asRequested := func(uint64) (time.Duration, bool) { return wait, false }

	return retry.Do(ctx, retry.WithMaxRetries(p.maxRetries, asRequested), func(context.Context) error {
		err := call()
		requested, ok := p.waitFor(err)
		if !ok {
			return err
		}
		wait = requested
		return retry.RetryableError(err)
	})
}

// forEachPage calls readPage with each cursor of a list, beginning with "". After the first page it waits out temporary
// errors, because starting again would reach the same rate limit.
func forEachPage(ctx context.Context, readPage func(cursor string) (next string, err error)) error {
	cursor, err := readPage("")
	if err != nil {
		return err
	}
	readNext := func() error {
		next, err := readPage(cursor)
		if err != nil {
			return err
		}
		cursor = next
		return nil
	}
	for cursor != "" {
		if err := whileTemporary.do(ctx, readNext); err != nil {
			return err
		}
	}
	return nil
}
