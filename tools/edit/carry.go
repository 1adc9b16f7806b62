package edit

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/patch"
)

// carryTests gives a new assessment the completed tests that the policy lets it take from the sign-off before it.
func (e *Edit) carryTests() error {
	base, err := patch.BaseOf(e.Context, e.Facts)
	if err != nil || base == nil {
		return err
	}
	return e.AddTests(base.TestsFor(e.Context, e.Facts))
}

// AddTests stores completed tests of which the assessment has no record, and adds them to the history.
func (e *Edit) AddTests(tests []rules.Service) error {
	var carried testsCarried
	for _, s := range tests {
		if err := e.SaveService(s); err != nil {
			return err
		}
		if s.IsCarried() {
			carried.From = s.Carried.From
			carried.Services = append(carried.Services, s.Name)
			continue
		}
		if err := e.RecordAct(s.Changed, ServiceMarked{Service: s.Name, Status: s.Status}); err != nil {
			return err
		}
	}
	if len(carried.Services) == 0 {
		return nil
	}
	slices.Sort(carried.Services)
	return e.Record(carried, "")
}

// NotifyOfPatch tells the reviewers when the version has come to need only the approval of a patch release.
// [Edit.Finish] calls it.
func (e *Edit) NotifyOfPatch() error {
	if !e.isOpen() || len(e.events) == 0 {
		return nil
	}
	plan, err := patch.Due(e.Context, e.Facts)
	if err != nil {
		return err
	}
	task := store.TaskID{AssessmentID: e.Assessment.ID, Kind: store.TaskPatch}
	if plan == nil {
		return e.Context.ForgetTask(task)
	}
	return e.Context.NotifyReviewersOnce(e.Product, task)
}

type testsCarried struct {
	Services []string `json:"services"`
	From     string   `json:"from"`
}

func (e testsCarried) Describe(t tools.Tense) store.Event {
	summary := t.Verb("carried", "carry") + " over " + strings.Join(e.Services, ", ") + " from " + e.From
	return store.Event{Action: "tests_carried", Kind: store.EventService, Summary: summary}
}
