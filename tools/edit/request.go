package edit

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/task"
)

// Ask gives security the task of answering the team. It opens an assessment if it must, but a live version can ask
// for help without one. It refuses while an earlier request waits, so that asking again cannot nag or reset the clock.
func (e *Edit) Ask(kind rules.RequestKind, note string) error {
	if err := CheckNotAsked(e.Facts); err != nil {
		return err
	}
	if kind != rules.RequestHelp || !e.Assessment.IsLive() {
		if err := e.EnsureOpen(); err != nil {
			return err
		}
	}

	e.Assessment.Request = rules.Request{Kind: kind, Asked: e.Context.Act(note)}
	if err := e.Context.SaveRequest(e.Assessment); err != nil {
		return err
	}
	if err := e.Record(asked{For: kind}, note); err != nil {
		return err
	}
	return e.NotifyReviewers(store.TaskRequest, "")
}

// CheckNotAsked refuses if the team is waiting for an answer to a request.
func CheckNotAsked(f rules.Facts) error {
	request, isOpen := f.Assessment.OpenRequest()
	if !isOpen {
		return nil
	}
	const format = "%s has already asked for %s, and that is in security's queue."
	return tools.Refuse(tools.Conflict, format, request.Asked.By.Label(), request.Kind.Words())
}

// closeReviewRequest is for a sign-off, which answers a request for a review. A request for help stays open.
func (e *Edit) closeReviewRequest() error {
	if e.Assessment.Request.Kind != rules.RequestReview {
		return nil
	}
	e.Assessment.Request = rules.Request{}
	return e.Context.SaveRequest(e.Assessment)
}

type asked struct {
	For rules.RequestKind `json:"for"`
}

func (e asked) Describe(t tools.Tense) store.Event {
	summary := t.Verb("asked", "ask") + " security for " + e.For.Words()
	return store.Event{Action: "security_asked", Kind: store.EventAssessment, Summary: summary}
}

// foreseeClock gives the facts the clock that the gate will record after the write, so that the result can show it.
func (e *Edit) foreseeClock() error {
	if e.Assessment == nil {
		return nil
	}
	if e.Product.IsRetired() || !e.isOpen() && !e.Assessment.IsLive() {
		e.Assessment.Clock = rules.Clock{}
		return nil
	}
	timing, err := task.TimingNow(e.Context, e.Facts)
	if err != nil {
		return err
	}
	e.Assessment.Clock.Turn = timing.Clock.Turn
	e.Assessment.Clock.Due = timing.Clock.Due
	return nil
}
