package assessment

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// NewAssessment is the arguments of create_assessment.
type NewAssessment struct {
	tools.ProductRef
	TargetDate string            `json:"target_date,omitempty" jsonschema:"When sign-off is wanted, as YYYY-MM-DD"`
	AskFor     rules.RequestKind `json:"ask_for,omitempty" enum:"review,help" jsonschema:"Also put it in security's queue, as request_review does"`
}

var createAssessment = tools.Define(tools.Tool[NewAssessment, edit.Change]{
	Name:        "create_assessment",
	Description: "Open an assessment of a product's current version.",
	Class:       tools.Write,
	Audience:    tools.Members,
	OnlyAdds:    true,
	Run:         create,
	Card:        edit.Card,
	Forms:       []tools.Form{{Name: "open_assessment", Build: createForm}},
	Questions:   createQuestions,
})

func create(c *tools.Context, in NewAssessment) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	e := edit.New(c, f)
	if in.AskFor != "" {
		err = e.Ask(in.AskFor, "")
	} else {
		err = e.OpenAssessment()
	}
	if err != nil {
		return edit.Change{}, err
	}
	if in.TargetDate != "" {
		if err := e.SetTarget(in.TargetDate); err != nil {
			return edit.Change{}, err
		}
	}
	return e.Finish()
}
