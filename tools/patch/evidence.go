package patch

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
)

// ValidEvidence returns the evidence that still counts in last, of the types and scopes that submitted lacks.
func ValidEvidence(c *tools.Context, last rules.Facts, submitted []rules.Evidence) ([]rules.Evidence, error) {
	// The store is asked, because evidence that was erased after a sign-off still counts under that sign-off.
	erased, err := c.ErasedIn(last.Assessment.ID)
	if err != nil {
		return nil, err
	}
	return validEvidence(c, last, submitted, erased), nil
}

func validEvidence(c *tools.Context, last rules.Facts, submitted []rules.Evidence, erased []string) []rules.Evidence {
	items := carriableByType(c, last, submitted)
	items = append(items, carriableSBOMs(c, last.Assessment, submitted)...)
	return slices.DeleteFunc(items, func(e rules.Evidence) bool { return slices.Contains(erased, e.ID) })
}

// carriableByType returns the newest accepted evidence of each type but SBOM, unless that type was submitted.
func carriableByType(c *tools.Context, last rules.Facts, submitted []rules.Evidence) []rules.Evidence {
	var items []rules.Evidence
	for _, name := range c.Policy.Evaluate(last, c.Now).Provided {
		isSubmitted := slices.ContainsFunc(submitted, func(e rules.Evidence) bool { return e.Type == name })
		if name == rules.SBOMType || isSubmitted {
			continue
		}
		for _, item := range slices.Backward(last.Assessment.Evidence) {
			if item.Type == name && item.Review == rules.ReviewAccepted {
				items = append(items, item)
				break
			}
		}
	}
	return items
}

// carriableSBOMs returns the accepted, unexpired SBOM of each scope, unless one was submitted for that scope.
func carriableSBOMs(c *tools.Context, last *rules.Assessment, submitted []rules.Evidence) []rules.Evidence {
	var items []rules.Evidence
	for _, scope := range c.Policy.SBOMScopeStates(last, c.Now) {
		isForWholeProduct := scope.Name == "" && scope.Item.File.ID == ""
		replaces := func(e rules.Evidence) bool {
			return e.Type == rules.SBOMType && (e.Scope == scope.Name || isForWholeProduct)
		}
		if scope.State != rules.EvidenceAccepted || slices.ContainsFunc(submitted, replaces) {
			continue
		}
		for _, e := range scope.Evidence {
			// A file is carried together with a link that came after it, because the file's findings still count.
			hasFindingsThatCount := e.Review == rules.ReviewAccepted && last.ScanOf(e.ID) != nil
			isValid := !e.Erased && !c.Policy.Expired(e, c.Now)
			if e.ID == scope.Item.ID || hasFindingsThatCount && isValid {
				items = append(items, e)
			}
		}
	}

	for _, e := range last.Evidence {
		if e.IsBeside() && last.ScanOf(e.ID) != nil && slices.ContainsFunc(items, e.IsFileLike) {
			items = append(items, e) // its findings count too
		}
	}

	// Keep the order of submission, because it decides which SBOM replaces which.
	slices.SortFunc(items, func(a, b rules.Evidence) int {
		return slices.Index(last.Evidence, a) - slices.Index(last.Evidence, b)
	})
	return items
}
