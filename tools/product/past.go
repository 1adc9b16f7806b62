package product

import (
	"errors"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// A past is a product's stored versions and assessments. It loads each once, when it is first asked for.
type past struct {
	call      *tools.Context
	productID string

	versions map[string]*rules.Version
	assessed []rules.Facts
	isLoaded bool // whether assessed is
}

func newPast(c *tools.Context, productID string) *past { return &past{call: c, productID: productID} }

// version returns nil if the product has never had a version of that name.
func (p *past) version(name string) (*rules.Version, error) {
	if v, ok := p.versions[name]; ok {
		return v, nil
	}
	v, err := p.call.Version(p.productID, name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if p.versions == nil {
		p.versions = map[string]*rules.Version{}
	}
	p.versions[name] = nil
	if err == nil {
		p.versions[name] = &v
	}
	return p.versions[name], nil
}

// assessments returns them oldest first.
func (p *past) assessments() ([]rules.Facts, error) {
	if p.isLoaded {
		return p.assessed, nil
	}
	all, err := p.call.AssessmentsOf(p.productID)
	if err != nil {
		return nil, err
	}
	p.assessed = all
	p.isLoaded = true
	return all, nil
}
