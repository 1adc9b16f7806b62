package product

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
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
	return []string{fmt.Sprintf("%d of %s's products", h.Total, h.From.Label()), t.Verb("made", "make") + " " + h.To.String() + " the owner of " + strings.Join(h.Products, ", ")}
}

var reassignOwner = tools.Define(tools.Tool[Handover, HandedOver]{
	Name:        "reassign_owner",
	Description: "Hand all of one person's products to another, in one step.",
	Class:       tools.Write,
	Audience:    tools.Members,
	Needs:       tools.Admin,
	Run:         runReassignOwner,
	Card:        handoverCard,
	Forms:       []tools.Form{{Name: "handover", Command: "handover", Button: "Hand over a leaver's products", Build: handoverForm}},
	Cues:        handoverCues,
	Help:        []tools.Help{{Ask: "/prodsec handover", Gives: "give a leaver's products to someone else"}},
})

func runReassignOwner(c *tools.Context, in Handover) (out HandedOver, err error) {
	if out.From, err = rules.ParsePerson(in.From); err != nil {
		return out, tools.BadArgument("from", "%v.", err)
	}
	if out.To, err = rules.ParsePerson(in.To); err != nil {
		return out, tools.BadArgument("to", "%v.", err)
	}
	owned, err := c.OwnedBy(out.From)
	switch {
	case err != nil:
		return out, err
	case out.To.Is(out.From):
		return out, tools.BadArgument("to", "That is the same person.")
	case len(owned) == 0:
		return out, &tools.Refusal{Code: tools.NotFound, Field: "from", Message: out.From.Label() + " owns no product."}
	}
	for _, f := range owned {
		e := newEdit(c, f)
		owners := append(slices.DeleteFunc(slices.Clone(f.Product.Owners), out.From.Is), out.To)
		if err := e.revise(revision{owners: owners}); err != nil {
			return out, err
		}
		if err := e.NotifyOwners(); err != nil {
			return out, err
		}
	}
	out.Total = len(owned)
	out.Products = tools.Convert(tools.Window(owned, store.Page{Limit: 20}), func(f rules.Facts) string { return f.Product.Name })
	return out, nil
}

func handoverCard(l card.Layout, r HandedOver) card.Card {
	c := card.Notice(card.Done, r.To.Label()+" now owns the "+card.Count(r.Total, "product")+" that "+r.From.Label()+" did.")
	c.Footer = card.Text{card.Plain(card.AndMore(r.Products, r.Total))}
	return c
}

func handoverForm(c *tools.Context, _ tools.FormRequest) (card.Form, error) {
	if c.Caller.Role < tools.Admin {
		return card.Form{}, tools.Refuse(tools.Forbidden, "Only admins may reassign owners.")
	}
	return card.Form{
		Title:  "Hand over products",
		Submit: "Hand over",
		Fields: []card.Field{
			{Name: "from", Label: "Who is leaving", Kind: card.PersonField, Optional: true},
			{Name: "from~address", Label: "Or their e-mail address", Optional: true, Hint: "For someone whose account is already deactivated."},
			{Name: "to", Label: "Who takes over", Kind: card.PersonField},
		},
	}, nil
}
