package queue

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/portfolio"
	"prodsec/tools/task"
)

// Assignment is the arguments of assign_assessment.
type Assignment struct {
	tools.AssessmentRef
	To           string `json:"to" max:"500" jsonschema:"A reviewer's e-mail address or Slack user id, me or none"`
	IfUnassigned bool   `json:"if_unassigned,omitempty" jsonschema:"Refuse if another reviewer has it"`

	// person and role are those of To, if it names someone.
	person rules.Person
	role   tools.Role
}

var assignAssessment = tools.Define(tools.Tool[Assignment, edit.Change]{
	Name:        "assign_assessment",
	Description: "Take an assessment, hand it to another reviewer, or leave it to all. Its news goes to its assignee.",
	Class:       tools.Write,
	Audience:    tools.Members,
	Needs:       tools.Reviewer,
	Prepare:     lookUpAssignee,
	Run:         assign,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,
	Forms:       []tools.Form{{Name: "assign", Build: assignForm}},
	Questions:   assignQuestions,
})

func lookUpAssignee(s tools.Settings, in *Assignment) error {
	if word := rules.Fold(in.To); word == portfolio.Me || word == portfolio.None {
		in.To = word
		return nil
	}
	named, err := rules.ParsePerson(in.To)
	if err != nil {
		return tools.BadArgument("to", "Give a reviewer's e-mail address or Slack user id, me or none.")
	}
	in.person, in.role, err = s.LookUp(named)
	return err
}

func assign(c *tools.Context, in Assignment) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	if err := checkAssignable(f); err != nil {
		return edit.Change{}, err
	}
	to, err := in.assignee(c, f)
	if err != nil {
		return edit.Change{}, err
	}

	e := edit.New(c, f)
	from := f.Assessment.Assignee
	if to == from || to.Is(from) {
		return e.Finish()
	}
	if in.IfUnassigned && !from.IsZero() {
		const format = "%s has taken %s already. To take it over, press Hand on, on its Review card."
		return edit.Change{}, tools.Refuse(tools.Conflict, format, from.Label(), f.Assessment.ID)
	}
	if err := handOver(e, to); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func checkAssignable(f rules.Facts) error {
	switch a := f.Assessment; {
	case a == nil:
		return tools.Refuse(tools.Conflict, "%s has no assessment yet.", tools.ProductVersionOf(f).Title())
	case a.IsOver() && !f.AwaitsAnswerFrom(rules.Security):
		return tools.Refuse(tools.Conflict, "%s is closed, so there is nothing to do in it.", a.ID)
	default:
		return nil
	}
}

// assignee returns who is to have f's assessment, or zero for nobody. It refuses anyone who could not approve it.
func (in Assignment) assignee(c *tools.Context, f rules.Facts) (rules.Person, error) {
	who, role := in.person, in.role
	switch in.To {
	case portfolio.None:
		return rules.Person{}, nil
	case portfolio.Me:
		who, role = c.Caller.Person, c.Caller.Role
	}
	if who.Email == "" && who.SlackID == "" {
		return rules.Person{}, tools.BadArgument("to", "Name the reviewer by their e-mail address or Slack user id.")
	}
	if role < tools.Reviewer {
		return rules.Person{}, tools.BadArgument("to", "%s is not a reviewer.", who.Label())
	}

	mayHave, err := task.MayHave(c, who, f)
	if err != nil {
		return rules.Person{}, err
	}
	if !mayHave {
		const format = "%s has owned %s during this assessment, and so could not approve it."
		return rules.Person{}, tools.BadArgument("to", format, who.Label(), f.Product.Name)
	}
	return who, nil
}

// handOver tells the last assignee, and the new one or, if there is none, all the reviewers.
// Nobody is told of their own act.
func handOver(e *edit.Edit, to rules.Person) error {
	a := e.Assessment
	event := task.Assigned{AssessmentID: a.ID, From: a.Assignee, To: to, Taken: to.Is(e.Context.Caller.Person)}
	a.Assignee = to
	if err := e.Context.SaveAssignee(a); err != nil {
		return err
	}
	if err := e.Record(event, ""); err != nil {
		return err
	}
	if !event.From.IsZero() && !event.From.Is(e.Context.Caller.Person) {
		if err := e.NotifyReviewers(store.NoTask, ""); err != nil {
			return err
		}
	}
	if event.Taken {
		return nil
	}
	return e.NotifyReviewers(store.EveryTask, "")
}

func assignForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	if err := checkAssignable(f); err != nil {
		return card.Form{}, err
	}

	now := "Nobody has it now."
	if assignee := f.Assessment.Assignee; !assignee.IsZero() {
		now = assignee.Label() + " has it now."
	}
	options := []card.Option{{Label: "Me", Value: portfolio.Me}, {Label: "Nobody", Value: portfolio.None}}
	return card.Form{
		Title:     "Assign the assessment",
		Submit:    "Assign",
		Intro:     append(tools.FormIntro(f, f.Assessment.ID), card.Plain(". "+now)),
		Arguments: card.Args{"assessment_id": f.Assessment.ID},
		Fields: []card.Field{
			{Name: "to", Label: "Reviewer", Kind: card.PersonField, Optional: true},
			{
				Name:     "to~choice",
				Label:    "Or",
				Kind:     card.ChoiceField,
				Options:  options,
				Optional: true,
				Hint:     "This takes the place of the reviewer above. With nobody, all reviewers get its news.",
			},
		},
	}, nil
}
