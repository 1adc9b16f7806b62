package store

import (
	"encoding/json"
	"time"

	"prodsec/rules"
)

// An Event is one entry of a product's history.
type Event struct {
	Revision     int          `json:"revision"`
	At           time.Time    `json:"at"`
	By           rules.Person `json:"by"`
	AssessmentID string       `json:"assessment_id,omitempty"`
	Kind         EventKind    `json:"kind"`
	// Subject is the evidence type or service concerned, if any.
	Subject string `json:"subject,omitempty"`
	// Summary follows the person's name in a sentence, as in "accepted the SBOM".
	Summary string `json:"summary"`
	Reason  string `json:"reason,omitempty"`
	// Action and Fields are the event as data.
	Action string          `json:"-"`
	Fields json.RawMessage `json:"-"`
}

// EventKind says what part of a product an event changed.
type EventKind string

// The kinds of event.
const (
	EventDetails    EventKind = "details"
	EventOwners     EventKind = "owners"
	EventVersion    EventKind = "version"
	EventAnswers    EventKind = "answers"
	EventAssessment EventKind = "assessment"
	EventEvidence   EventKind = "evidence"
	EventService    EventKind = "service"
	EventWaiver     EventKind = "waiver"
	EventSignOff    EventKind = "sign_off"
	EventFinding    EventKind = "finding"
	EventSnooze     EventKind = "snooze"
)

// DetailsChanged is the action of an event that may rename a product.
const DetailsChanged = "details_changed"

// Record appends e to the history of p, and advances p's revision.
func (tx *Tx) Record(p *rules.Product, e Event) error {
	p.Revision++
	return wrap("record history", tx.exec(`INSERT INTO history (product_id, revision, at, actor, assessment_id, kind, subject, summary, reason)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`, p.ID, p.Revision, at(e.At), asJSON(&e.By), e.AssessmentID, e.Kind, e.Subject, e.Summary, e.Reason))
}

// History returns the product's events with a revision above after and up to upTo, newest first.
func (tx *Tx) History(productID string, after, upTo int) ([]Event, error) {
	var e Event
	events := []Event{}
	err := tx.each(`SELECT revision, at, actor, assessment_id, kind, subject, summary, reason FROM history
		WHERE product_id = $1 AND revision > $2 AND revision <= $3 ORDER BY revision DESC`, list(productID, after, upTo),
		list(&e.Revision, millis{&e.At}, asJSON(&e.By), &e.AssessmentID, &e.Kind, &e.Subject, &e.Summary, &e.Reason),
		func() { events = append(events, e) })
	return events, wrap("load history", err)
}
