package sca

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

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
	// Products counts the products of all the matches. One product may match in two versions.
	Products int `json:"products"`
	// NotBelow counts the products that ship it only at or above the version.
	NotBelow int `json:"not_below,omitempty"`
	// Similar are other shipped components whose names begin in the same way.
	Similar []string `json:"similar"`
	Coverage

	within Within // for the card's buttons
}

// A ComponentMatch is what a search found in one version of a product.
type ComponentMatch struct {
	Shipper
	Components []Shipped `json:"components"`
}

// Shipped is a package that a search has found.
type Shipped struct {
	rules.Package
	// Unsure is set if its version cannot be compared, and so may be below.
	Unsure bool `json:"unsure,omitempty"`
	// Scope is the scope of the SBOM that lists it.
	Scope string `json:"scope,omitempty"`
}

var findComponent = tools.Define(tools.Tool[ComponentQuery, ComponentSearch]{
	Name: "find_component",
	Description: "Which products ship a package, or versions of it below a given one, " +
		"by the SBOMs of their latest and last signed-off versions, and who owns them.",
	Class:     tools.Read,
	Prepare:   checkComponentQuery,
	Run:       find,
	Card:      componentCard,
	Help:      []tools.Help{{Ask: "who ships log4j-core below 2.17.1?", Gives: "products, versions and owners"}},
	Questions: componentQuestions,
})

func checkComponentQuery(_ tools.Settings, in *ComponentQuery) error {
	in.Name = strings.Trim(in.Name, " `\"'“”/")
	if strings.HasPrefix(in.Name, "pkg:") {
		in.Name = sbom.NewComponent(in.Name, "", "").Name
	}
	hasVersion := strings.Contains(strings.TrimPrefix(in.Name, "@"), "@") // an npm name may begin with @
	if sbom.ShortName(in.Name) == "" || hasVersion {
		return tools.BadArgument("name", "Give the package's name alone, such as log4j-core.")
	}

	below := strings.TrimLeft(in.Below, "< ")
	in.Below = strings.TrimSpace(below)
	if below != "" && !sbom.IsVersion(in.Below) {
		return tools.BadArgument("below_version", "“%s” is not one version. Write it as in 2.17.1.", below)
	}
	return nil
}

func find(c *tools.Context, in ComponentQuery) (ComponentSearch, error) {
	shipments, coverage, err := in.shipments(c)
	if err != nil {
		return ComponentSearch{}, err
	}
	if coverage.OwnOnly && coverage.Searched+coverage.WithoutSBOM == 0 {
		const message = "What a product ships is for its owners and for reviewers, and you own no product."
		return ComponentSearch{}, tools.Refuse(tools.Forbidden, message)
	}

	out := ComponentSearch{Name: in.Name, Below: in.Below, Coverage: coverage, within: in.Within}
	if err := out.addMatches(c, in, shipments); err != nil {
		return ComponentSearch{}, err
	}
	out.Similar, err = similarNames(c, in.Name, shipments)
	if err != nil {
		return ComponentSearch{}, err
	}
	return out, nil
}

// addMatches counts the shipments that match, and adds those of the query's page.
func (r *ComponentSearch) addMatches(c *tools.Context, q ComponentQuery, shipments []store.Shipment) error {
	byInventory, err := c.ComponentsByName(sbom.ShortName(q.Name))
	if err != nil {
		return err
	}

	var matching, withName []store.Shipment
	for _, s := range shipments {
		result := q.search(s, byInventory)
		if result.hasName {
			withName = append(withName, s)
		}
		if len(result.components) > 0 {
			matching = append(matching, s)
		}
	}

	page := q.Page()
	matches, err := store.Gather(c.Tx, tools.PageOf(matching, page), func(s store.Shipment) (ComponentMatch, error) {
		f, err := c.Assessment(s.AssessmentID)
		if err != nil {
			return ComponentMatch{}, err
		}
		result := q.search(s, byInventory)
		return ComponentMatch{newShipper(f, s, result.source), result.components}, nil
	})
	if err != nil {
		return err
	}

	r.Matches = matches
	r.Paged = tools.Paged{Total: len(matching), Offset: page.Offset}
	r.Products = countProducts(matching)
	r.NotBelow = countProducts(withName) - r.Products
	return nil
}

// A searchResult is what a query found in one shipment.
type searchResult struct {
	components []Shipped
	// source is the newest SBOM that lists one of the components.
	source store.ShippedSBOM
	// hasName is set if the shipment has the package in any version.
	hasName bool
}

// search looks in the newest SBOM of each scope. In a signed-off version it also looks in the older ones,
// because a sign-off rests on the accepted SBOM, and one that was never reviewed does not replace that.
func (q ComponentQuery) search(s store.Shipment, byInventory map[int][]sbom.Component) searchResult {
	var result searchResult
	for _, source := range s.SBOMs {
		if source.Replaced && !s.SignedOff {
			continue
		}
		for _, c := range byInventory[source.Inventory] {
			if !c.HasName(q.Name) {
				continue
			}
			result.hasName = true
			below, known := q.isBelow(c)
			if known && !below {
				continue
			}

			result.source = source
			shipped := Shipped{Package: c.Package, Unsure: !known, Scope: source.Scope}
			if !slices.Contains(result.components, shipped) {
				result.components = append(result.components, shipped)
			}
		}
	}
	return result
}

func (q ComponentQuery) isBelow(c sbom.Component) (below, known bool) {
	if q.Below == "" {
		return true, true
	}
	return c.Below(q.Below)
}

// similarNames suggests names only from the shipments that were searched, because the caller may see no others.
func similarNames(c *tools.Context, name string, searched []store.Shipment) ([]string, error) {
	const limit = 5
	visible := map[int]bool{}
	for _, s := range searched {
		for _, source := range s.SBOMs {
			visible[source.Inventory] = true
		}
	}

	names, err := c.ShortNamesFrom(sbom.ShortName(name), limit, func(inventory int) bool { return visible[inventory] })
	if err != nil {
		return nil, err
	}
	return tools.OrEmpty(names), nil
}
