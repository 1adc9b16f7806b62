package controls

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// ListQuery is the arguments of list_controls.
type ListQuery struct {
	Filter
	tools.Paging
}

// A List is a page of the controls that meet a filter, in the inventory's order.
type List struct {
	tools.Paged
	Filters Filter `json:"filters"`
	// Words says the filters. It follows a count, as in "3 controls".
	Words string `json:"filters_in_words,omitempty"`
	// ByStatus counts all the controls that meet the filter.
	ByStatus map[rules.ControlStatus]int `json:"by_status"`
	Controls []rules.Control             `json:"controls"`
}

var listControls = tools.Define(tools.Tool[ListQuery, List]{
	Name:        "list_controls",
	Description: "List and count the security controls that meet all the given filters.",
	Class:       tools.Read,
	Needs:       tools.Reviewer,
	Run:         list,
	Card:        listCard,
	Questions:   listQuestions,
})

func list(c *tools.Context, in ListQuery) (List, error) {
	all, err := loadInventory(c)
	if err != nil {
		return List{}, err
	}
	selector, err := newSelector(c, all, in.Filter)
	if err != nil {
		return List{}, err
	}

	byStatus := map[rules.ControlStatus]int{}
	var kept []rules.Control
	for _, control := range all {
		if selector.keeps(control) {
			byStatus[control.Status]++
			kept = append(kept, brief(control))
		}
	}
	return List{
		Paged:    tools.Paged{Total: len(kept), Offset: in.Offset},
		Filters:  selector.filter,
		Words:    card.Describe(len(kept), selector.phrases),
		ByStatus: byStatus,
		Controls: tools.PageOf(kept, in.Page()),
	}, nil
}

func listCard(_ card.Layout, r List) card.Card {
	c := card.NewList(r.Total, "control", r.Words)
	if len(r.ByStatus) > 1 && r.Filters.Status == "" {
		c.Add("", statusCounts(r.ByStatus))
	}
	c.Add("", card.Lines(r.Controls, controlLine)...)
	tools.Paginate(&c, r.Paged, len(r.Controls), "list_controls", ListQuery{Filter: r.Filters})
	return c
}
