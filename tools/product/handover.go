package product

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Handover is the arguments of reassign_owner.
type Handover struct {
	From string `json:"from" max:"500" jsonschema:"The leaver's e-mail address or Slack user id"`
	To   string `json:"to" max:"500" jsonschema:"Who takes their products"`
}

// HandedOver is the result of reassign_owner.
type HandedOver struct {
	From rules.Person `json:"from"`
	To   rules.Person `json:"to"`
	// Total counts the products, and Products names the first of them.
	Total    int      `json:"total"`
	Products []string `json:"products"`
}

// Preview implements [tools.Previewer].
func (h HandedOver) Preview(t tools.Tense) []string {
	return []string{
		fmt.Sprintf("%d of %s's products", h.Total, h.From.Label()),
		fmt.Sprintf("%s %s the owner of %s", t.Verb("made", "make"), h.To, strings.Join(h.Products, ", ")),
	}
}

var reassignOwner = tools.Define(tools.Tool[Handover, HandedOver]{
	Name:          "reassign_owner",
	Description:   "Hand all of one person's products to another, in one step.",
	Class:         tools.Write,
	Audience:      tools.Members,
	Needs:         tools.Admin,
	OpenToRetired: true, // a leaver keeps no access to a retired product's record
	Run:           reassign,
	Card:          handoverCard,
	Forms: []tools.Form{{
		Name:      "handover",
		Command:   "handover",
		Button:    "Hand over a leaver's products",
		AnyPerson: []string{"from"}, // a leaver may be deactivated already
		Build:     handoverForm,
	}},
	Help:      []tools.Help{{Ask: "/prodsec handover", Gives: "give a leaver's products to someone else"}},
	Questions: handoverQuestions,
})

// maxHandedOver limits the names in a [HandedOver].
const maxHandedOver = 20

func reassign(c *tools.Context, in Handover) (HandedOver, error) {
	from, err := rules.ParsePerson(in.From)
	if err != nil {
		return HandedOver{}, tools.BadArgument("from", "%v.", err)
	}
	to, err := rules.ParsePerson(in.To)
	if err != nil {
		return HandedOver{}, tools.BadArgument("to", "%v.", err)
	}
	if to.Is(from) {
		return HandedOver{}, tools.BadArgument("to", "That is the same person.")
	}

	owned, err := c.OwnedWithRetired(from)
	if err != nil {
		return HandedOver{}, err
	}
	if len(owned) == 0 {
		return HandedOver{}, tools.Refuse(tools.NotFound, "%s owns no product.", from.Label()).On("from")
	}

	out := HandedOver{From: from, To: to, Total: len(owned)}
	for _, f := range owned {
		if err := replaceOwner(newEdit(c, f), from, to); err != nil {
			return HandedOver{}, err
		}
		if len(out.Products) < maxHandedOver {
			out.Products = append(out.Products, f.Product.Name)
		}
	}
	return out, nil
}

func replaceOwner(e *productEdit, from, to rules.Person) error {
	others := slices.DeleteFunc(slices.Clone(e.Product.Owners), from.Is)
	if err := e.apply(update{owners: append(others, to)}); err != nil {
		return err
	}
	return e.NotifyOwners()
}

func handoverCard(_ card.Layout, h HandedOver) card.Card {
	text := fmt.Sprintf("%s now owns the %s that %s did.", h.To.Label(), card.Count(h.Total, "product"), h.From.Label())
	c := card.Notice(card.Done, text)
	c.Footer = card.Text{card.Plain(card.AndMore(h.Products, h.Total))}
	return c
}

func handoverForm(*tools.Context, tools.FormRequest) (card.Form, error) {
	return card.Form{
		Title:  "Hand over products",
		Submit: "Hand over",
		Fields: []card.Field{
			{Name: "from", Label: "Who is leaving", Kind: card.PersonField, Optional: true},
			{
				Name:     "from~address",
				Label:    "Or their e-mail address",
				Optional: true,
				Hint:     "For someone whose account is already deactivated.",
			},
			{Name: "to", Label: "Who takes over", Kind: card.PersonField},
		},
	}, nil
}
