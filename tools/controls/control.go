package controls

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// Detail is one control in full.
type Detail struct {
	rules.Control
	// Mapped are the inventory's controls that it maps to, or that map to it.
	Mapped   []rules.Control `json:"mapped"`
	Services []Coverage      `json:"services"`
}

// Coverage is how far a service that is evidence of a control has come, among the products' current versions.
type Coverage struct {
	Service  string `json:"service"`
	Required int    `json:"required"`
	Complete int    `json:"complete"`
	// Waived are excused, and so are no evidence.
	Waived int `json:"waived"`
}

var get = tools.Define(tools.Tool[Ref, Detail]{
	Name:        "get_control",
	Description: "One security control: what it asks, its status and owner, its mappings, and how many products have completed the testing that evidences it.",
	Class:       tools.Read,
	Needs:       tools.Reviewer,
	Run:         runGet,
	Card:        controlCard,
	Cues:        getCues,
})

func runGet(c *tools.Context, in Ref) (Detail, error) {
	all, err := load(c)
	if err != nil {
		return Detail{}, err
	}
	out := Detail{Mapped: []rules.Control{}}
	if out.Control, err = all.find(in); err != nil {
		return out, err
	}
	for _, other := range all {
		if out.MapsTo(other.Control) {
			out.Mapped = append(out.Mapped, brief(other))
		}
	}
	out.Services, err = coverageOf(c, out.ID)
	return out, err
}

func coverageOf(c *tools.Context, controlID string) ([]Coverage, error) {
	all := []Coverage{}
	for _, service := range c.Policy.Services() {
		if slices.ContainsFunc(c.Policy.Controls[service], func(id string) bool { return rules.NamesControl(id, controlID) }) {
			all = append(all, Coverage{Service: service})
		}
	}
	if len(all) == 0 {
		return all, nil
	}
	products, _, err := c.Products("", store.Page{})
	for _, f := range products {
		for _, s := range c.Policy.Evaluate(f, c.Now).Services {
			i := slices.IndexFunc(all, func(c Coverage) bool { return c.Service == s.Name })
			if i < 0 {
				continue
			}
			if all[i].Required++; s.Record.Status == rules.ServiceComplete {
				all[i].Complete++
			} else if s.Met() {
				all[i].Waived++
			}
		}
	}
	return all, err
}

// Edit is the arguments of update_control.
type Edit struct {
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

var update = tools.Define(tools.Tool[Edit, Change]{
	Name:        "update_control",
	Description: "Change a security control's status, owner, wording or mappings.",
	Class:       tools.Write,
	Needs:       tools.Reviewer,
	Run:         runUpdate,
	Card:        changeCard,
	Cues:        updateCues,
})

func runUpdate(c *tools.Context, in Edit) (Change, error) {
	all, err := load(c)
	if err != nil {
		return Change{}, err
	}
	was, err := all.find(in.Ref)
	if err != nil {
		return Change{}, err
	}
	change := apply(was, rules.Control{Status: in.Status, Owner: strings.TrimSpace(in.Owner), Title: strings.TrimSpace(in.Title), Description: strings.TrimSpace(in.Description), Mappings: in.Mappings})
	c.Note(strings.Join(change.Done, "; "))
	return change, c.SaveControl(change.Control)
}

// apply changes what is given, and leaves the rest.
func apply(c, given rules.Control) Change {
	change := Change{Control: c}
	note := func(object string) {
		change.steps = append(change.steps, tools.Step{Done: "changed", Proposed: "change", Object: object})
	}
	set := func(what string, field *string, value string) {
		if value == "" {
			return
		}
		if value == "none" && what == "owner" {
			value = ""
		}
		if value != *field {
			note(fmt.Sprintf("the %s from “%.80s” to “%.80s”", what, cmp.Or(*field, "none"), cmp.Or(value, "none")))
			*field = value
		}
	}
	set("status", (*string)(&change.Status), string(given.Status))
	set("owner", &change.Owner, given.Owner)
	set("framework", &change.Framework, given.Framework)
	set("title", &change.Title, given.Title)
	if given.Description != "" && given.Description != c.Description {
		change.Description = given.Description
		note("the description")
	}
	if given.Mappings != nil && !slices.Equal(given.Mappings, c.Mappings) {
		change.Mappings = given.Mappings
		note("the mappings to " + cmp.Or(strings.Join(given.Mappings, ", "), "none"))
	}
	change.Done = tools.StepSummaries(tools.Done, change.steps)
	return change
}

// SourceName implements [tools.SourcedResult].
func (c Change) SourceName() string { return c.ID }

// SourceName implements [tools.SourcedResult].
func (d Detail) SourceName() string { return d.ID }
