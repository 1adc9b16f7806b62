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

// A Shipper is one version of a product, and the SBOM by which it is known to ship something.
type Shipper struct {
	tools.ProductVersion
	// SignedOff marks the last signed-off version, which is what customers run.
	SignedOff bool `json:"signed_off,omitempty"`
	// SBOM is the newest of those that have it.
	SBOM scan.Source `json:"sbom"`
}

// shipments gives the versions to search, of each product whose restricted data the caller may see.
func (w Within) shipments(c *tools.Context) ([]store.Shipment, Coverage, error) {
	c.Restrict()
	if w.ProductID != "" {
		f, err := tools.ProductRef(w).Load(c, tools.Contribute)
		if err != nil {
			return nil, Coverage{}, err
		}
		own, err := c.Shipments(f.Product.ID)
		coverage := coverageOf(own, 1)
		coverage.Only = f.Product.Name
		return own, coverage, err
	}
	all, err := c.Shipments("")
	if err != nil {
		return nil, Coverage{}, err
	}
	if c.Caller.Role >= tools.Reviewer {
		total, err := c.CountProducts()
		return all, coverageOf(all, total), err
	}
	owned, err := c.OwnedBy(c.Caller.Person)
	all = slices.DeleteFunc(all, func(s store.Shipment) bool {
		return !slices.ContainsFunc(owned, func(f rules.Facts) bool { return f.Product.ID == s.ProductID })
	})
	coverage := coverageOf(all, len(owned))
	coverage.OwnOnly = true
	return all, coverage, err
}

func coverageOf(searched []store.Shipment, products int) Coverage {
	n := countProducts(searched)
	return Coverage{Searched: n, WithoutSBOM: products - n}
}

func countProducts(shipments []store.Shipment) int {
	products := map[string]bool{}
	for _, s := range shipments {
		products[s.ProductID] = true
	}
	return len(products)
}

func shipperOf(c *tools.Context, s store.Shipment, by store.ShippedSBOM) (Shipper, rules.Facts, error) {
	f, err := c.Assessment(s.AssessmentID)
	source := scan.Source{EvidenceID: by.EvidenceID, Scope: by.Scope, Review: by.Review, Version: s.Version}
	return Shipper{ProductVersion: tools.ProductVersionOf(f), SignedOff: s.SignedOff, SBOM: source}, f, err
}

// ComponentQuery is the arguments of find_component.
type ComponentQuery struct {
	Name  string `json:"name" jsonschema:"A package's name, such as log4j-core or golang.org/x/net"`
	Below string `json:"below_version,omitempty" jsonschema:"Only versions lower than this one"`
	Within
	tools.Paging
}

// ComponentSearch is a page of the versions of products that ship a component.
type ComponentSearch struct {
	Name  string `json:"name"`
	Below string `json:"below_version,omitempty"`
	tools.Paged
	Matches []ComponentMatch `json:"matches"`
	// Products counts those behind all the matches. One may match in two versions.
	Products int `json:"products"`
	// NotBelow counts the products that ship it only at or above the version.
	NotBelow int `json:"not_below,omitempty"`
	// Similar are other shipped components whose names begin in the same way.
	Similar []string `json:"similar"`
	Coverage
}

// A ComponentMatch is one version's share of a search.
type ComponentMatch struct {
	Shipper
	Components []Shipped `json:"components"`
}

// Shipped is a package that a search has found.
type Shipped struct {
	rules.Package
	// Unsure marks one whose version cannot be compared, and so may be below.
	Unsure bool `json:"unsure,omitempty"`
	// Scope is that of the SBOM that lists it.
	Scope string `json:"scope,omitempty"`
}

var findComponent = tools.Define(tools.Tool[ComponentQuery, ComponentSearch]{
	Name:        "find_component",
	Description: "Which products ship a package, or versions of it below a given one, by the SBOMs of their latest and last signed-off versions, and who owns them.",
	Class:       tools.Read,
	Prepare:     checkQuery,
	Run:         runFindComponent,
	Card:        componentCard,
	Cues:        findCues,
	Help:        []tools.Help{{Ask: "who ships log4j-core below 2.17.1?", Gives: "products, versions and owners"}},
})

func runFindComponent(c *tools.Context, in ComponentQuery) (ComponentSearch, error) {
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
	var (
		matching, named []store.Shipment
		visible         = map[int]bool{}
		page            = in.Page()
	)
	for _, s := range all {
		for _, one := range s.SBOMs {
			visible[one.Inventory] = true
		}
		shipped, by, newer := in.pickFrom(s, candidates)
		if len(shipped)+newer > 0 {
			named = append(named, s)
		}
		if len(shipped) == 0 {
			continue
		}
		matching = append(matching, s)
		if len(matching) > page.Offset && len(out.Matches) < page.Limit {
			shipper, _, err := shipperOf(c, s, by)
			if err != nil {
				return out, err
			}
			out.Matches = append(out.Matches, ComponentMatch{shipper, shipped})
		}
	}
	out.Total, out.Products = len(matching), countProducts(matching)
	out.NotBelow = countProducts(named) - out.Products
	similar, err := c.ShortNamesFrom(sbom.ShortName(in.Name), 5, func(inventory int) bool { return visible[inventory] })
	out.Offset, out.Similar = in.Offset, tools.OrEmpty(similar)
	return out, err
}

func checkQuery(_ tools.Settings, in *ComponentQuery) error {
	in.Name, in.Below = strings.Trim(in.Name, " `\"'“”/"), strings.TrimLeft(in.Below, "< ")
	if c := sbom.NewComponent(in.Name, "", ""); strings.HasPrefix(in.Name, "pkg:") {
		in.Name = c.Name
	}
	switch {
	case sbom.ShortName(in.Name) == "" || strings.Contains(strings.TrimPrefix(in.Name, "@"), "@"):
		return tools.BadArgument("name", "Give the package's name alone, such as log4j-core.")
	case in.Below != "" && !sbom.IsVersion(strings.TrimSpace(in.Below)):
		return tools.BadArgument("below_version", "“%s” is not one version. Write it as in 2.17.1.", in.Below)
	}
	in.Below = strings.TrimSpace(in.Below)
	return nil
}

// pickFrom is [ComponentQuery.pick] for the newest SBOM of each scope, and also gives the newest that has an answer.
// A sign-off rests on the accepted SBOM, so there one that was never reviewed replaces nothing.
func (q ComponentQuery) pickFrom(s store.Shipment, candidates map[int][]sbom.Component) (shipped []Shipped, by store.ShippedSBOM, newer int) {
	for _, one := range s.SBOMs {
		if one.Replaced && !s.SignedOff {
			continue
		}
		found, others := q.pick(candidates[one.Inventory])
		newer += others
		for _, component := range found {
			component.Scope, by = one.Scope, one
			if !slices.Contains(shipped, component) {
				shipped = append(shipped, component)
			}
		}
	}
	return shipped, by, newer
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
			shipped = append(shipped, Shipped{Package: c.Package, Unsure: !known})
		} else {
			newer++
		}
	}
	return shipped, newer
}
