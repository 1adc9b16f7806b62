package edit

import (
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// This file has the events that more than one subject records. Any other event is declared beside its tool.

// Registered is the event of a new product.
type Registered struct {
	Title string `json:"title"`
}

// Describe implements [tools.Event].
func (e Registered) Describe(t tools.Tense) store.Event {
	summary := t.Verb("registered", "register") + " " + e.Title
	return store.Event{Action: "product_registered", Kind: store.EventDetails, Summary: summary}
}

// AssessmentOpened is the event of a new assessment. The sample data leaves Title empty.
type AssessmentOpened struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
}

// Describe implements [tools.Event].
func (e AssessmentOpened) Describe(t tools.Tense) store.Event {
	what := e.ID
	if t != tools.Done {
		what = "an assessment of " + e.Title
	} else if e.Title != "" {
		what += " for " + e.Title
	}
	summary := t.Verb("opened", "open") + " " + what
	return store.Event{Action: "assessment_opened", Kind: store.EventAssessment, Summary: summary}
}

type targetSet struct {
	Date string `json:"date"`
}

func (e targetSet) Describe(tools.Tense) store.Event {
	return store.Event{Action: "target_set", Kind: store.EventAssessment, Summary: "set the target date to " + e.Date}
}

// An Item names a piece of evidence.
type Item struct {
	ID    string `json:"id,omitempty"`
	Type  string `json:"type"`
	Title string `json:"title"`
}

// Name returns the title, with the id if the tense shows ids.
func (i Item) Name(t tools.Tense) string { return t.WithID(i.Title, i.ID) }

func (i Item) String() string { return i.Name(tools.Done) }

// A Submission says how evidence came to be submitted.
type Submission string

// The ways to submit evidence.
const (
	Fresh   Submission = "new"
	Revised Submission = "revision"
	// Carried evidence was accepted for the last version, and is offered again.
	Carried Submission = "carried"
	// Trusted evidence takes effect with no review.
	Trusted Submission = "trusted"
)

// EvidenceSubmitted is the event of new evidence. Unless it is trusted, it now awaits review.
type EvidenceSubmitted struct {
	Item
	How Submission `json:"how"`
}

// Describe implements [tools.Event].
func (e EvidenceSubmitted) Describe(t tools.Tense) store.Event {
	verb := t.Verb("submitted", "submit")
	what := e.Name(t)
	switch e.How {
	case Trusted:
		what += ", which takes effect with no review"
	case Revised:
		verb += " a revision of"
	case Carried:
		verb = t.Verb("offered", "offer") + " again"
	}
	return store.Event{
		Action:  "evidence_submitted",
		Kind:    store.EventEvidence,
		Subject: e.Type,
		Summary: verb + " " + what,
	}
}

// EvidenceReviewed is the event of accepted or rejected evidence. It is an approval, so it is never proposed.
type EvidenceReviewed struct {
	Item
	Outcome rules.Review `json:"outcome"`
}

// Describe implements [tools.Event].
func (e EvidenceReviewed) Describe(t tools.Tense) store.Event {
	return store.Event{
		Action:  "evidence_reviewed",
		Kind:    store.EventEvidence,
		Subject: e.Type,
		Summary: string(e.Outcome) + " " + e.Name(t),
	}
}

// ServiceMarked is the event of a service's new status.
type ServiceMarked struct {
	Service string              `json:"service"`
	Status  rules.ServiceStatus `json:"status"`
}

// Describe implements [tools.Event].
func (e ServiceMarked) Describe(t tools.Tense) store.Event {
	return store.Event{
		Action:  "service_marked",
		Kind:    store.EventService,
		Subject: e.Service,
		Summary: t.Verb("marked", "mark") + " " + e.Service + " " + card.Words(e.Status),
	}
}

// WaiverChanged is the event of a waiver that was requested, granted, denied or revoked.
type WaiverChanged struct {
	ID          string            `json:"id,omitempty"`
	Requirement string            `json:"requirement"`
	Title       string            `json:"title"`
	State       rules.WaiverState `json:"state"`
	// Until is in the configured time zone. It is zero for a waiver that was denied or revoked.
	Until time.Time `json:"until,omitzero"`
}

// Describe implements [tools.Event]. Only a request can be proposed.
func (e WaiverChanged) Describe(t tools.Tense) store.Event {
	summary := t.Verb(string(e.State), "request") + " a waiver for " + t.WithID(e.Title, e.ID)
	if !e.Until.IsZero() {
		summary += ", until " + tools.FormatDeadline(e.Until, e.Until.Location())
	}
	return store.Event{Action: "waiver_changed", Kind: store.EventWaiver, Subject: e.Requirement, Summary: summary}
}

type signedOff struct {
	AssessmentID string `json:"assessment_id"`
	// CoverageGap says how much of the SBOMs was not assessed.
	CoverageGap string `json:"coverage_gap,omitempty"`
}

func (e signedOff) Describe(tools.Tense) store.Event {
	summary := "signed off " + e.AssessmentID
	if e.CoverageGap != "" {
		summary += ", though " + e.CoverageGap
	}
	return store.Event{Action: "signed_off", Kind: store.EventSignOff, Summary: summary}
}
