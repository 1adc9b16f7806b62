package documents

import (
	_ "embed" // for the examples
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// ListQuery is the arguments of list_documents.
type ListQuery struct {
	Selection
	tools.Paging
}

// A List is a page of the latest revisions, guides first.
type List struct {
	tools.Paged
	Selection Selection `json:"selection"`
	Documents []Info    `json:"documents"`
}

var listDocuments = tools.Define(tools.Tool[ListQuery, List]{
	Name:        "list_documents",
	Description: "The names of the guides, and of the evidence that is text, PDF, Word or draw.io.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         list,
	Card:        listCard,
	Resource:    "prodsec://documents",
	Questions:   listQuestions,
})

func list(c *tools.Context, in ListQuery) (List, error) {
	shelves, err := in.filledShelves(c)
	if err != nil {
		return List{}, err
	}
	onShelves, err := store.Gather(c.Tx, shelves, c.DocumentsOn)
	if err != nil {
		return List{}, err
	}
	all := slices.Concat(onShelves...)

	page := []Info{}
	for _, d := range tools.PageOf(all, in.Page()) {
		page = append(page, infoOf(c, d))
	}
	return List{Paged: tools.Paged{Total: len(all), Offset: in.Offset}, Selection: in.Selection, Documents: page}, nil
}

func listCard(l card.Layout, r List) card.Card {
	if r.Total == 0 {
		const text = "There is no such document that you may read. " +
			"A reviewer can add guides with prodsec documents add."
		return card.Notice(card.None, text)
	}

	var lines []card.Line
	for _, d := range r.Documents {
		lines = append(lines, d.line(l))
	}
	c := card.Card{Title: card.Count(r.Total, "document")}
	c.Add("", lines...)
	tools.Paginate(&c, r.Paged, len(r.Documents), "list_documents", ListQuery{Selection: r.Selection})
	return c
}
