package controls

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Update is the arguments of update_control.
type Update struct {
	Ref
	Status      rules.ControlStatus `json:"status,omitempty" enum:"implemented,partial,not_implemented,not_assessed"`
	Owner       string              `json:"owner,omitempty" jsonschema:"A team or a person; none clears it"`
	Title       string              `json:"title,omitempty"`
	Description string              `json:"description,omitempty" max:"10000"`
	Mappings    []string            `json:"mappings,omitempty" jsonschema:"All of the ids that it maps to"`
}

// A Change is the result of update_control.
type Change struct {
	rules.Control
	// Done says what changed. It is empty when everything was already as asked.
	Done []string `json:"done"`

	steps []tools.Step
}

// Preview implements [tools.Previewer].
func (c Change) Preview(t tools.Tense) []string {
	if len(c.Done) == 0 {
		return nil
	}
	return append([]string{c.ID}, tools.StepSummaries(t, c.steps)...)
}

// SourceName implements [tools.SourcedResult].
func (c Change) SourceName() string { return c.ID }

var updateControl = tools.Define(tools.Tool[Update, Change]{
	Name:        "update_control",
	Description: "Change a security control's status, owner, wording or mappings.",
	Class:       tools.Write,
	Needs:       tools.Reviewer,
	Run:         update,
	Card:        changeCard,
	Forms:       []tools.Form{{Name: "control", Build: updateForm}},
	Questions:   updateQuestions,
})

func update(c *tools.Context, in Update) (Change, error) {
	all, err := loadInventory(c)
	if err != nil {
		return Change{}, err
	}
	control, err := all.find(in.ControlID)
	if err != nil {
		return Change{}, err
	}

	change := apply(control, rules.Control{
		Status:      in.Status,
		Owner:       strings.TrimSpace(in.Owner),
		Title:       strings.TrimSpace(in.Title),
		Description: strings.TrimSpace(in.Description),
		Mappings:    in.Mappings,
	})
	if err := c.SaveControls(change.Control); err != nil {
		return Change{}, err
	}
	c.Note(strings.Join(change.Done, "; "))
	return change, nil
}

// apply changes the fields that are set in given, and keeps the rest.
func apply(control, given rules.Control) Change {
	c := Change{Control: control}
	if given.Status != "" {
		c.set("status", (*string)(&c.Status), string(given.Status))
	}
	if given.Owner == "none" {
		c.set("owner", &c.Owner, "")
	} else if given.Owner != "" {
		c.set("owner", &c.Owner, given.Owner)
	}
	if given.Framework != "" {
		c.set("framework", &c.Framework, given.Framework)
	}
	if given.Title != "" {
		c.set("title", &c.Title, given.Title)
	}
	if given.Description != "" && given.Description != c.Description {
		c.Description = given.Description
		c.addStep("the description")
	}
	if given.Mappings != nil && !slices.Equal(given.Mappings, c.Mappings) {
		c.Mappings = given.Mappings
		c.addStep("the mappings to " + cmp.Or(strings.Join(given.Mappings, ", "), "none"))
	}
	c.Done = tools.StepSummaries(tools.Done, c.steps)
	return c
}

// set gives one of the control's fields a value, and adds a step if that is a change.
func (c *Change) set(name string, field *string, value string) {
	if value == *field {
		return
	}
	c.addStep(fmt.Sprintf("the %s from “%.80s” to “%.80s”", name, cmp.Or(*field, "none"), cmp.Or(value, "none")))
	*field = value
}

func (c *Change) addStep(object string) {
	c.steps = append(c.steps, tools.Step{Done: "changed", Proposed: "change", Object: object})
}

func changeCard(_ card.Layout, r Change) card.Card {
	c := card.Summaries(r.Done)
	c.Add("", controlLine(r.Control))
	return c
}
