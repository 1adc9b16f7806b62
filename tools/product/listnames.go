package product

import (
	"slices"

	"prodsec/store/nameindex"
	"prodsec/tools"
	"prodsec/tools/question"
)

var listNames = tools.Define(tools.Tool[question.Query, question.Names]{
	Name:               "list_names",
	Description:        "The names of products, people, services and so on that a text may mention.",
	Class:              tools.Direct,
	NeverLogsArguments: true,
	Run:                namesFor,
	Purpose:            tools.ListsNames,
})

// maxNames is the most products, owners or labels that one question is compared with.
const maxNames = 200

func namesFor(c *tools.Context, in question.Query) (question.Names, error) {
	names := question.NamesIn(c.Policy, c.Now.In(c.Zone))
	sieve := question.NewSieve(in.Text)

	products, owners, labels := sieve.Products(maxNames), sieve.Owners(maxNames), sieve.Labels(maxNames)
	var kinds nameindex.Kinds
	err := c.Together(
		func() error { return c.SearchNames(products, owners, labels, &kinds) },
		func() error { return addAssignees(c, &names) },
		func() error { return addControlNames(c, &names) },
	)
	if err != nil {
		return question.Names{}, err
	}

	names.Products = tools.Convert(products.InOrder(), func(p nameindex.Product) question.ProductName {
		return question.ProductName(p)
	})
	names.Owners = owners.InOrder()
	names.Labels = labels.InOrder()
	names.Types = kinds.Types
	names.Environments = kinds.Environments
	return names, nil
}

func addAssignees(c *tools.Context, names *question.Names) (err error) {
	names.Assignees, err = c.Assignees()
	return err
}

// addControlNames adds nothing for a caller who may not read the inventory, since a button's label could show a name.
func addControlNames(c *tools.Context, names *question.Names) error {
	if c.Caller.Role < tools.Reviewer {
		return nil
	}
	controls, err := c.ControlNames()
	if err != nil {
		return err
	}
	add := func(list *[]string, name string) {
		if name != "" && !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
	for _, control := range controls {
		add(&names.Frameworks, control.Framework)
		add(&names.Families, control.Family())
		add(&names.Teams, control.Owner)
	}
	return nil
}
