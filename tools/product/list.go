package product

import (
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Query is the arguments of list_products.
type Query struct {
	Query string `json:"query,omitempty" jsonschema:"Part of an id, name, type or owner"`
	tools.Paging
}

// A List is a page of products, by id.
type List struct {
	tools.Paged
	Query    string              `json:"query,omitempty"`
	Products []readiness.Summary `json:"products"`
}

var listProducts = tools.Define(tools.Tool[Query, List]{
	Name:        "list_products",
	Description: "The registered products, with the id, owners and readiness of each.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         runListProducts,
	Card:        listCard,
	Cues:        productListCues,
	Help:        []tools.Help{{Ask: "products", Gives: "all that is registered"}},
})

func runListProducts(c *tools.Context, in Query) (List, error) {
	all, total, err := c.Products(in.Query, in.Page())
	return List{Paged: tools.Paged{Total: total, Offset: in.Offset}, Query: in.Query, Products: readiness.Summaries(c, all)}, err
}

func listCard(l card.Layout, r List) card.Card {
	c := card.Card{Title: card.Count(r.Total, "product")}
	if r.Query != "" {
		c.Title += " matching “" + r.Query + "”"
	}
	c.Add("", card.Lines(r.Products, func(s readiness.Summary) card.Line {
		return readiness.DrawSummary(s, s.ProductID, card.People(s.Owners))
	})...)
	tools.Paginate(&c, r.Paged, len(r.Products), "list_products", Query{Query: r.Query})
	return c
}
