package assessment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

const maxOwners = 20

// setOwners keeps what is known of an owner who stays, such as their Slack id.
func (e *edit) setOwners(owners []rules.Person, isNew bool) error {
	if len(owners) == 0 {
		return nil
	}
	var next []rules.Person
	for _, owner := range owners {
		if err := tools.CheckText("owners", owner.String(), tools.MaxLine); err != nil {
			return err
		}
		if i := slices.IndexFunc(e.Product.Owners, owner.Is); i >= 0 {
			known := e.Product.Owners[i]
			known.Name = cmp.Or(owner.Name, known.Name)
			owner = known
		}
		if !slices.ContainsFunc(next, owner.Is) {
			next = append(next, owner)
		}
	}
	same := len(next) == len(e.Product.Owners) && !slices.ContainsFunc(next, func(p rules.Person) bool { return !e.Product.OwnedBy(p) })
	switch {
	case len(next) > maxOwners:
		return tools.BadArgument("owners", "A product can have at most %d owners.", maxOwners)
	case !isNew && !same && e.call.Caller.Role < tools.Admin:
		return &tools.Refusal{Code: tools.Forbidden, Field: "owners", Message: "Only admins may reassign owners."}
	}
	e.Product.Owners = next
	return nil
}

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
func (h HandedOver) Preview() []string {
	return []string{fmt.Sprintf("%d of %s's products", h.Total, h.From.Label()), "made " + h.To.String() + " the owner of " + strings.Join(h.Products, ", ")}
}

var reassignOwner = tools.New(tools.Spec{
	Name:        ReassignOwner,
	Cues:        handoverCues,
	Class:       tools.Write,
	Needs:       tools.Admin,
	Description: "Hand all of one person's products to another, in one step.",
}, func(c *tools.Call, in Handover) (out HandedOver, err error) {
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
		e := &edit{call: c, Facts: f}
		owners := append(slices.DeleteFunc(slices.Clone(f.Product.Owners), out.From.Is), out.To)
		if err := e.tell(rules.Team, e.revise(revision{owners: owners})); err != nil {
			return out, err
		}
	}
	out.Total = len(owned)
	out.Products = tools.Convert(tools.Window(owned, store.Page{Limit: 20}), func(f rules.Facts) string { return f.Product.Name })
	return out, nil
})
