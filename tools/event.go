package tools

import (
	"encoding/json"
	"fmt"

	"prodsec/rules"
	"prodsec/store"
)

// An Event is something that happened to a product. It is a struct of facts, declared beside the tool that causes it.
// Its fields are stored as JSON, so their names must not change.
type Event interface {
	// Describe gives the event's history entry. It is the only place that words the event: the same method writes
	// the history, the owners' news and the confirmation card. The caller fills in who acted, and when.
	Describe(Tense) store.Event
}

// A Tense says how to word a change.
type Tense int

// The tenses.
const (
	// Done words a change that was made: "requested a waiver for DAST (WVR-001)".
	Done Tense = iota
	// DoneWithoutIDs is Done without the ids that differ from one try to the next.
	// A proposal is stored in these words, and its confirmation must give the same ones.
	DoneWithoutIDs
	// Proposed words a change that a person is asked to confirm: "request a waiver for DAST".
	Proposed
)

// Verb picks the form of a verb, as in t.Verb("requested", "request").
func (t Tense) Verb(done, proposed string) string {
	if t == Proposed {
		return proposed
	}
	return done
}

// WithID adds an id in brackets to a name, if the change was really made.
func (t Tense) WithID(name, id string) string {
	if t != Done || id == "" {
		return name
	}
	return name + " (" + id + ")"
}

// Summaries words each of the events. It never returns nil.
func Summaries(t Tense, events []Event) []string {
	return Convert(events, func(e Event) string { return e.Describe(t).Summary })
}

// RecordEvent adds an event to the history of f's product, and advances the product's revision.
func (c *Context) RecordEvent(f *rules.Facts, act rules.Act, event Event) error {
	entry, err := c.EntryOf(f, act, event)
	if err != nil {
		return err
	}
	c.changed = append(c.changed, f.Product.ID)
	return c.Record(&f.Product, entry)
}

// EntryOf words an event as the next entry in the history of f's product. It stores nothing.
func (c *Context) EntryOf(f *rules.Facts, act rules.Act, event Event) (store.Event, error) {
	if err := c.checkInService(f.Product); err != nil {
		return store.Event{}, err
	}
	fields, err := json.Marshal(event)
	if err != nil {
		return store.Event{}, fmt.Errorf("encode event: %w", err)
	}
	entry := event.Describe(Done)
	entry.Revision = f.Product.Revision + 1
	entry.At = act.At
	entry.By = act.By
	entry.Reason = act.Reason
	entry.Fields = fields
	if f.Assessment != nil {
		entry.AssessmentID = f.Assessment.ID
	}
	return entry, nil
}

// RecordChanges stores changes to products, with their events.
func (c *Context) RecordChanges(changes ...*store.ProductChange) error {
	for _, change := range changes {
		if !change.IsNew { // a new product has nothing for an AfterWrite to bring up to date
			c.changed = append(c.changed, change.Product.ID)
		}
	}
	return c.SaveProducts(changes...)
}

// A Step is one change to something that has no history of its own, such as a control.
type Step struct {
	// Done and Proposed are the forms of the verb, and Object is the rest of the sentence.
	Done, Proposed, Object string
}

// StepSummaries words each of the steps. It never returns nil.
func StepSummaries(t Tense, steps []Step) []string {
	return Convert(steps, func(s Step) string { return t.Verb(s.Done, s.Proposed) + " " + s.Object })
}
