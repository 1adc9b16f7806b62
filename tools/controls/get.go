package controls

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
)

// Detail is one control in full.
type Detail struct {
	rules.Control
	// Mapped are the inventory's controls that it maps to, or that map to it.
	Mapped   []rules.Control `json:"mapped"`
	Services []Coverage      `json:"services"`
}

// SourceName implements [tools.SourcedResult].
func (d Detail) SourceName() string { return d.ID }

// Coverage counts the products whose current version needs a service that is evidence of the control.
type Coverage struct {
	Service  string `json:"service"`
	Required int    `json:"required"`
	Complete int    `json:"complete"`
	// Waived counts the products that are excused from the service. They are not evidence.
	Waived int `json:"waived"`
}

var getControl = tools.Define(tools.Tool[Ref, Detail]{
	Name: "get_control",
	Description: "One security control: what it asks, its status and owner, its mappings, " +
		"and how many products have completed the testing that evidences it.",
	Class:     tools.Read,
	Needs:     tools.Reviewer,
	Run:       get,
	Card:      detailCard,
	Questions: getQuestions,
})

func get(c *tools.Context, in Ref) (Detail, error) {
	all, err := loadInventory(c)
	if err != nil {
		return Detail{}, err
	}
	control, err := all.find(in.ControlID)
	if err != nil {
		return Detail{}, err
	}
	services, err := coverageOf(c, control.ID)
	if err != nil {
		return Detail{}, err
	}

	mapped := []rules.Control{}
	for _, other := range all {
		if control.MapsTo(other.Control) {
			mapped = append(mapped, brief(other))
		}
	}
	return Detail{Control: control, Mapped: mapped, Services: services}, nil
}

// coverageOf returns a count for each service that the policy names as evidence of the control.
func coverageOf(c *tools.Context, id string) ([]Coverage, error) {
	isThisControl := func(named string) bool { return rules.NamesControl(named, id) }
	all := []Coverage{}
	for _, service := range c.Policy.Services() {
		if slices.ContainsFunc(c.Policy.Controls[service], isThisControl) {
			all = append(all, Coverage{Service: service})
		}
	}
	if len(all) == 0 {
		return all, nil
	}

	counts, err := portfolio.CountServices(c)
	if err != nil {
		return nil, err
	}
	for i := range all {
		n := counts[all[i].Service]
		all[i].Required, all[i].Complete, all[i].Waived = n.Required, n.Complete, n.Waived
	}
	return all, nil
}

func detailCard(_ card.Layout, r Detail) card.Card {
	c := card.Card{
		Mark:     statusMarks[r.Status],
		Title:    card.Join(r.ID, r.Title),
		Subtitle: card.Text{card.Plain(controlNote(r.Control))},
	}
	if r.Description != "" {
		c.Add("", card.PlainLine(card.Clip(r.Description, 2500)))
	}
	c.Add("Evidenced by", card.Lines(r.Services, coverageLine)...)
	c.Add("Maps to", mappingLines(r)...)
	return c
}

func coverageLine(c Coverage) card.Line {
	const format = "  complete in %s of %s that it is required of"
	counts := card.Plainf(format, card.Number(c.Complete), card.Count(c.Required, "product"))
	line := card.NewLine(card.Bullet, card.Strong(c.Service), counts)
	if c.Waived > 0 {
		line.Note = "Waived in " + card.Number(c.Waived) + "."
	}
	return line
}

func mappingLines(r Detail) []card.Line {
	const shown = 12
	lines := card.Lines(r.Mapped[:min(len(r.Mapped), shown)], controlLine)
	if more := len(r.Mapped) - shown; more > 0 {
		lines = append(lines, card.FaintLine("And "+card.Number(more)+" more."))
	}

	var unknown []string
	for _, id := range r.Mappings {
		isNamed := func(c rules.Control) bool { return rules.NamesControl(id, c.ID) }
		if !slices.ContainsFunc(r.Mapped, isNamed) {
			unknown = append(unknown, id)
		}
	}
	if len(unknown) > 0 {
		ids := card.Clip(strings.Join(unknown, ", "), 500)
		lines = append(lines, card.FaintLine("Not in the inventory: "+ids))
	}
	return lines
}
