package queue

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// UnknownOwnersShown is how many unknown owners a worklist names.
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

// addUnknownOwners adds nothing if there is none.
func (w *Worklist) addUnknownOwners(c *tools.Context) error {
	people, err := c.UnknownOwners()
	if err != nil || len(people) == 0 {
		return err
	}
	first := tools.PageOf(people, store.Page{Limit: UnknownOwnersShown})
	shown, err := store.Gather(c.Tx, first, func(p rules.Person) (UnknownOwner, error) { return unknownOwnerOf(c, p) })
	if err != nil {
		return err
	}
	w.UnknownOwners = &UnknownOwners{Owners: shown, Total: len(people)}
	return nil
}

func unknownOwnerOf(c *tools.Context, person rules.Person) (UnknownOwner, error) {
	const productsShown = 3
	ids, err := c.OwnedIDs(person)
	if err != nil {
		return UnknownOwner{}, err
	}
	first, err := store.Gather(c.Tx, tools.PageOf(ids, store.Page{Limit: productsShown}), c.Product)
	if err != nil {
		return UnknownOwner{}, err
	}
	products := tools.Convert(first, tools.ProductVersionOf)
	return UnknownOwner{Person: person, Products: products, ProductsTotal: len(ids)}, nil
}

// UnknownOwnersCard tells a reviewer that owners have missed news.
func UnknownOwnersCard(u UnknownOwners) card.Card {
	const footer = "I will not write about them again. They stay in my Home tab until this is fixed."
	c := card.Card{Mark: card.Warning, Title: u.title(), Footer: card.Text{card.Plain(footer)}}
	c.Add("", u.lines(false)...)
	return c
}

func (u UnknownOwners) title() string {
	return card.Count(u.Total, "owner") + " whom I cannot reach in Slack"
}

func (u UnknownOwners) lines(mayChangeOwners bool) []card.Line {
	var lines []card.Line
	for _, owner := range u.Owners {
		var names []string
		for _, product := range owner.Products {
			names = append(names, card.Clip(product.ProductName, 80))
		}
		who := card.Strong(card.Clip(owner.Person.String(), 160))
		line := card.NewLine(card.Bullet, who, card.Plain(" owns "+card.AndMore(names, owner.ProductsTotal)))
		if mayChangeOwners && len(owner.Products) > 0 {
			line.Actions = []card.Action{card.FormButton("Change owners", "edit", owner.Products[0].ProductID)}
		}
		lines = append(lines, line)
	}
	if more := u.Total - len(u.Owners); more > 0 {
		lines = append(lines, card.PlainLine("And "+card.Number(more)+" more."))
	}
	lines[len(lines)-1].Note = "No full member of this workspace has that address or id, so they are told nothing. " +
		"An admin can name another owner."
	return lines
}
