package product

import (
	"cmp"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// HistoryQuery is the arguments of get_history.
type HistoryQuery struct {
	tools.ProductRef
	tools.Paging
}

// History is a page of what has happened to a product, newest first.
type History struct {
	tools.ProductVersion
	tools.Paged
	Events []store.Event `json:"events"`
}

var getHistory = tools.Define(tools.Tool[HistoryQuery, History]{
	Name:        "get_history",
	Description: "Who did what to a product, when and why, newest first. For its owners and for reviewers.",
	Class:       tools.Read,
	Run:         history,
	Card:        historyCard,
	Help:        []tools.Help{{Ask: "history of PRODUCT", Gives: "who did what, when and why"}},
	Questions:   historyQuestions,
})

const eventsPerPage = 20

func history(c *tools.Context, in HistoryQuery) (History, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return History{}, err
	}

	// Each event advances the revision by one, so a page is a range of revisions.
	newest := f.Product.Revision - in.Offset
	events, err := c.History(f.Product.ID, newest-cmp.Or(in.Limit, eventsPerPage), newest)
	if err != nil {
		return History{}, err
	}
	return History{
		ProductVersion: tools.ProductVersionOf(f),
		Paged:          tools.Paged{Total: f.Product.Revision, Offset: in.Offset},
		Events:         events,
	}, nil
}

// historyCard has a section for each day.
func historyCard(l card.Layout, h History) card.Card {
	c := card.Card{
		Title:  card.Join("History", h.ProductName),
		Footer: card.Text{card.Plain("Times are in " + l.Zone.String())},
	}
	lastDay := ""
	for _, e := range h.Events {
		if day := l.Date(e.At); day != lastDay {
			c.Sections = append(c.Sections, card.Section{Heading: day})
			lastDay = day
		}
		section := &c.Sections[len(c.Sections)-1]
		section.Lines = append(section.Lines, eventLine(l, e))
	}
	tools.Paginate(&c, h.Paged, len(h.Events), "get_history", tools.ProductRef{ProductID: h.ProductID})
	return c
}

func eventLine(l card.Layout, e store.Event) card.Line {
	line := card.NewLine(card.None, card.Code(e.At.In(l.Zone).Format("15:04")), card.Plain("  "))
	line.Text = append(line.Text, readiness.DrawEvent(e).Text...)
	return line
}
