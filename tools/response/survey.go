package response

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// A portfolio is some products at their current versions, with their live versions and SBOMs by product id.
type portfolio struct {
	products  []rules.Facts
	live      map[string][]rules.Facts
	shipments map[string][]store.Shipment
}

func newPortfolio(products []rules.Facts) portfolio {
	return portfolio{products: products, live: map[string][]rules.Facts{}, shipments: map[string][]store.Shipment{}}
}

// surveyAll says where every product stands. It is for reviewers.
func surveyAll(c *tools.Context, v vulnerability) ([]Standing, error) {
	products, _, err := c.LoadPage(store.ProductList(), store.Page{})
	if err != nil {
		return nil, err
	}
	live, _, err := c.LoadPage(store.LiveList(), store.Page{})
	if err != nil {
		return nil, err
	}
	shipments, err := c.Shipments("")
	if err != nil {
		return nil, err
	}

	p := newPortfolio(products)
	for _, f := range live {
		p.live[f.Product.ID] = append(p.live[f.Product.ID], f)
	}
	for _, s := range shipments {
		p.shipments[s.ProductID] = append(p.shipments[s.ProductID], s)
	}
	return p.survey(c, v)
}

// surveyOwn says where the caller's own products stand. It refuses if none of them has been told.
func surveyOwn(c *tools.Context, v vulnerability) ([]Standing, error) {
	owned, err := c.OwnedBy(c.Caller.Person)
	if err != nil {
		return nil, err
	}
	told := slices.DeleteFunc(owned, func(f rules.Facts) bool { return !v.wasTold(f.Product.ID) })
	if len(told) == 0 {
		const format = "That is for reviewers, and for the owners who were asked to fix %s."
		return nil, tools.Refuse(tools.Forbidden, format, v.id)
	}
	return surveySome(c, v, told)
}

func surveySome(c *tools.Context, v vulnerability, products []rules.Facts) ([]Standing, error) {
	p := newPortfolio(products)
	for _, f := range products {
		live, err := c.LiveVersions(f.Product.ID)
		if err != nil {
			return nil, err
		}
		shipments, err := c.Shipments(f.Product.ID)
		if err != nil {
			return nil, err
		}
		p.live[f.Product.ID] = live
		p.shipments[f.Product.ID] = shipments
	}
	return p.survey(c, v)
}

// survey returns the standings, most pressing first.
func (p portfolio) survey(c *tools.Context, v vulnerability) ([]Standing, error) {
	s, err := newSearch(c, v)
	if err != nil {
		return nil, err
	}

	var all []Standing
	for _, f := range p.products {
		id := f.Product.ID
		versions, err := s.versionsOf(f, p.live[id], p.shipments[id])
		if err != nil {
			return nil, err
		}
		standing := Standing{
			ProductID:   id,
			ProductName: f.Product.Name,
			Owners:      tools.OrEmpty(f.Product.Owners),
			Versions:    tools.OrEmpty(versions),
		}
		if v.wasTold(id) {
			standing.Request = new(v.requests[id])
		}
		standing.State = standing.state(c.Now)
		all = append(all, standing)
	}
	slices.SortStableFunc(all, compareStandings)
	return all, nil
}

// versionsOf returns a product's [Standing.Versions].
func (s search) versionsOf(current rules.Facts, live []rules.Facts, shipments []store.Shipment) ([]Version, error) {
	if len(live) == 0 {
		return s.unreleased(current, shipments)
	}

	var versions []Version
	for _, f := range live {
		var sboms []store.ShippedSBOM
		isOwn := func(shipment store.Shipment) bool { return shipment.AssessmentID == f.Assessment.ID }
		if i := slices.IndexFunc(shipments, isOwn); i >= 0 {
			sboms = shipments[i].SBOMs
		}
		version, err := s.examine(f, sboms)
		if err != nil {
			return nil, err
		}
		version.Live = true
		versions = append(versions, version)
	}
	return versions, nil
}

// unreleased examines the newest SBOMs of a product that has no live version. It returns nothing if it has ended.
func (s search) unreleased(f rules.Facts, shipments []store.Shipment) ([]Version, error) {
	told, err := s.assessmentWhenTold(f.Product.ID)
	if err != nil {
		return nil, err
	}
	if hasEnded(f.Assessment) || hasEnded(told) {
		return nil, nil
	}

	var sboms []store.ShippedSBOM
	if len(shipments) > 0 {
		sboms = shipments[0].SBOMs
		if shipments[0].AssessmentID != tools.ProductVersionOf(f).AssessmentID {
			f, err = s.c.Assessment(shipments[0].AssessmentID)
			if err != nil {
				return nil, err
			}
		}
	}
	version, err := s.examine(f, sboms)
	if err != nil {
		return nil, err
	}

	// Until a sign-off says that this version is whole, a part that it leaves out may be the affected one.
	isClear := version.Exposure != Affected && version.Exposure != Unassessed
	if isClear && told != nil && lacksScopeOf(told, sboms) {
		version.Exposure = Unassessed
		version.Why = "a part that the earlier version had has no SBOM"
	}
	return []Version{version}, nil
}

// assessmentWhenTold returns nil if the product has not been told.
func (s search) assessmentWhenTold(productID string) (*rules.Assessment, error) {
	if !s.wasTold(productID) {
		return nil, nil
	}
	f, err := s.c.Assessment(s.requests[productID].AssessmentID)
	if err != nil {
		return nil, err
	}
	return f.Assessment, nil
}

func hasEnded(a *rules.Assessment) bool { return a != nil && !a.EndedAt.IsZero() }

func lacksScopeOf(earlier *rules.Assessment, sboms []store.ShippedSBOM) bool {
	return slices.ContainsFunc(earlier.SBOMScopes(), func(scope rules.SBOMScope) bool {
		return !slices.ContainsFunc(sboms, func(s store.ShippedSBOM) bool { return s.Scope == scope.Name })
	})
}
