package assessment

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// everything makes any change to the product count.
func everything(store.Event) bool { return true }

// touching makes a change count if it concerns the requirement, or what is being assessed.
func touching(requirements ...string) func(store.Event) bool {
	return func(e store.Event) bool {
		return e.Kind != store.EventSnooze && slices.Contains(requirements, e.Subject) || e.Kind == store.EventAnswers || e.Kind == store.EventVersion
	}
}

// approve returns an edit of f's open assessment, if the caller may decide on it and has seen how it stands.
func approve(c *tools.Call, s tools.Seen, f rules.Facts, matters func(store.Event) bool) (*edit, error) {
	if err := c.AuthorizeApproval(f); err != nil {
		return nil, err
	}
	if err := s.Check(c, f, matters); err != nil {
		return nil, err
	}
	return open(c, f)
}

// A Ref is the argument of a tool that is about one assessment.
type Ref struct {
	AssessmentID string `json:"assessment_id" jsonschema:"Such as ASM-001; a product's id or name means its current assessment"`
}

func (r Ref) load(c *tools.Call, access tools.Access) (rules.Facts, error) {
	return c.Load(access, "assessment_id", r.AssessmentID)
}

// loadAssessed is load for a tool that needs an assessment to exist.
func (r Ref) loadAssessed(c *tools.Call) (rules.Facts, error) {
	return loadAssessed(c, "assessment_id", r.AssessmentID)
}

func loadAssessed(c *tools.Call, field, ref string) (rules.Facts, error) {
	f, err := c.Load(tools.Contribute, field, ref)
	if err == nil && f.Assessment == nil {
		_, err = open(c, f)
	}
	return f, err
}
