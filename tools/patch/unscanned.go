package patch

import (
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
)

// Unscanned has, for each scanner's service, the scopes of the last sign-off that have had no run for a version.
// Their names are restricted.
type Unscanned map[string][]string

// Services returns the services in order.
func (u Unscanned) Services() []string { return slices.Sorted(maps.Keys(u)) }

// UnscannedOf returns what f's version has yet to be scanned for. That is nothing once its assessment is closed.
func UnscannedOf(c *tools.Context, f rules.Facts) (Unscanned, error) {
	if f.Assessment != nil && !f.Assessment.Status.Open() {
		return nil, nil
	}
	base, found, err := c.Predecessor(f)
	if err != nil || !found {
		return nil, err
	}
	return unscannedSince(c, f, base.Version)
}

func unscannedSince(c *tools.Context, f rules.Facts, baseVersion string) (Unscanned, error) {
	scopes, err := c.ScopesNotScanned(f, baseVersion)
	if err != nil {
		return nil, err
	}
	unscanned := Unscanned{}
	for _, s := range scopes {
		unscanned[s.Service] = append(unscanned[s.Service], s.Scope)
	}
	return unscanned, nil
}
