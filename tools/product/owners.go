package product

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
)

const maxOwners = 20

// setOwners keeps what is known of an owner who stays, such as their Slack id.
func (e *productEdit) setOwners(owners []rules.Person, isNew bool) error {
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
	case !isNew && !same && e.Context.Caller.Role < tools.Admin:
		return &tools.Refusal{Code: tools.Forbidden, Field: "owners", Message: "Only admins may reassign owners."}
	}
	e.Product.Owners = next
	return nil
}
