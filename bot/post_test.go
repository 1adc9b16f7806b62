package bot

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slack-go/slack"

	"prodsec/store"
	"prodsec/tools/card"
)

// handlerClient answers Slack's client from a handler, with no socket, so that it works under synctest.
type handlerClient http.HandlerFunc

func (h handlerClient) Do(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h(recorder, r)
	return recorder.Result(), nil
}

func slackAnsweredBy(handle http.HandlerFunc) *slack.Client {
	return slack.New(
		"xoxb-test",
		slack.OptionHTTPClient(handlerClient(handle)),
		slack.OptionAPIURL("http://127.0.0.1/"),
	)
}

// A postponed job runs again as its first try, which does not look for what it has posted already.
func TestStoppingBetweenTwoPartsOfAPostDoesNotPostponeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		limitAfterFirst := func(w http.ResponseWriter, _ *http.Request) {
			if n := requests.Add(1); n > 1 {
				w.Header().Set("Retry-After", "60")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"ok": true}`)
		}
		o := &outbox{api: slackAnsweredBy(limitAfterFirst)}
		long := post{
			To:     address{Channel: "D1", Asker: "U1", Direct: true},
			Cards:  slices.Repeat([]card.Card{card.Notice(card.None, strings.Repeat("word ", 400))}, 30),
			Queued: time.Now(),
		}
		ctx, stop := context.WithTimeout(t.Context(), 90*time.Second)
		defer stop()

		err := o.deliver(ctx, store.Job[post]{ID: "long", Try: 1, Payload: long})

		if got := requests.Load(); got != 3 {
			t.Errorf("made %d requests, want one for the first part and two for the second", got)
		}
		if _, isPostponed := errors.AsType[store.RetryAfter](err); isPostponed || err == nil {
			t.Errorf("got %v, want an error that counts as a try", err)
		}
	})
}
