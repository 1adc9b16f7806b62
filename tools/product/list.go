package product

import (
	_ "embed"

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
	tools.Paged
	Query    string              `json:"query,omitempty"`
	Products []readiness.Summary `json:"products"`
}

// Listed implements [readiness.ListResult].
func (l List) Listed() []readiness.Summary { return l.Products }

var listProducts = tools.Define(tools.Tool[Query, List]{
	Name:        "list_products",
	Description: "The registered products, with the id, owners and readiness of each.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         list,
	Card:        listCard,
	Cues:        listCues,
	Help:        []tools.Help{{Ask: "products", Gives: "all that is registered"}},
})

var listCues = tools.Cues{
	Topic:    "all products",
	Purpose:  tools.ListsProducts,
	Examples: listExamples,
	Core:     true,
	Sure: "products, list everything, show everything, which teams, everything ... registered, " +
		"everything ... track, what ... registered, which ... ready, what ... ready, who ... ready, " +
		"what does ... own, inventory, catalog, catalogue, product list, product ids, all ... product, " +
		"in the name, all ... apps",
	Likely: "apps, applications, registered",
}

//go:embed examples/list_products.txt
var listExamples string

func list(c *tools.Context, in Query) (List, error) {
	page, total, err := c.Products(in.Query, in.Page())
	if err != nil {
		return List{}, err
	}
	return List{
		Paged:    tools.Paged{Total: total, Offset: in.Offset},
		Query:    in.Query,
		Products: readiness.Summaries(c, page),
	}, nil
}

func listCard(_ card.Layout, r List) card.Card {
	c := card.Card{Title: card.Count(r.Total, "product")}
	if r.Query != "" {
		c.Title += " matching “" + r.Query + "”"
	}
	c.Add("", card.Lines(r.Products, productLine)...)
	tools.Paginate(&c, r.Paged, len(r.Products), "list_products", Query{Query: r.Query})
	return c
}

func productLine(s readiness.Summary) card.Line {
	return readiness.DrawSummary(s, s.ProductID, card.People(s.Owners))
}
