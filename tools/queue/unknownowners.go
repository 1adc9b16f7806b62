package queue

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// UnknownOwnersShown is how many of them a worklist names.
const UnknownOwnersShown = 5

// UnknownOwners are the owners who are not full members of the Slack workspace, and so are told nothing.
type UnknownOwners struct {
	// Owners are the first of Total.
	Owners []UnknownOwner `json:"owners"`
	Total  int            `json:"total"`
}

// An UnknownOwner is one of them, with the first of their products.
type UnknownOwner struct {
	Person        rules.Person           `json:"person"`
	Products      []tools.ProductVersion `json:"products"`
	ProductsTotal int                    `json:"products_total"`
}

// unknownOwnersOf returns nil if there is none.
func unknownOwnersOf(c *tools.Context) (*UnknownOwners, error) {
	people, err := c.UnknownOwners()
	if err != nil || len(people) == 0 {
		return nil, err
	}
	unknown := &UnknownOwners{Total: len(people)}
	for _, person := range tools.Window(people, store.Page{Limit: UnknownOwnersShown}) {
		owned, err := c.OwnedBy(person)
		if err != nil {
			return nil, err
		}
		products := tools.Convert(tools.Window(owned, store.Page{Limit: 3}), tools.ProductVersionOf)
		unknown.Owners = append(unknown.Owners, UnknownOwner{Person: person, Products: products, ProductsTotal: len(owned)})
	}
	return unknown, nil
}

// UnknownOwnersCard tells a reviewer that owners have missed news.
func UnknownOwnersCard(u UnknownOwners) card.Card {
	c := card.Card{Mark: card.Warning, Title: unknownOwnersTitle(u)}
	c.Add("", unknownOwnerLines(u, false)...)
	c.Footer = card.Text{card.Plain("I will not write about them again. They stay in my Home tab until this is fixed.")}
	return c
}

func unknownOwnersTitle(u UnknownOwners) string {
	return card.Count(u.Total, "owner") + " whom I cannot reach in Slack"
}

func unknownOwnerLines(u UnknownOwners, mayChangeOwners bool) []card.Line {
	lines := card.Lines(u.Owners, func(o UnknownOwner) card.Line {
		names := tools.Convert(o.Products, func(s tools.ProductVersion) string { return card.Clip(s.ProductName, 80) })
		l := card.NewLine(card.Bullet, card.Strong(card.Clip(o.Person.String(), 160)), card.Plain(" owns "+card.AndMore(names, o.ProductsTotal)))
		if mayChangeOwners && len(o.Products) > 0 {
			l.Actions = []card.Action{tools.FormButton("Change owners", "edit", tools.ProductVersion{ProductID: o.Products[0].ProductID})}
		}
		return l
	})
	if more := u.Total - len(u.Owners); more > 0 {
		lines = append(lines, card.NewLine(card.None, card.Plain("And "+card.Number(more)+" more.")))
	}
	lines[len(lines)-1].Note = "No full member of this workspace has that address or id, so they are told nothing. " +
		"An admin can name another owner."
	return lines
}
