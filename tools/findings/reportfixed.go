package findings

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// FixReport is the arguments of report_fixed.
type FixReport struct {
	Selection
	Note string `json:"note,omitempty" max:"500" jsonschema:"What was changed, and where to retest it"`
}

var reportFixed = tools.Define(tools.Tool[FixReport, FindingChange]{
	Name: "report_fixed",
	Description: "Tell security that a finding such as FND-001 is fixed, and ask for a retest. " +
		"It counts as open until a reviewer or a trusted run agrees.",
	Class:     tools.Write,
	Run:       askForRetest,
	Card:      findingChangeCard,
	Forms:     []tools.Form{{Name: "report_fixed", Build: retestForm}},
	Questions: reportFixedQuestions,
})

func askForRetest(c *tools.Context, in FixReport) (FindingChange, error) {
	f, selected, err := in.load(c)
	if err != nil {
		return FindingChange{}, err
	}
	state := selected[0].StateAt(c.Now) // a group has one state
	if state == rules.FindingReportedFixed {
		return finishEdit(edit.New(c, f), selected[0], 0)
	}
	if state != rules.FindingOpen {
		const format = "%s is marked as %s, so it needs no retest."
		return FindingChange{}, tools.Refuse(tools.Conflict, format, selected[0].ID(), state.Words())
	}
	e, err := beginEdit(c, f)
	if err != nil {
		return FindingChange{}, err
	}

	for i := range selected {
		selected[i].SetState(rules.FindingReportedFixed, c.Now)
	}
	act := c.Act(tools.OneLine(in.Note))
	if err := c.SaveTestFindings(&e.Facts, store.TestFindingChanges{Act: act, Changed: selected}); err != nil {
		return FindingChange{}, err
	}
	if err := e.RecordAct(act, stateSetOf(e, selected, nil)); err != nil {
		return FindingChange{}, err
	}
	if err := e.NotifyReviewers(store.TaskRetest, ""); err != nil {
		return FindingChange{}, err
	}
	return finishEdit(e, selected[0], len(selected))
}

func retestForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	intro, err := selectionIntro(c, in)
	if err != nil {
		return card.Form{}, err
	}
	note := card.Field{
		Name:      "note",
		Label:     "Note",
		Kind:      card.TextField,
		Optional:  true,
		MaxLength: 500,
		Hint:      "What you changed, and where to retest it. " + onlyInsiders,
	}
	if intro != nil {
		intro = append(intro, card.Plain("\n"))
	}
	return card.Form{
		Title:  "Ask for a retest",
		Submit: "Ask",
		Intro:  append(intro, card.Plain("It counts as open until a reviewer or a trusted run agrees.")),
		Fields: append(askForID(in), note),
	}, nil
}
