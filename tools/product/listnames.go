package product

import (
	"cmp"
	"slices"

	"prodsec/rules"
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

	var products ranking[question.ProductName]
	err := c.VisitProductNames(func(id, name, version string) {
		products.add(question.ProductName{ID: id, Name: name, Version: version}, id, sieve.Score(id, name))
	})
	if err != nil {
		return question.Names{}, err
	}
	names.Products = products.best()

	all, err := c.Owners()
	if err != nil {
		return question.Names{}, err
	}
	var owners ranking[rules.Person]
	for _, owner := range all {
		owners.add(owner, owner.ID(), sieve.Score(owner.ID(), owner.Name))
	}
	names.Owners = owners.best()

	names.Assignees, err = c.Assignees()
	if err != nil {
		return question.Names{}, err
	}
	names.Types, err = c.Types()
	if err != nil {
		return question.Names{}, err
	}
	names.Environments, err = c.Environments()
	if err != nil {
		return question.Names{}, err
	}
	names.Labels, err = labelsFor(c, sieve)
	if err != nil {
		return question.Names{}, err
	}
	if err := addControlNames(c, &names); err != nil {
		return question.Names{}, err
	}
	return names, nil
}

// labelsFor returns the labels whose name or value a text may mention.
func labelsFor(c *tools.Context, sieve question.Sieve) ([]rules.Label, error) {
	all, err := c.Labels()
	if err != nil {
		return nil, err
	}
	var labels ranking[rules.Label]
	for _, l := range all {
		labels.add(l, l.String(), sieve.Score("", l.Name)+sieve.Score("", l.Value))
	}
	return labels.best(), nil
}

// addControlNames adds nothing for a caller who may not read the inventory, since a button's label could show a name.
func addControlNames(c *tools.Context, names *question.Names) error {
	if c.Caller.Role < tools.Reviewer {
		return nil
	}
	controls, err := c.Controls()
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

// A ranking keeps the items that have a score.
type ranking[T any] []scored[T]

type scored[T any] struct {
	item  T
	id    string
	score int
}

func (r *ranking[T]) add(item T, id string, score int) {
	if score > 0 {
		*r = append(*r, scored[T]{item, id, score})
	}
}

// best returns the items with the highest scores, in the order of their ids.
func (r ranking[T]) best() []T {
	byID := func(a, b scored[T]) int { return cmp.Or(len(a.id)-len(b.id), cmp.Compare(a.id, b.id)) }
	slices.SortFunc(r, func(a, b scored[T]) int { return cmp.Or(b.score-a.score, byID(a, b)) })
	r = r[:min(len(r), maxNames)]
	slices.SortFunc(r, byID)
	return tools.Convert(r, func(s scored[T]) T { return s.item })
}
