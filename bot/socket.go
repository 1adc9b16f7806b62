package bot

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
	"golang.org/x/time/rate"

	"prodsec/config"
)

const (
	// ackBudget is how long a reply may be waited for. Slack allows three seconds.
	ackBudget = 2 * time.Second
	// maxInFlight bounds the envelopes being handled. Beyond it, they go unacknowledged.
	maxInFlight  = 2000
	appTokenHint = "it is an xapp- token with the scope connections:write, from the app's Basic Information page"
)

// An envelope is one event, command or interaction.
//
// Its payload is decoded into this package's own small types. The library's
// fail as a whole on any element that they do not know.
type envelope struct {
	Type    string          `json:"type"`
	ID      string          `json:"envelope_id"`
	Payload json.RawMessage `json:"payload"`
}

// An acker acknowledges an envelope, with a payload or nil, and reports whether it has. With a payload that is too large, it has not.
type acker func(payload any) bool

// listen receives envelopes until ctx ends. The loop itself never waits on
// anything else, because a stalled reader stops the socket's pings.
func (b *Bot) listen(ctx context.Context) error {
	dialer := &websocket.Dialer{
		NetDialContext:   b.Transport.DialContext,
		Proxy:            b.Transport.Proxy,
		HandshakeTimeout: 45 * time.Second,
		WriteBufferSize:  32 << 10, // Slack drops an ack that comes in several frames, so the largest must fit in one
	}
	socket := socketmode.New(b.api, socketmode.OptionDialer(dialer), socketmode.OptionReadLimit(4<<20))
	// The socket outlives ctx, so that envelopes in hand are still acknowledged.
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	var handlers sync.WaitGroup
	defer func() {
		b.connected.Store(false)
		defer time.AfterFunc(ackBudget, disconnect).Stop()
		handlers.Wait()
		time.Sleep(50 * time.Millisecond) // the library queues acks, and has no way to flush them
		disconnect()
	}()
	ended := make(chan error, 1)
	go func() { ended <- socket.RunContext(connected) }()

	slots := make(chan struct{}, maxInFlight)
	for {
		var event socketmode.Event
		select {
		case <-ctx.Done():
			return nil
		case err := <-ended:
			return fmt.Errorf("SLACK_APP_TOKEN was refused (%w); %s", err, appTokenHint)
		case event = <-socket.Events:
		}
		e, err := b.unwrap(event)
		if err != nil {
			return err
		}
		if e.ID == "" {
			continue
		}
		select {
		case slots <- struct{}{}:
			handlers.Go(func() {
				defer func() { <-slots }()
				b.handle(connected, e, func(payload any) bool { return b.ack(connected, socket, e.ID, payload) })
			})
		default:
			b.Log.Warn("too busy to take an envelope", "type", e.Type)
		}
	}
}

// Connected reports whether this process has a socket to Slack.
func (b *Bot) Connected() bool { return b.connected.Load() }

// unwrap returns the event's envelope, if it has one. It fails on a fault that the library would retry for ever.
func (b *Bot) unwrap(event socketmode.Event) (e envelope, err error) {
	switch event.Type {
	case socketmode.EventTypeHello:
		b.connected.Store(true)
	case socketmode.EventTypeConnecting:
		b.connected.Store(false)
	}
	switch data := event.Data.(type) {
	case *slack.ConnectionErrorEvent:
		if errorCode(data.ErrorObj) != "" && refused(data.ErrorObj) {
			return e, fmt.Errorf("SLACK_APP_TOKEN was refused (%w); %s", data.ErrorObj, appTokenHint)
		}
		b.Log.Warn("cannot connect to Slack", "error", data.ErrorObj, "retry_in", data.Backoff)
	case *socketmode.ErrorBadMessage:
		_ = json.Unmarshal(data.Message, &e) // with no id, there is nothing to acknowledge
	case *socketmode.ErrorWriteFailed:
		b.Log.Warn("an acknowledgement was lost", "error", data.Cause)
	}
	switch r := event.Request; {
	case r == nil:
	case event.Type != socketmode.EventTypeHello:
		e = envelope{Type: r.Type, ID: r.EnvelopeID, Payload: r.Payload}
	case r.NumConnections > 1 && !config.IsPostgres(b.Config.Database):
		b.Log.Warn("this app has other connections; a second process with the same token takes a share of the events", "connections", r.NumConnections)
	default:
		b.Log.Info("connected to Slack", "workspace", b.self.Team)
	}
	return e, nil
}

func (b *Bot) ack(ctx context.Context, socket *socketmode.Client, id string, payload any) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return socket.AckCtx(ctx, id, payload) == nil
}

func (b *Bot) handle(ctx context.Context, e envelope, ack acker) {
	defer b.survive()
	var err error
	switch e.Type {
	case socketmode.RequestTypeEventsAPI:
		err = dispatch(ctx, e.Payload, ack, b.onEvent)
	case socketmode.RequestTypeSlashCommands:
		err = dispatch(ctx, e.Payload, ack, b.onCommand)
	case socketmode.RequestTypeInteractive:
		err = dispatch(ctx, e.Payload, ack, b.onInteraction)
	default:
		ack(nil)
	}
	if err != nil {
		b.Log.Error("cannot handle an envelope", "type", e.Type, "error", err)
	}
}

// survive, when deferred, keeps one request's panic from ending the process.
func (b *Bot) survive() {
	if p := recover(); p != nil {
		b.Log.Error("panic", "value", p, "stack", string(debug.Stack()))
	}
}

// dispatch acknowledges a payload that it cannot read, which would otherwise keep coming back.
func dispatch[T any](ctx context.Context, raw json.RawMessage, ack acker, handler func(context.Context, T, acker) error) error {
	var payload T
	if err := json.Unmarshal(raw, &payload); err != nil {
		ack(nil)
		return nil
	}
	return handler(ctx, payload, ack)
}

// A throttle slows reconnecting, which the library does without a pause when a socket opens and ends at once.
type throttle struct {
	next     http.RoundTripper
	connects *rate.Limiter
}

func newThrottle(next http.RoundTripper) throttle {
	return throttle{next: next, connects: rate.NewLimiter(rate.Every(2*time.Second), 5)}
}

func (t throttle) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.HasSuffix(r.URL.Path, "apps.connections.open") {
		if err := t.connects.Wait(r.Context()); err != nil {
			return nil, err
		}
	}
	return t.next.RoundTrip(r)
}
