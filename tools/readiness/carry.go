package readiness

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// CarriableEvidence finds the evidence that stands in the last version, of the types and scopes that f has no submission of.
func CarriableEvidence(c *tools.Context, f rules.Facts) (items []rules.Evidence, err error) {
	last, err := c.LastVersionAssessed(f)
	if errors.Is(err, store.ErrNotFound) || f.Version.Name != f.Product.Version {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var sent []rules.Evidence
	if f.Assessment != nil && f.Assessment.Status != rules.StatusCancelled {
		sent = f.Assessment.Evidence
	}
	for _, name := range c.Policy.Evaluate(last, c.Now).Provided {
		if name == rules.SBOMType || slices.ContainsFunc(sent, func(e rules.Evidence) bool { return e.Type == name }) {
			continue
		}
		for _, item := range slices.Backward(last.Assessment.Evidence) {
			if item.Type == name && item.Review == rules.ReviewAccepted {
				items = append(items, item)
				break
			}
		}
	}
	return withoutErased(c, append(items, carriableSBOMs(c, last.Assessment, sent)...))
}

// withoutErased asks the store, since what was erased after a sign-off still counts under it.
func withoutErased(c *tools.Context, items []rules.Evidence) (kept []rules.Evidence, err error) {
	for _, item := range items {
		erased, err := c.IsErased(item.ID)
		if err != nil {
			return nil, err
		}
		if !erased {
			kept = append(kept, item)
		}
	}
	return kept, nil
}

// carriableSBOMs gives the accepted, unexpired SBOM of each scope of last that has no submission in sent.
func carriableSBOMs(c *tools.Context, last *rules.Assessment, sent []rules.Evidence) []rules.Evidence {
	var items []rules.Evidence
	for _, s := range c.Policy.SBOMStandings(last, c.Now) {
		isForWholeProduct := s.Name == "" && s.Item.File.ID == ""
		covers := func(e rules.Evidence) bool {
			return e.Type == rules.SBOMType && (e.Scope == s.Name || isForWholeProduct)
		}
		if s.State != rules.EvidenceAccepted || slices.ContainsFunc(sent, covers) {
			continue
		}
		for _, e := range s.Evidence {
			// A file goes along with a link that came after it, since its findings still count.
			isCounted := e.Review == rules.ReviewAccepted && last.ScanOf(e.ID) != nil
			if e.ID == s.Item.ID || isCounted && !e.Erased && !c.Policy.Expired(e, c.Now) {
				items = append(items, e)
			}
		}
	}
	// What supersedes what goes by their order, so that is kept.
	slices.SortFunc(items, func(a, b rules.Evidence) int { return slices.Index(last.Evidence, a) - slices.Index(last.Evidence, b) })
	return items
}
