package edit

import (
	"time"

	"prodsec/rules"
	"prodsec/tools"
)

// LoadAssessed loads a product or an assessment that the caller may contribute to. It refuses if there is no
// assessment. field is the argument that ref came in.
func LoadAssessed(c *tools.Context, field, ref string) (rules.Facts, error) {
	f, err := c.Load(tools.Contribute, field, ref)
	if err != nil {
		return rules.Facts{}, err
	}
	if f.Assessment == nil {
		return rules.Facts{}, noAssessment(f)
	}
	return f, nil
}

func noAssessment(f rules.Facts) error {
	title := tools.ProductVersionOf(f).Title()
	return tools.Refuse(tools.Conflict, "%s has no assessment yet. Submitting evidence opens one.", title)
}

func checkOpen(f rules.Facts) error {
	a := f.Assessment
	switch {
	case a == nil:
		return noAssessment(f)
	case a.Status == rules.StatusComplete:
		const advice = "Start the next version, or ask a reviewer to revoke the sign-off."
		return tools.Refuse(tools.Conflict, "%s is signed off, which closes it. %s", a.ID, advice)
	case !a.Status.Open():
		return tools.Refuse(tools.Conflict, "%s is cancelled, which closes it. Open a new assessment instead.", a.ID)
	}
	return nil
}

// CheckOpenable refuses unless f is the product's current version, and has no open assessment.
func CheckOpenable(c *tools.Context, f rules.Facts) error {
	current, err := c.Product(f.Product.ID)
	if err != nil {
		return err
	}
	if f.Version.Name != current.Version.Name {
		return tools.Refuse(tools.Conflict, "%s has moved on to version %s.", f.Product.Name, current.Version.Name)
	}
	if a := current.Assessment; a != nil && a.Status.Open() {
		title := tools.ProductVersionOf(current).Title()
		return tools.Refuse(tools.Conflict, "%s already has an open assessment, %s.", title, a.ID)
	}
	return nil
}

// OpenAssessment opens an assessment of the current version, with the last one's assignee.
// It refuses if one is open already.
func (e *Edit) OpenAssessment() error {
	if err := CheckOpenable(e.Context, e.Facts); err != nil {
		return err
	}
	assignee, err := e.Context.LastAssignee(e.Product.ID)
	if err != nil {
		return err
	}
	e.Assessment = &rules.Assessment{Status: rules.StatusIntake, OpenedAt: e.Context.Now, Assignee: assignee}
	if err := e.Context.AddAssessment(e.Facts, e.Assessment); err != nil {
		return err
	}
	opened := AssessmentOpened{ID: e.Assessment.ID, Title: tools.ProductVersionOf(e.Facts).Title()}
	if err := e.Record(opened, ""); err != nil {
		return err
	}
	return e.carryTests()
}

// EnsureOpen opens an assessment if the version has none, or only a cancelled one. It refuses if it is signed off.
func (e *Edit) EnsureOpen() error {
	if e.Assessment == nil || e.Assessment.Status == rules.StatusCancelled {
		return e.OpenAssessment()
	}
	return checkOpen(e.Facts)
}

// SetTarget sets the date on which the team wants its sign-off. It opens an assessment if it must.
func (e *Edit) SetTarget(date string) error {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return tools.BadArgument("target_date", "Write the target date as YYYY-MM-DD.")
	}
	if a := e.Assessment; a != nil && a.TargetDate == date && a.Status != rules.StatusCancelled {
		return nil
	}
	if err := e.EnsureOpen(); err != nil {
		return err
	}
	e.Assessment.TargetDate = date
	if err := e.Context.UpdateAssessment(e.Assessment); err != nil {
		return err
	}
	return e.Record(targetSet{Date: date}, "")
}
