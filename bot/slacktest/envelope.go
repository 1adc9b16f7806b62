package slacktest

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

// The types of envelope.
const (
	eventsAPI     = "events_api"
	slashCommands = "slash_commands"
	interactive   = "interactive"
)

// An Envelope is one event, command or interaction sent to the bot. An event
// that finds no socket open, or is unacked when its socket ends, is sent again
// as the next retry attempt. Commands and interactions never are.
type Envelope struct {
	// TS is the timestamp of the message that the envelope announces, if any.
	TS string

	server  *Server
	kind    string
	payload json.RawMessage
	scope   string // the scope that delivery needs, if any
	event   string // the subscription that delivery needs, if any
	attempt int
	apply   func(e *Envelope, ack object) // acts on the ack, with the lock held
	sentAt  atomic.Pointer[time.Time]

	acked       chan struct{} // closed once the fields below are set
	ackedAt     time.Time
	ack         json.RawMessage
	fieldErrors map[string]string
}

// Acked reports whether the bot has acknowledged the envelope yet.
func (e *Envelope) Acked() bool {
	select {
	case <-e.acked:
		return true
	default:
		return false
	}
}

// Ack waits until the ack has arrived and taken effect, and returns its
// payload, which is nil if it has none.
func (e *Envelope) Ack() json.RawMessage {
	e.server.tb.Helper()
	select {
	case <-e.acked:
	case <-time.After(waitTimeout):
		e.server.failWait(fmt.Sprintf("the ack of %s %s", e.kind, e.payload))
	}
	return e.ack
}

// Latency waits for the ack, and returns the time from first writing the
// envelope to a socket until reading the ack. It leaves out the server's checks.
func (e *Envelope) Latency() time.Duration {
	e.server.tb.Helper()
	e.Ack()
	return e.ackedAt.Sub(*e.sentAt.Load())
}

// Errors waits for the ack of a submission, and returns the errors that it
// puts on the form, keyed by the label of the input. It is nil if there are none.
func (e *Envelope) Errors() map[string]string {
	e.server.tb.Helper()
	e.Ack()
	return e.fieldErrors
}

// SendRaw sends an envelope of any type with any JSON payload. Unless it is an
// event, it first waits for a socket. The payload of its ack has no effect.
func (s *Server) SendRaw(kind, payloadJSON string) *Envelope {
	s.tb.Helper()
	if !json.Valid([]byte(payloadJSON)) {
		s.tb.Fatalf("slacktest: payload is not JSON: %s", payloadJSON)
	}
	return s.dispatch(s.newEnvelope(kind, json.RawMessage(payloadJSON)))
}

// Redeliver sends the payload of e in a new envelope, as the given retry attempt.
func (s *Server) Redeliver(e *Envelope, attempt int) *Envelope {
	s.tb.Helper()
	again := s.newEnvelope(e.kind, e.payload)
	again.TS = e.TS
	again.scope = e.scope
	again.apply = e.apply
	again.attempt = attempt
	return s.dispatch(again)
}

// newEnvelope does not need the lock.
func (s *Server) newEnvelope(kind string, payload json.RawMessage) *Envelope {
	return &Envelope{server: s, kind: kind, payload: payload, acked: make(chan struct{})}
}

func (s *Server) dispatch(e *Envelope) *Envelope {
	s.tb.Helper()
	if e.kind != eventsAPI {
		s.WaitConnected()
	}
	s.locked(func() { s.deliver(e) })
	return e
}

// deliver sends e under a new id. Open sockets take turns.
func (s *Server) deliver(e *Envelope) {
	if e.event != "" && !slices.Contains(s.subscribed, e.event) {
		return
	}
	if err := s.requireScope(e.scope); err != nil {
		return
	}
	if len(s.sockets) == 0 {
		if e.kind == eventsAPI {
			s.backlog = append(s.backlog, e)
		}
		return
	}

	s.turn++
	k := s.sockets[s.turn%len(s.sockets)]
	id := s.newID("envelope-")
	s.envelopes[id] = e
	if e.kind == eventsAPI {
		k.events = append(k.events, e)
	}
	k.enqueue(frame{data: encode(e.wire(id)), envelope: e})
}

func (e *Envelope) wire(id string) object {
	wire := object{
		"type":                     e.kind,
		"envelope_id":              id,
		"payload":                  e.payload,
		"accepts_response_payload": e.apply != nil,
	}
	if e.kind == eventsAPI || e.attempt > 0 {
		wire["retry_attempt"] = e.attempt
	}
	if e.attempt > 0 {
		wire["retry_reason"] = "timeout"
	}
	return wire
}
