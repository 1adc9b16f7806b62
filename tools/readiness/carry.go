package readiness

import (
	"errors"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/patch"
)

// CarriableEvidence returns the evidence that the last version could offer to f's version. It is the evidence that
// still counts there, of the types and scopes for which f has no submission.
func CarriableEvidence(c *tools.Context, f rules.Facts) ([]rules.Evidence, error) {
	if f.Version.Name != f.Product.Version {
		return nil, nil
	}
	last, err := c.LastVersionAssessed(f)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	var submitted []rules.Evidence
	if f.Assessment != nil && f.Assessment.Status != rules.StatusCancelled {
		submitted = f.Assessment.Evidence
	}
	return patch.ValidEvidence(c, last, submitted)
}

// countCarriable counts the evidence that a report offers to carry. It skips the search where that would not help.
func countCarriable(c *tools.Context, f rules.Facts, v rules.Verdict) (int, error) {
	// One scope's SBOM is enough for READY, so a READY product may still have other scopes to carry.
	hasScans := f.Assessment != nil && len(f.Assessment.Scans) > 0
	if isSignedOff(f) || v.Ready && !hasScans {
		return 0, nil
	}
	items, err := CarriableEvidence(c, f)
	if err != nil {
		return 0, err
	}
	return len(items), nil
}
