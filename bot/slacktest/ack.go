package slacktest

import "encoding/json"

// An ackFrame is the bot's answer to an envelope.
type ackFrame struct {
	ID      string          `json:"envelope_id"`
	Payload json.RawMessage `json:"payload"`

	body object // the payload, decoded; nil if there is none
}

// decode keeps the id even if it returns an error, so that the envelope can be marked as acked.
func (f *ackFrame) decode(data []byte) error {
	if err := json.Unmarshal(data, f); err != nil {
		return err
	}
	if f.Payload == nil {
		return nil
	}
	return json.Unmarshal(f.Payload, &f.body)
}

// receive handles a frame from the bot. Only the first ack of an envelope counts.
func (s *Server) receive(a arrival) {
	var ack ackFrame
	decodeErr := ack.decode(a.data) // outside the lock; it is reported once the envelope is known

	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.envelopes[ack.ID]
	if e == nil {
		s.violate("frame acks no envelope: %.200s", a.data)
		return
	}
	if e.Acked() {
		return
	}

	defer close(e.acked)
	e.ackedAt = a.at
	if ack.body != nil {
		e.ack = ack.Payload
	}

	switch {
	case decodeErr != nil:
		s.violate("ack of %s: %v", e.kind, decodeErr)
	case len(a.data) > maxAckBytes:
		s.violate("ack of %s is %d bytes, over %d", e.kind, len(a.data), maxAckBytes)
	case e.apply != nil:
		e.apply(e, ack.body)
	}
}
