package owners

import (
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Query is the arguments of list_owner_requests.
type Query struct {
	ProductID string `json:"product_id,omitempty" jsonschema:"Leave it out for all that the asker may decide"`
	tools.Paging
}

// A List is a page of the open requests that the caller may decide, oldest first.
type List struct {
	tools.Paged
	ProductID string               `json:"product_id,omitempty"`
	Requests  []store.OwnerRequest `json:"requests"`
}

var listRequests = tools.Define(tools.Tool[Query, List]{
	Name:        "list_owner_requests",
	Description: "Who has asked to become an owner of the asker's products or, for a reviewer, of any.",
	Class:       tools.Read,
	Run:         list,
	Card:        listCard,
	Questions:   listQuestions,
})

func list(c *tools.Context, in Query) (List, error) {
	open, err := c.OwnerRequestsToDecide()
	if err != nil {
		return List{}, err
	}
	var out List
	if in.ProductID != "" {
		f, err := c.Load(tools.Contribute, "product_id", in.ProductID)
		if err != nil {
			return List{}, err
		}
		out.ProductID = f.Product.ID
		open = slices.DeleteFunc(open, func(r store.OwnerRequest) bool { return r.ProductID != out.ProductID })
	}
	out.Paged = tools.Paged{Total: len(open), Offset: in.Offset}
	out.Requests = tools.PageOf(open, in.Page())
	return out, nil
}

func listCard(l card.Layout, r List) card.Card {
	if r.Total == 0 {
		return card.Notice(card.None, "No request to become an owner is waiting for you.")
	}
	c := card.Card{Title: card.Count(r.Total, "request") + " to become an owner"}
	c.Footer = card.Text{card.Plain(whatOwnersSee)}
	for _, request := range r.Requests {
		c.Add("", openLine(l, request))
	}
	tools.Paginate(&c, r.Paged, len(r.Requests), "list_owner_requests", Query{ProductID: r.ProductID})
	return c
}

// openLine draws a request with the buttons that decide it.
func openLine(l card.Layout, r store.OwnerRequest) card.Line {
	line := card.NewLine(card.Waiting,
		card.Strong(r.Asked.By.Label()), card.Plain(" asks to become an owner of "), card.Strong(r.ProductName))
	if r.Asked.Reason != "" {
		line.Text = append(line.Text, card.Plain("\n“"+r.Asked.Reason+"”"))
	}
	line.Note = card.Join(r.Asked.By.ID(), r.ProductID, l.Date(r.Asked.At))
	ref := RequestRef{RequestID: r.ID}
	line.Actions = []card.Action{
		card.Button("Grant", "decide_owner_request", Decision{RequestRef: ref, Decision: "grant"}).AsPrimary(),
		card.Button("Decline", "decide_owner_request", Decision{RequestRef: ref, Decision: "decline"}),
	}
	return line
}
