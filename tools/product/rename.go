package product

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

func (e *productEdit) rename(name string) error {
	if tools.AssessmentID.MatchString(name) {
		return tools.BadArgument("name", "“%s” has the form of an assessment's id.", name)
	}
	holder, err := e.holderOf(name)
	if err != nil {
		return err
	}
	if holder != "" {
		return &tools.Refusal{Code: tools.Conflict, Field: "name", Message: "“" + name + "” is already registered, as " + holder + "."}
	}
	e.Product.Name = name
	return nil
}

// holderOf returns the id of the other product that name already stands for, or "".
func (e *productEdit) holderOf(name string) (string, error) {
	if e.names == nil {
		names, err := e.Context.Names()
		if err != nil {
			return "", err
		}
		e.names = names
	}
	if id := e.names.ProductID(name); id != "" && id != e.Product.ID {
		return id, nil
	}
	namesakes := e.names.Like(name)
	isOwn := slices.ContainsFunc(namesakes, func(l store.Listing) bool { return l.ID == e.Product.ID })
	if isOwn || len(namesakes) == 0 {
		return "", nil
	}
	return namesakes[0].ID, nil
}

// formerNames has, by [rules.NameKey], the names that products have been renamed from.
type formerNames map[string][]store.Listing

func loadFormerNames(c *tools.Context) (formerNames, error) {
	all, err := c.FormerNames()
	if err != nil {
		return nil, err
	}
	former := formerNames{}
	for _, listing := range all {
		key := rules.NameKey(listing.Name)
		former[key] = append(former[key], listing)
	}
	return former, nil
}

// holders returns the ids of the products that once had the name.
func (f formerNames) holders(name string) []string {
	if len(f) == 0 {
		return nil
	}
	return slices.Compact(tools.Convert(f[rules.NameKey(name)], func(l store.Listing) string { return l.ID }))
}

// has reports whether the product has been renamed from name. If only its spelling
// has changed, the spelling must be the former one.
func (f formerNames) has(p rules.Product, name string) bool {
	key := rules.NameKey(name)
	respelled := key == rules.NameKey(p.Name)
	return slices.ContainsFunc(f[key], func(l store.Listing) bool { return l.ID == p.ID && (!respelled || l.Name == name) })
}
