package sca

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// Within is the optional argument that narrows a search: find_component or get_vulnerability.
type Within struct {
	ProductID string `json:"product_id,omitempty" jsonschema:"Search this product alone"`
}

// Coverage says how much of the portfolio a search could see.
type Coverage struct {
	// Searched counts the products that have an SBOM. WithoutSBOM counts the others, of which nothing is known.
	Searched    int `json:"searched"`
	WithoutSBOM int `json:"without_sbom"`
	// OwnOnly is set if both count only the caller's own products.
	OwnOnly bool `json:"own_only,omitempty"`
	// Only is the product's name, if the search was of one product.
	Only string `json:"only,omitempty"`
}

// A Shipper is one version of a product, and the SBOM that shows that it ships something.
type Shipper struct {
	tools.ProductVersion
	// SignedOff marks a live version, which customers run.
	SignedOff bool `json:"signed_off,omitempty"`
	// SBOM is the newest of those that list it.
	SBOM scan.Source `json:"sbom"`
}

func newShipper(f rules.Facts, s store.Shipment, source store.ShippedSBOM) Shipper {
	return Shipper{
		ProductVersion: tools.ProductVersionOf(f),
		SignedOff:      s.SignedOff,
		SBOM: scan.Source{
			EvidenceID: source.EvidenceID,
			Scope:      source.Scope,
			Review:     source.Review,
			Version:    s.Version,
		},
	}
}

// shipments returns the versions to search. It leaves out each product whose components the caller may not see.
func (w Within) shipments(c *tools.Context) ([]store.Shipment, Coverage, error) {
	switch {
	case w.ProductID != "":
		return productShipments(c, tools.ProductRef(w))
	case c.Caller.Role >= tools.Reviewer:
		return allShipments(c)
	default:
		return ownShipments(c)
	}
}

func productShipments(c *tools.Context, ref tools.ProductRef) ([]store.Shipment, Coverage, error) {
	f, err := ref.Load(c, tools.Contribute)
	if err != nil {
		return nil, Coverage{}, err
	}
	shipments, err := c.Shipments(f.Product.ID)
	if err != nil {
		return nil, Coverage{}, err
	}

	coverage := coverageOf(shipments, 1)
	coverage.Only = f.Product.Name
	return shipments, coverage, nil
}

func allShipments(c *tools.Context) ([]store.Shipment, Coverage, error) {
	shipments, err := c.AllShipments()
	if err != nil {
		return nil, Coverage{}, err
	}
	products, err := c.CountProducts()
	if err != nil {
		return nil, Coverage{}, err
	}
	return shipments, coverageOf(shipments, products), nil
}

func ownShipments(c *tools.Context) ([]store.Shipment, Coverage, error) {
	owned, err := c.OwnedIDs(c.Caller.Person)
	if err != nil {
		return nil, Coverage{}, err
	}
	shipments, err := c.Shipments(owned...)
	if err != nil {
		return nil, Coverage{}, err
	}

	coverage := coverageOf(shipments, len(owned))
	coverage.OwnOnly = true
	return shipments, coverage, nil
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

func shipperLine(s Shipper) card.Line {
	owners := "no owner"
	if len(s.Owners) > 0 {
		owners = card.People(s.Owners)
	}
	state := ""
	switch {
	case s.SignedOff:
		state = "live"
	case s.Superseded:
		state = "not the current version"
	}

	details := card.Join(state, s.ProductID, owners, scan.DescribeSource(s.SBOM))
	return card.NewLine(card.Bullet, card.Strong(card.Clip(s.Title(), 80)), card.Plain(" · "+details))
}

func coverageLine(c Coverage) card.Line {
	if c.Only != "" && c.Searched == 0 {
		return card.WarningLine(c.Only + " has no SBOM, so nothing is known of what it ships.")
	}
	if c.Only != "" {
		return card.FaintLine("Searched " + c.Only + " alone: its newest SBOMs, and those of its live versions.")
	}

	searched := card.Count(c.Searched, "product")
	text := "Searched " + searched + ": their newest SBOMs, and those of their live versions."
	if c.OwnOnly {
		text = "Only your own products were searched: the SBOMs of " + searched + "."
	}
	if c.WithoutSBOM == 0 {
		return card.FaintLine(text)
	}
	return card.WarningLine(text + " Nothing is known of " + card.Count(c.WithoutSBOM, "product") + " with no SBOM.")
}
