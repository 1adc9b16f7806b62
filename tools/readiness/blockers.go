package readiness

import (
	"prodsec/rules"
)

// NeedsAction is false for a closed assessment's blockers, but for a new finding under a sign-off,
// and a lapsed waiver under that of the current version.
func NeedsAction(f rules.Facts, b rules.Blocker) bool {
	lapsed := b.Kind == rules.BlockWaiverLapsed && f.Version.Name == f.Product.Version
	return f.Assessment.Status.Open() || lapsed || b.Kind == rules.BlockFindings
}
