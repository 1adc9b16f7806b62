package product

import (
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/product/roster"
)

// An Export is every product, as a file that import_products reads back unchanged.
type Export struct {
	CSV string `json:"csv"`
}

var exportProducts = tools.Define(tools.Tool[struct{}, Export]{
	Name:        "export_products",
	Description: "Every product with its answers, as CSV.",
	Class:       tools.Local,
	Needs:       tools.Reviewer,
	Run:         export,
})

func export(c *tools.Context, _ struct{}) (Export, error) {
	var rows []roster.Row
	err := c.LoadEach(store.ProductList(), func(f rules.Facts) { rows = append(rows, rowOf(f)) })
	if err != nil {
		return Export{}, err
	}
	var csv strings.Builder
	if err := roster.Write(&csv, c.Policy.Fields(), rows); err != nil {
		return Export{}, err
	}
	return Export{CSV: csv.String()}, nil
}

func rowOf(f rules.Facts) roster.Row {
	p := f.Product
	return roster.Row{
		ID:            p.ID,
		Name:          p.Name,
		Version:       p.Version,
		Type:          p.Type,
		Environment:   p.Environment,
		Channel:       p.Channel,
		RepositoryURL: p.RepositoryURL,
		TestURL:       p.TestURL,
		Owners:        p.Owners,
		Labels:        p.Labels,
		Answers:       f.Version.Answers,
	}
}
