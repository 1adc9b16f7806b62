package assessment

import (
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// NewAssessment is the arguments of create_assessment.
type NewAssessment struct {
	tools.ProductRef
	TargetDate string `json:"target_date,omitempty" jsonschema:"When sign-off is wanted, as YYYY-MM-DD"`
}

var createAssessment = tools.New(tools.Spec{
	Name:        CreateAssessment,
	OnlyAdds:    true,
	Cues:        openCues,
	Class:       tools.Write,
	Description: "Open an assessment of a product's current version.",
}, func(c *tools.Call, in NewAssessment) (Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return Change{}, err
	}
	e := &edit{call: c, Facts: f}
	if err = e.openAssessment(); err == nil && in.TargetDate != "" {
		err = e.setTarget(in.TargetDate)
	}
	return e.finish(err)
})

func (e *edit) openAssessment() error {
	current, err := e.call.Product(e.Product.ID)
	switch {
	case err != nil:
		return err
	case e.Version.Name != current.Version.Name:
		return tools.Refuse(tools.Conflict, "%s has moved on to version %s.", e.Product.Name, current.Version.Name)
	case current.Assessment != nil && current.Assessment.Status.Open():
		return tools.Refuse(tools.Conflict, "%s already has an open assessment, %s.", tools.SubjectOf(current).Title(), current.Assessment.ID)
	}
	e.Assessment = &rules.Assessment{Status: rules.StatusIntake, OpenedAt: e.call.Now}
	if err := e.call.AddAssessment(e.Facts, e.Assessment); err != nil {
		return err
	}
	return e.record(store.EventAssessment, "", "opened "+e.Assessment.ID+" for "+tools.SubjectOf(e.Facts).Title(), "")
}

// ensureOpen opens an assessment if the version has none that counts, and refuses if it is signed off.
func (e *edit) ensureOpen() error {
	if e.Assessment == nil || e.Assessment.Status == rules.StatusCancelled {
		return e.openAssessment()
	}
	_, err := open(e.call, e.Facts)
	return err
}

func (e *edit) setTarget(date string) error {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return tools.BadArgument("target_date", "Write the target date as YYYY-MM-DD.")
	}
	if e.Assessment != nil && e.Assessment.TargetDate == date && e.Assessment.Status != rules.StatusCancelled {
		return nil
	}
	if err := e.ensureOpen(); err != nil {
		return err
	}
	e.Assessment.TargetDate = date
	if err := e.call.UpdateAssessment(e.Assessment); err != nil {
		return err
	}
	return e.record(store.EventAssessment, "", "set the target date to "+date, "")
}

// StatusChange is the arguments of update_assessment_status.
type StatusChange struct {
	Ref
	Status rules.Status `json:"status" enum:"intake,scoping,in_progress,blocked,cancelled" jsonschema:"Only a sign-off completes an assessment; cancelling is final"`
	Reason string       `json:"reason,omitempty" max:"500"`
	tools.Seen
}

var updateStatus = tools.New(tools.Spec{
	Name:        UpdateStatus,
	Cues:        statusSetCues,
	Class:       tools.Write,
	Needs:       tools.Reviewer,
	Description: "Move an open assessment to another status, or cancel it.",
}, func(c *tools.Call, in StatusChange) (Change, error) {
	f, err := in.load(c, tools.Contribute)
	if err != nil {
		return Change{}, err
	}
	e, err := open(c, f)
	if err == nil {
		err = in.Check(c, f, everything)
	}
	if err != nil {
		return Change{}, err
	}
	a := e.Assessment
	if a.Status == in.Status {
		return e.finish(nil)
	}
	summary := "moved " + a.ID + " from " + words(a.Status) + " to " + words(in.Status)
	a.Status = in.Status
	if err := c.UpdateAssessment(a); err != nil {
		return Change{}, err
	}
	err = e.record(store.EventAssessment, "", summary, oneLine(in.Reason))
	if in.Status == rules.StatusCancelled {
		err = e.tell(rules.Team, err)
	}
	return e.finish(err)
})

// words turns a stored value such as in_progress into prose.
func words[S ~string](value S) string { return strings.ReplaceAll(string(value), "_", " ") }
