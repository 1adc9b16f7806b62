package sca

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// Coverage says how much of the portfolio a search could see.
type Coverage struct {
	// Searched counts the products that have an SBOM, and WithoutSBOM the others, of which nothing is known.
	Searched    int `json:"searched"`
	WithoutSBOM int `json:"without_sbom"`
	// OwnOnly means that both count only the caller's own products.
	OwnOnly bool `json:"own_only,omitempty"`
	// Only names the one product that was asked about, if one was.
	Only string `json:"only,omitempty"`
}

// Within is the optional argument that narrows a search.
type Within struct {
	ProductID string `json:"product_id,omitempty" jsonschema:"Search this product alone"`
}

// A Shipper is a product, and the SBOM by which it is known to ship something.
type Shipper struct {
	tools.Subject
	SBOM scan.Source `json:"sbom"`
}

// shipments gives the newest SBOM of each product whose restricted data the caller may see.
func (w Within) shipments(c *tools.Call) ([]store.Shipment, Coverage, error) {
	c.Restrict()
	if w.ProductID != "" {
		f, err := tools.ProductRef(w).Load(c, tools.Contribute)
		if err != nil {
			return nil, Coverage{}, err
		}
		one, err := c.Shipments(f.Product.ID)
		return one, Coverage{Searched: len(one), WithoutSBOM: 1 - len(one), Only: f.Product.Name}, err
	}
	all, err := c.Shipments("")
	if err != nil {
		return nil, Coverage{}, err
	}
	if c.Caller.Role >= tools.Reviewer {
		total, err := c.CountProducts()
		return all, Coverage{Searched: len(all), WithoutSBOM: total - len(all)}, err
	}
	owned, err := c.OwnedBy(c.Caller.Person)
	all = slices.DeleteFunc(all, func(s store.Shipment) bool {
		return !slices.ContainsFunc(owned, func(f rules.Facts) bool { return f.Product.ID == s.ProductID })
	})
	return all, Coverage{Searched: len(all), WithoutSBOM: len(owned) - len(all), OwnOnly: true}, err
}

func shipperOf(c *tools.Call, s store.Shipment) (Shipper, rules.Facts, error) {
	f, err := c.Product(s.ProductID)
	return Shipper{tools.SubjectOf(f), scan.Source{EvidenceID: s.EvidenceID, Review: s.Review, Version: s.Version}}, f, err
}

// ComponentQuery is the arguments of find_component.
type ComponentQuery struct {
	Name  string `json:"name" jsonschema:"A package's name, such as log4j-core or golang.org/x/net"`
	Below string `json:"below_version,omitempty" jsonschema:"Only versions lower than this one"`
	Within
	tools.Paging
}

// ComponentSearch is a page of the products that ship a component.
type ComponentSearch struct {
	Name  string `json:"name"`
	Below string `json:"below_version,omitempty"`
	tools.Paged
	Matches []ComponentMatch `json:"matches"`
	// NotBelow counts the products that ship it only at or above the version.
	NotBelow int `json:"not_below,omitempty"`
	// Similar are other shipped components whose names begin in the same way.
	Similar []string `json:"similar"`
	Coverage
}

// A ComponentMatch is one product's share of a search.
type ComponentMatch struct {
	Shipper
	Components []Shipped `json:"components"`
}

// Shipped is a package that a search has found.
type Shipped struct {
	rules.Package
	// Unsure marks one whose version cannot be compared, and so may be below.
	Unsure bool `json:"unsure,omitempty"`
}

var findComponent = tools.NewPrepared(tools.Spec{
	Name:        FindComponent,
	Cues:        findCues,
	Class:       tools.Read,
	Description: "Which products ship a package, or versions of it below a given one, by their newest SBOMs, and who owns them.",
}, checkQuery, func(c *tools.Call, in ComponentQuery) (ComponentSearch, error) {
	out := ComponentSearch{Name: in.Name, Below: in.Below, Matches: []ComponentMatch{}}
	all, coverage, err := in.shipments(c)
	if err != nil {
		return out, err
	}
	if out.Coverage = coverage; coverage.OwnOnly && coverage.Searched+coverage.WithoutSBOM == 0 {
		return out, tools.Refuse(tools.Forbidden, "What a product ships is for its owners and for reviewers, and you own no product.")
	}
	candidates, err := c.ComponentsCalled(sbom.ShortName(in.Name))
	if err != nil {
		return out, err
	}
	page, visible := in.Page(), map[int]bool{}
	for _, s := range all {
		visible[s.Inventory] = true
		shipped, others := in.pick(candidates[s.Inventory])
		if len(shipped) == 0 {
			out.NotBelow += min(others, 1)
		} else if out.Total++; out.Total > page.Offset && len(out.Matches) < page.Limit {
			shipper, _, err := shipperOf(c, s)
			if err != nil {
				return out, err
			}
			out.Matches = append(out.Matches, ComponentMatch{shipper, shipped})
		}
	}
	similar, err := c.ShortNamesFrom(sbom.ShortName(in.Name), 5, func(inventory int) bool { return visible[inventory] })
	out.Offset, out.Similar = in.Offset, tools.OrEmpty(similar)
	return out, err
})

func checkQuery(_ tools.Settings, in ComponentQuery) (ComponentQuery, error) {
	in.Name, in.Below = strings.Trim(in.Name, " `\"'“”/"), strings.TrimLeft(in.Below, "< ")
	if c := sbom.NewComponent(in.Name, "", ""); strings.HasPrefix(in.Name, "pkg:") {
		in.Name = c.Name
	}
	switch {
	case sbom.ShortName(in.Name) == "" || strings.Contains(strings.TrimPrefix(in.Name, "@"), "@"):
		return in, tools.BadArgument("name", "Give the package's name alone, such as log4j-core.")
	case in.Below != "" && !sbom.IsVersion(strings.TrimSpace(in.Below)):
		return in, tools.BadArgument("below_version", "“%s” is not one version. Write it as in 2.17.1.", in.Below)
	}
	in.Below = strings.TrimSpace(in.Below)
	return in, nil
}

// pick gives the components that answer the query, and counts those of the name that are too new to.
func (q ComponentQuery) pick(components []sbom.Component) (shipped []Shipped, newer int) {
	for _, c := range components {
		if !c.IsCalled(q.Name) {
			continue
		}
		below, known := true, true
		if q.Below != "" {
			below, known = c.Below(q.Below)
		}
		if below || !known {
			shipped = append(shipped, Shipped{c.Package, !known})
		} else {
			newer++
		}
	}
	return slices.Compact(shipped), newer
}
