// Package controls is the tool set for the inventory of security controls.
//
// It is for reviewers, and every result is restricted. A control that has not
// been assessed counts as a gap.
package controls

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
)

// Tools returns the set.
func Tools() []tools.Definition {
	return []tools.Definition{searchControls, get, listGaps, update, importControls}
}

type inventory []store.StoredControl

// load refuses an empty inventory, in which having no gap would look like good news.
func load(c *tools.Context) (inventory, error) {
	c.Restrict()
	all, err := c.Controls()
	if err == nil && len(all) == 0 {
		err = tools.Refuse(tools.NotFound, "There are no controls yet. An admin can add them with prodsec controls import.")
	}
	return all, err
}

// A Ref is the argument of a tool that is about one control.
type Ref struct {
	ControlID string `json:"control_id" jsonschema:"Such as NIST-AU-2 or CIS-8.2"`
}

func (all inventory) find(ref Ref) (rules.Control, error) {
	var (
		named   []rules.Control
		ids     []string
		key     = rules.ControlKey(ref.ControlID)
		refusal = tools.Refuse(tools.NotFound, "There is no control “%s”.", ref.ControlID)
	)
	for _, c := range all {
		if rules.ControlKey(c.ID) == key {
			return c.Control, nil
		}
		if ids = append(ids, c.ID); rules.NamesControl(ref.ControlID, c.ID) {
			named = append(named, c.Control)
		}
	}
	if len(named) == 1 {
		return named[0], nil
	}
	near := spell.Nearest(ref.ControlID, ids)
	if len(named) > 1 {
		refusal.Message, near = "“"+ref.ControlID+"” fits more than one control.", tools.Convert(named, func(c rules.Control) string { return c.ID })
	}
	for _, id := range near[:min(len(near), tools.MaxChoices)] {
		refusal.Field, refusal.Choices = "control_id", append(refusal.Choices, tools.Choice{ID: id, Name: all[slices.Index(ids, id)].Title})
	}
	return rules.Control{}, refusal
}

// brief leaves out the description, as a list does.
func brief(c store.StoredControl) rules.Control {
	c.Description = ""
	return c.Control
}
