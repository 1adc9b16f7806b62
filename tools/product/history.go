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
	Run:         runGetHistory,
	Card:        historyCard,
	Cues:        historyCues,
	Help:        []tools.Help{{Ask: "history of PRODUCT", Gives: "who did what, when and why"}},
})

func runGetHistory(c *tools.Context, in HistoryQuery) (History, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return History{}, err
	}
	c.Restrict()
	in.Limit = cmp.Or(in.Limit, 20)
	newest := f.Product.Revision - in.Offset
	events, err := c.History(f.Product.ID, newest-in.Page().Limit, newest)
	return History{ProductVersion: tools.ProductVersionOf(f), Paged: tools.Paged{Total: f.Product.Revision, Offset: in.Offset}, Events: events}, err
}

func historyCard(l card.Layout, r History) card.Card {
	c := card.Card{Title: card.Join("History", r.ProductName), Footer: card.Text{card.Plain("Times are in " + l.Zone.String())}}
	for i, e := range r.Events {
		if day := l.Date(e.At); i == 0 || day != l.Date(r.Events[i-1].At) {
			c.Sections = append(c.Sections, card.Section{Heading: day})
		}
		entry, today := readiness.DrawEvent(e), &c.Sections[len(c.Sections)-1]
		today.Lines = append(today.Lines, card.NewLine(card.None, append(card.Text{card.Code(e.At.In(l.Zone).Format("15:04")), card.Plain("  ")}, entry.Text...)...))
	}
	tools.Paginate(&c, r.Paged, len(r.Events), "get_history", tools.ProductRef{ProductID: r.ProductID})
	return c
}
