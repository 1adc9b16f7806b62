package store

import (
	"encoding/json"
	"fmt"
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
	// Action and Fields are the event as data. They are empty for what was stored before schema 14, except renames.
	// A redaction may empty them too. They stay out of the JSON, which sign-offs freeze and bundles export.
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
	EventComment    EventKind = "comment"
	EventAssignee   EventKind = "assignee"
	// EventRetirement is a retirement, a restoration or a merge.
	EventRetirement EventKind = "retirement"
	// EventTestFinding is about what a scanner or a tester found. [EventFinding] is about a known vulnerability.
	EventTestFinding EventKind = "test_finding"
)

// Record appends e to the history of p, and advances p's revision.
func (tx *Tx) Record(p *rules.Product, e Event) error {
	p.Revision++
	e.Revision = p.Revision
	rows := tx.insertEvents()
	rows.add(e.row(p.ID)...)
	if err := rows.finish(); err != nil {
		return fmt.Errorf("record history: %w", err)
	}
	return nil
}

// insertEvents begins to add rows that [Event.row] has made.
func (tx *Tx) insertEvents() *inserter {
	const into = `history (
		product_id, revision, at, actor, assessment_id, kind, subject, summary, reason, action, fields)`
	return tx.insertInto(into, "")
}

func (e *Event) row(productID string) []any {
	return list(
		productID, e.Revision, at(e.At), asJSON(&e.By), e.AssessmentID, string(e.Kind), e.Subject, e.Summary, e.Reason,
		e.Action, string(e.Fields))
}

// History returns the product's events with a revision above after and up to upTo, newest first. It never returns nil.
func (tx *Tx) History(productID string, after, upTo int) ([]Event, error) {
	const query = `
		SELECT revision, at, actor, assessment_id, kind, subject, summary, reason, action, fields
		FROM history
		WHERE product_id = $1 AND revision > $2 AND revision <= $3
		ORDER BY revision DESC`
	events, err := queryRows(tx, (*Event).columns, query, productID, after, upTo)
	if err != nil {
		return nil, fmt.Errorf("load history: %w", err)
	}
	if events == nil {
		return []Event{}, nil
	}
	return events, nil
}

func (e *Event) columns() []any {
	return list(
		&e.Revision, millis{&e.At}, asJSON(&e.By), &e.AssessmentID, &e.Kind, &e.Subject, &e.Summary, &e.Reason,
		&e.Action, (*[]byte)(&e.Fields))
}
