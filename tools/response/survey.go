package response

import (
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// A survey says where some products stand, most pressing first.
type survey struct {
	standings []Standing
	// omitted counts the products that were left out, which are all [Unknown]. Of those, skipped come before the page.
	omitted, skipped int
}

// surveyAll is for reviewers. A product that has no SBOM, has not been told and has not ended can only be unknown.
// Most are like that, so it leaves out those of them that cannot be on the page.
func surveyAll(c *tools.Context, v vulnerability, page store.Page) (survey, error) {
	var (
		shipments   []store.Shipment
		ended, live []string
		total       int
	)
	err := c.Together(
		store.Into(&shipments, c.AllShipments),
		store.Into(&ended, c.EndedProductIDs),
		store.Into(&live, c.LiveProductIDs),
		store.Into(&total, c.CountProducts),
	)
	if err != nil {
		return survey{}, err
	}
	shipping := tools.Convert(shipments, func(s store.Shipment) string { return s.ProductID })
	ids := slices.Concat(shipping, ended, slices.Collect(maps.Keys(v.requests)))

	// The others are listed in this order, with at most all of ids before or among them.
	end := min(page.Offset, total) + page.Limit
	earliest, err := c.FirstProductIDs(len(ids) + len(live) + end)
	if err != nil {
		return survey{}, err
	}
	others := slices.Concat(without(live, ids), without(earliest, slices.Concat(ids, live)))
	others = others[:min(end, len(others))]
	skipped := min(max(0, page.Offset-len(ids)), len(others))

	products, err := c.ProductsInOrder(slices.Concat(ids, others[skipped:]))
	if err != nil {
		return survey{}, err
	}
	products = slices.DeleteFunc(products, func(f rules.Facts) bool { return f.Product.IsRetired() })

	standings, err := surveySome(c, v, products)
	if err != nil {
		return survey{}, err
	}
	return survey{standings: standings, omitted: total - len(standings), skipped: skipped}, nil
}

// without returns those of ids that are not among the others.
func without(ids, others []string) []string {
	isOther := make(map[string]bool, len(others))
	for _, id := range others {
		isOther[id] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return isOther[id] })
}

// surveyKnown says where every product stands that may be affected, or has been told. It is for reviewers.
func surveyKnown(c *tools.Context, v vulnerability) ([]Standing, error) {
	s, err := surveyAll(c, v, store.Page{})
	return s.standings, err
}

// surveyOwn says where the caller's own products stand. It refuses if none of them has been told.
func surveyOwn(c *tools.Context, v vulnerability) ([]Standing, error) {
	owned, err := c.OwnedIDs(c.Caller.Person)
	if err != nil {
		return nil, err
	}
	told := slices.DeleteFunc(owned, func(id string) bool { return !v.wasTold(id) })
	if len(told) == 0 {
		const format = "That is for reviewers, and for the owners who were asked to fix %s."
		return nil, tools.Refuse(tools.Forbidden, format, v.id)
	}
	products, err := c.ProductsInOrder(told)
	if err != nil {
		return nil, err
	}
	return surveySome(c, v, products)
}

// surveySome says where the products stand, most pressing first. They are at their current versions.
func surveySome(c *tools.Context, v vulnerability, products []rules.Facts) ([]Standing, error) {
	var (
		s         search
		live      []rules.Facts
		shipments []store.Shipment
	)
	ids := tools.Convert(products, func(f rules.Facts) string { return f.Product.ID })
	err := c.Together(
		store.Into(&s, func() (search, error) { return newSearch(c, v) }),
		store.Into(&live, func() ([]rules.Facts, error) { return c.LiveVersionsOf(ids) }),
		store.Into(&shipments, func() ([]store.Shipment, error) { return c.Shipments(ids...) }),
	)
	if err != nil {
		return nil, err
	}
	liveOf := map[string][]rules.Facts{}
	for _, f := range live {
		liveOf[f.Product.ID] = append(liveOf[f.Product.ID], f)
	}
	shipmentsOf := map[string][]store.Shipment{}
	for _, shipment := range shipments {
		shipmentsOf[shipment.ProductID] = append(shipmentsOf[shipment.ProductID], shipment)
	}

	all, err := store.Gather(c.Tx, products, func(f rules.Facts) (Standing, error) {
		return s.standingOf(f, liveOf[f.Product.ID], shipmentsOf[f.Product.ID])
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, compareStandings)
	return all, nil
}

func (s search) standingOf(current rules.Facts, live []rules.Facts, shipments []store.Shipment) (Standing, error) {
	versions, err := s.versionsOf(current, live, shipments)
	if err != nil {
		return Standing{}, err
	}
	standing := Standing{
		ProductID:   current.Product.ID,
		ProductName: current.Product.Name,
		Owners:      tools.OrEmpty(current.Product.Owners),
		Versions:    tools.OrEmpty(versions),
	}
	if s.wasTold(standing.ProductID) {
		standing.Request = new(s.requests[standing.ProductID])
	}
	standing.State = standing.state(s.c.Now)
	return standing, nil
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
