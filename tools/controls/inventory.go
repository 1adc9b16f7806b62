package controls

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Ref is the argument of a tool that is about one control.
type Ref struct {
	ControlID string `json:"control_id" jsonschema:"Such as NIST-AU-2 or CIS-8.2"`
}

// An inventory is all controls, in the order of their numbers.
type inventory []store.StoredControl

// loadInventory refuses an empty inventory, because it has no gap, and that would look like good news.
func loadInventory(c *tools.Context) (inventory, error) {
	all, err := c.Controls()
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		const message = "There are no controls yet. An admin can add them with prodsec controls import."
		return nil, tools.Refuse(tools.NotFound, message)
	}
	return all, nil
}

// find takes an id as people write it, with or without its framework. It never guesses: it refuses with choices.
func (all inventory) find(typed string) (rules.Control, error) {
	key := rules.ControlKey(typed)
	var fitting inventory
	for _, c := range all {
		if rules.ControlKey(c.ID) == key {
			return c.Control, nil
		}
		if rules.NamesControl(typed, c.ID) {
			fitting = append(fitting, c)
		}
	}

	switch len(fitting) {
	case 0:
		refusal := tools.Refuse(tools.NotFound, "There is no control “%s”.", typed)
		return rules.Control{}, withChoices(refusal, all.nearest(typed))
	case 1:
		return fitting[0].Control, nil
	default:
		refusal := tools.Refuse(tools.NotFound, "“%s” fits more than one control.", typed)
		return rules.Control{}, withChoices(refusal, fitting)
	}
}

// nearest returns the controls whose ids are spelled almost as typed.
func (all inventory) nearest(typed string) inventory {
	ids := tools.Convert(all, func(c store.StoredControl) string { return c.ID })
	var near inventory
	for _, id := range spell.Nearest(typed, ids) {
		near = append(near, all[slices.Index(ids, id)])
	}
	return near
}

func withChoices(refusal *tools.Refusal, choices inventory) *tools.Refusal {
	for _, c := range choices[:min(len(choices), tools.MaxChoices)] {
		refusal.Field = "control_id"
		refusal.Choices = append(refusal.Choices, tools.Choice{ID: c.ID, Name: c.Title})
	}
	return refusal
}

// byNumber returns the control with a number that a search has returned.
func (all inventory) byNumber(number int) store.StoredControl {
	i, _ := slices.BinarySearchFunc(all, number, func(c store.StoredControl, number int) int {
		return cmp.Compare(c.Number, number)
	})
	return all[i]
}

// brief leaves out the description, which a list does not show.
func brief(c store.StoredControl) rules.Control {
	c.Description = ""
	return c.Control
}

var statusMarks = map[rules.ControlStatus]card.Mark{
	rules.Implemented:    card.Done,
	rules.Partial:        card.Warning,
	rules.NotImplemented: card.Missing,
	rules.NotAssessed:    card.Question,
}

// controlLine draws a control in a list.
func controlLine(c rules.Control) card.Line {
	return card.Line{
		Mark:    statusMarks[c.Status],
		Text:    card.Text{card.Strong(c.ID), card.Plain("  " + card.Clip(c.Title, 150))},
		Note:    controlNote(c),
		Actions: []card.Action{card.Button("Open", "get_control", Ref{ControlID: c.ID})},
	}
}

func controlNote(c rules.Control) string {
	return card.Join(card.Words(c.Status), c.Framework, cmp.Or(c.Owner, "no owner"))
}
