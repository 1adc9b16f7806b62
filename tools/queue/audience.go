package queue

import (
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
)

// An Audience is the owners of the products in a batch of notices.
type Audience struct {
	Owners []rules.Person `json:"owners"`
}

var getAudience = tools.Define(tools.Tool[NewsQuery, Audience]{
	Name:        "get_news_audience",
	Description: "The owners of the products in a batch of notices.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Run:         audience,
})

func audience(c *tools.Context, in NewsQuery) (Audience, error) {
	batch, err := c.NoticesInBatch(in.Batch)
	if err != nil {
		return Audience{}, err
	}
	owners := map[string]rules.Person{}
	for productID := range batch {
		f, err := c.Product(productID)
		if err != nil {
			return Audience{}, err
		}
		for _, owner := range f.Product.Owners {
			owners[owner.InFull()] = owner
		}
	}
	people := slices.Collect(maps.Values(owners))
	return Audience{Owners: tools.OrEmpty(people)}, nil
}
