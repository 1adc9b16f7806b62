package portfolio

// This file has the parts of the index that describe a product, whatever its versions, and the search in them.

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store/codec"
	"prodsec/tools"
)

var (
	// profiles has one entry for each product.
	profiles = tools.NewIndex("profiles", profileOf, codeProfile)
	// ownerships has an entry for each owner of a product.
	ownerships = tools.NewIndex("owners", ownersOf, tools.CodePerson)
)

// A profile is what the filters need to know about a product itself.
type profile struct {
	// id and name are folded.
	id, name          string
	kind, environment string
	labels            []rules.Label
	mergedInto        string
}

func profileOf(_ *tools.Context, versions []tools.IndexedVersion) ([]profile, error) {
	p := versions[0].Product
	return []profile{{
		id:          rules.Fold(p.ID),
		name:        rules.Fold(p.Name),
		kind:        p.Type,
		environment: p.Environment,
		labels:      p.Labels,
		mergedInto:  p.MergedInto,
	}}, nil
}

func ownersOf(_ *tools.Context, versions []tools.IndexedVersion) ([]rules.Person, error) {
	return versions[0].Product.Owners, nil
}

func codeProfile(c *codec.Coder, p *profile) {
	c.String(&p.id)
	c.String(&p.name)
	c.String(&p.kind)
	c.String(&p.environment)
	codec.List(c, &p.labels, func(c *codec.Coder, l *rules.Label) {
		c.String(&l.Name)
		c.String(&l.Value)
	})
	c.String(&p.mergedInto)
}

// A productSet is the products that meet a filter. It is empty until it is filled.
type productSet struct {
	ids map[string]bool
	// parts are those of the index that fill reads.
	parts []tools.IndexPart
	fill  func(c *tools.Context, ids map[string]bool) error
}

func withProfile(meets func(*profile) bool) *productSet {
	fill := func(c *tools.Context, ids map[string]bool) error {
		return profiles.Each(c, func(productID string, entries []profile) {
			if meets(&entries[0]) {
				ids[productID] = true
			}
		})
	}
	return &productSet{parts: []tools.IndexPart{profiles}, fill: fill}
}

func withOwner(meets func(rules.Person) bool) *productSet {
	fill := func(c *tools.Context, ids map[string]bool) error {
		return ownerships.Each(c, func(productID string, owners []rules.Person) {
			if slices.ContainsFunc(owners, meets) {
				ids[productID] = true
			}
		})
	}
	return &productSet{parts: []tools.IndexPart{ownerships}, fill: fill}
}

// mentioning is the products whose id, name, type or owner contains query, or into which one was merged whose id or
// name does.
func mentioning(query string) *productSet {
	wanted := rules.Fold(query)
	isIn := func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) }
	byOwner := withOwner(func(p rules.Person) bool { return isIn(p.Name + " " + p.Email + " " + p.SlackID) })

	fill := func(c *tools.Context, ids map[string]bool) error {
		err := profiles.Each(c, func(productID string, entries []profile) {
			p := &entries[0]
			isNamed := strings.Contains(p.id, wanted) || strings.Contains(p.name, wanted)
			if isNamed && p.mergedInto != "" {
				ids[p.mergedInto] = true
			}
			if isNamed || isIn(p.kind) {
				ids[productID] = true
			}
		})
		if err != nil {
			return err
		}
		return byOwner.fill(c, ids)
	}
	return &productSet{parts: []tools.IndexPart{profiles, ownerships}, fill: fill}
}
