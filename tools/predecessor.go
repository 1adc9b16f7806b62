package tools

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
)

// Predecessor returns the sign-off that f's version follows. Of several live versions it is the one whose name
// begins most like f's, so that 1.4.1 follows 1.4 even after 2.0. If none is live, it is the last sign-off.
func (c *Context) Predecessor(f rules.Facts) (signed store.SignedVersion, found bool, err error) {
	all, err := c.SignedBefore(f)
	if err != nil {
		return store.SignedVersion{}, false, err
	}
	if len(all) == 0 {
		return store.SignedVersion{}, false, nil
	}

	likeness := func(s store.SignedVersion) int {
		if !s.Live {
			return -1
		}
		return rules.SharedVersionParts(s.Version, f.Version.Name)
	}
	// Of equals, MaxFunc returns the first, which is the newest.
	return slices.MaxFunc(all, func(a, b store.SignedVersion) int { return likeness(a) - likeness(b) }), true, nil
}
