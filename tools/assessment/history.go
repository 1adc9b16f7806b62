package assessment

import (
	"cmp"

	"prodsec/store"
	"prodsec/tools"
)

// HistoryQuery is the arguments of get_history.
type HistoryQuery struct {
	tools.ProductRef
	tools.Paging
}

// History is a page of what has happened to a product, newest first.
type History struct {
	tools.Subject
	tools.Paged
	Events []store.Event `json:"events"`
}

var getHistory = tools.New(tools.Spec{
	Name:        GetHistory,
	Cues:        historyCues,
	Class:       tools.Read,
	Description: "Who did what to a product, when and why, newest first. For its owners and for reviewers.",
}, func(c *tools.Call, in HistoryQuery) (History, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return History{}, err
	}
	c.Restrict()
	in.Limit = cmp.Or(in.Limit, 20)
	newest := f.Product.Revision - in.Offset
	events, err := c.History(f.Product.ID, newest-in.Page().Limit, newest)
	return History{Subject: tools.SubjectOf(f), Paged: tools.Paged{Total: f.Product.Revision, Offset: in.Offset}, Events: events}, err
})
