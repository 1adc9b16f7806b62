package product

import (
	"cmp"
	"errors"
	"slices"

	"prodsec/store"
	"prodsec/tools"
)

// setName refuses a name that could be taken for another product, or for an assessment.
func (e *productEdit) setName(given string) error {
	if _, err := parseLine("name", given); err != nil {
		return err
	}
	name := cmp.Or(tools.OneLine(given), e.Product.Name)
	if name == "" {
		return tools.BadArgument("name", "A new product needs a name.")
	}
	if name == e.Product.Name {
		return nil
	}

	if tools.AssessmentID.MatchString(name) {
		return tools.BadArgument("name", "“%s” has the form of an assessment's id.", name)
	}
	holder, err := e.holderOf(name)
	if err != nil {
		return err
	}
	if holder != "" {
		return e.nameIsTaken(name, holder)
	}
	e.Product.Name = name
	return nil
}

// nameIsTaken refuses a name. If its holder is in no list, it says why.
func (e *productEdit) nameIsTaken(name, holderID string) error {
	holder, err := e.Context.Product(holderID)
	if err != nil && !errors.Is(err, store.ErrNotFound) { // an import's new products are stored at its end
		return err
	}
	refusal := tools.Refuse(tools.Conflict, "“%s” is already registered, as %s.", name, holderID).On("name")
	switch p := holder.Product; {
	case p.MergedInto != "":
		refusal.Message += " That has been merged into " + p.MergedInto + "."
	case p.IsRetired():
		refusal.Message += " That is retired, and a reviewer can restore it."
	}
	return refusal
}

// holderOf returns the id of another product that has this id or name, or "".
func (e *productEdit) holderOf(name string) (string, error) {
	names := e.names
	if names == nil {
		var err error
		names, err = e.Context.NamesLike(name)
		if err != nil {
			return "", err
		}
	}
	if id := names.ProductID(name); id != "" && id != e.Product.ID {
		return id, nil
	}
	similar := names.Like(name)
	isOwn := slices.ContainsFunc(similar, func(l store.Listing) bool { return l.ID == e.Product.ID })
	if isOwn || len(similar) == 0 {
		return "", nil
	}
	return similar[0].ID, nil
}
