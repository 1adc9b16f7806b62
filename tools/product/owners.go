package product

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
)

func parseOwners(texts []string) ([]rules.Person, error) {
	var owners []rules.Person
	for _, text := range texts {
		owner, err := rules.ParsePerson(text)
		if err != nil {
			return nil, tools.BadArgument("owners", "%v.", err)
		}
		owners = append(owners, owner)
	}
	return owners, nil
}

// setOwners replaces the list, unless given is empty. Only an admin may change who owns a registered product.
func (e *productEdit) setOwners(given []rules.Person) error {
	if len(given) == 0 {
		return nil
	}
	var owners []rules.Person
	for _, owner := range given {
		if err := tools.CheckText("owners", owner.String(), tools.MaxLine); err != nil {
			return err
		}
		owner = e.withKnownDetails(owner)
		if !slices.ContainsFunc(owners, owner.Is) {
			owners = append(owners, owner)
		}
		if len(owners) > rules.MaxOwners { // at once, since each owner is compared with those before
			return tools.BadArgument("owners", "A product can have at most %d owners.", rules.MaxOwners)
		}
	}

	isChanged := len(owners) != len(e.Product.Owners) || hasNewOwner(e.Product, owners)
	if isChanged && !e.isNew() && e.Context.Caller.Role < tools.Admin {
		return onlyAdminsSetOwners()
	}
	e.Product.Owners = owners
	return nil
}

func onlyAdminsSetOwners() error {
	const message = "Only admins may reassign owners. To add one, use Add a teammate on the Details, or add_owner."
	return tools.Refuse(tools.Forbidden, message).On("owners")
}

// withKnownDetails keeps what is stored about a present owner, such as their Slack id.
func (e *productEdit) withKnownDetails(owner rules.Person) rules.Person {
	i := slices.IndexFunc(e.Product.Owners, owner.Is)
	if i < 0 {
		return owner
	}
	known := e.Product.Owners[i]
	known.Name = cmp.Or(owner.Name, known.Name)
	return known
}

// hasNewOwner reports whether one of the people does not own p.
func hasNewOwner(p rules.Product, people []rules.Person) bool {
	return slices.ContainsFunc(people, func(person rules.Person) bool { return !p.OwnedBy(person) })
}
