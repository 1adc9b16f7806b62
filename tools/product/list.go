package product

import (
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/readiness"
)

// Query is the arguments of list_products.
type Query struct {
	Query string `json:"query,omitempty" jsonschema:"Part of an id, name, type or owner"`
	portfolio.Filter
	tools.Paging
}

// A List is a page of products, by id.
type List struct {
	portfolio.Filtered
	Query    string            `json:"query,omitempty"`
	Products []portfolio.Match `json:"products"`
}

// Listed implements [readiness.ListResult].
func (l List) Listed() []readiness.Summary { return portfolio.Summaries(l.Products) }

var listProducts = tools.Define(tools.Tool[Query, List]{
	Name:        "list_products",
	Description: "List and count the products that meet all the given filters, with the owners and stage of each.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         list,
	Card:        listCard,
	Help:        []tools.Help{{Ask: "products", Gives: "all that is registered"}},
	Questions:   listQuestions,
	Purpose:     tools.ListsProducts,
})

func list(c *tools.Context, in Query) (List, error) {
	selector, err := portfolio.NewSelector(c, in.Filter)
	if err != nil {
		return List{}, err
	}
	if in.Query != "" {
		selector.Mentioning(in.Query)
	}
	products, filtered, err := selector.Page(portfolio.Products, in.Page())
	if err != nil {
		return List{}, err
	}
	return List{Filtered: filtered, Query: in.Query, Products: products}, nil
}

func listCard(_ card.Layout, r List) card.Card {
	description := r.Words
	if r.Query != "" {
		description = card.Sentences("matching “"+r.Query+"”", r.Words)
	}
	c := card.NewList(r.Total, "product", description)
	c.Add("", card.Lines(r.Products, productLine)...)
	r.AddUndecided(&c, "product")
	tools.Paginate(&c, r.Paged, len(r.Products), "list_products", Query{Query: r.Query, Filter: r.Repeat})
	return c
}

func productLine(m portfolio.Match) card.Line { return m.Draw(m.ProductID, card.People(m.Owners)) }
