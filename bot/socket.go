package bot

import (
	"context"
	"encoding/json"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"prodsec/config"
)

const (
	// ackBudget is how long an acknowledgement may wait for a reply. Slack allows three seconds.
	ackBudget = 2 * time.Second
	// maxInFlight limits the envelopes that are handled at once. Any more are not acknowledged.
	maxInFlight = 2000
)

// An envelope is one event, command or interaction.
//
// Its payload is decoded into this package's own small types. The library's types fail on the whole payload if it has
// one element that they do not know.
type envelope struct {
	Type    string          `json:"type"`
	ID      string          `json:"envelope_id"`
	Payload json.RawMessage `json:"payload"`
}

// An ackFunc acknowledges an envelope, with a payload or nil. It returns false if it has sent nothing, as when the
// payload is too large.
type ackFunc func(payload any) bool

// A handler deals with one kind of payload, and chooses when to acknowledge it.
type handler[T any] func(context.Context, T, ackFunc) error

// Connected reports whether this process has a socket to Slack.
func (b *Bot) Connected() bool { return b.connected.Load() }

// listen receives envelopes until ctx ends. The loop never waits for a handler, because the library stops answering
// pings when nobody reads its events.
func (b *Bot) listen(ctx context.Context) error {
	socket := b.newSocket()
	// The socket outlives ctx, so that the envelopes in progress are still acknowledged.
	socketCtx, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	var handlers sync.WaitGroup
	defer b.drain(&handlers, disconnect)

	ended := make(chan error, 1)
	go func() { ended <- socket.RunContext(socketCtx) }()

	slots := make(chan struct{}, maxInFlight)
	for {
		var event socketmode.Event
		select {
		case <-ctx.Done():
			return nil
		case err := <-ended:
			return appTokenRefused(err)
		case event = <-socket.Events:
		}

		if err := b.trackConnection(event); err != nil {
			return err
		}
		e := envelopeOf(event)
		if e.ID == "" {
			continue
		}
		select {
		case slots <- struct{}{}:
			handlers.Go(func() {
				defer func() { <-slots }()
				b.handle(socketCtx, e, newAck(socketCtx, socket, e.ID))
			})
		default:
			b.Log.Warn("too busy to take an envelope", "type", e.Type)
		}
	}
}

func (b *Bot) newSocket() *socketmode.Client {
	dialer := &websocket.Dialer{
		NetDialContext:   b.Transport.DialContext,
		Proxy:            b.Transport.Proxy,
		HandshakeTimeout: 45 * time.Second,
		WriteBufferSize:  32 << 10, // Slack drops an ack that comes in several frames, so the largest must fit in one
	}
	return socketmode.New(b.api, socketmode.OptionDialer(dialer), socketmode.OptionReadLimit(4<<20))
}

// drain waits for the handlers, and closes the socket when they finish or their time to acknowledge is over.
func (b *Bot) drain(handlers *sync.WaitGroup, disconnect func()) {
	b.connected.Store(false)
	deadline := time.AfterFunc(ackBudget, disconnect)
	defer deadline.Stop()

	handlers.Wait()
	time.Sleep(50 * time.Millisecond) // the library queues acks, and has no way to flush them
	disconnect()
}

// trackConnection notes the state of the socket. It fails on a refusal that the library would retry for ever.
func (b *Bot) trackConnection(event socketmode.Event) error {
	switch event.Type {
	case socketmode.EventTypeHello:
		b.connected.Store(true)
		b.logHello(event.Request)
	case socketmode.EventTypeConnecting:
		b.connected.Store(false)
	}

	switch data := event.Data.(type) {
	case *slack.ConnectionErrorEvent:
		if errorCode(data.ErrorObj) != "" && slackRefused(data.ErrorObj) {
			return appTokenRefused(data.ErrorObj)
		}
		b.Log.Warn("cannot connect to Slack", "error", data.ErrorObj, "retry_in", data.Backoff)
	case *socketmode.ErrorWriteFailed:
		b.Log.Warn("an acknowledgement was lost", "error", data.Cause)
	}
	return nil
}

func (b *Bot) logHello(hello *socketmode.Request) {
	if hello == nil {
		return
	}
	if hello.NumConnections > 1 && !config.IsPostgres(b.Config.Database) { // only Postgres allows replicas
		const warning = "this app has other connections; " +
			"a second process with the same token takes a share of the events"
		b.Log.Warn(warning, "connections", hello.NumConnections)
		return
	}
	b.Log.Info("connected to Slack", "workspace", b.self.Team)
}

// envelopeOf returns an envelope with no id if the event has nothing to acknowledge.
func envelopeOf(event socketmode.Event) envelope {
	if request := event.Request; request != nil && event.Type != socketmode.EventTypeHello {
		return envelope{Type: request.Type, ID: request.EnvelopeID, Payload: request.Payload}
	}
	var e envelope
	if bad, ok := event.Data.(*socketmode.ErrorBadMessage); ok {
		_ = json.Unmarshal(bad.Message, &e) // we may be able to read what the library could not
	}
	return e
}

func newAck(ctx context.Context, socket *socketmode.Client, envelopeID string) ackFunc {
	return func(payload any) bool {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		err := socket.AckCtx(ctx, envelopeID, payload)
		return err == nil
	}
}

func (b *Bot) handle(ctx context.Context, e envelope, ack ackFunc) {
	defer b.recoverPanic()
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

// dispatch decodes a payload for its handler. It acknowledges one that it cannot read, or Slack would send it again.
func dispatch[T any](ctx context.Context, raw json.RawMessage, ack ackFunc, handle handler[T]) error {
	var payload T
	if err := json.Unmarshal(raw, &payload); err != nil {
		ack(nil)
		return nil
	}
	return handle(ctx, payload, ack)
}

// recoverPanic must be deferred. It keeps a panic in one request from ending the process.
func (b *Bot) recoverPanic() {
	if p := recover(); p != nil {
		b.Log.Error("panic", "value", p, "stack", string(debug.Stack()))
	}
}
