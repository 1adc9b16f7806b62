package tools

import (
	"prodsec/rules"
)

// LoadLive loads the version that a pipeline names, if the caller has the access. An empty version means what ref
// names. It refuses with [NotFound] a version that the product never had, and with [Conflict] one that is neither
// current, nor live, nor in an open assessment.
func (c *Context) LoadLive(access Access, ref, version string) (rules.Facts, error) {
	f, err := c.Load(access, "product_id", ref)
	if err != nil {
		return rules.Facts{}, err
	}
	named, found, err := c.LoadVersion(f, version)
	if err != nil {
		return rules.Facts{}, err
	}
	if !found {
		return rules.Facts{}, noSuchVersion(f.Product, OneLine(version))
	}
	if err := CheckInUse(named); err != nil {
		return rules.Facts{}, err
	}
	return named, nil
}

// CheckInUse refuses a version that has ended, or that the product has left behind with no open assessment.
func CheckInUse(f rules.Facts) error {
	a := f.Assessment
	title := ProductVersionOf(f).Title()
	switch {
	case a.IsEnded():
		return Refuse(Conflict, "%s has ended, so it is no longer watched.", title).On("version")
	case a.IsLive(), a != nil && a.Status.Open(), f.Version.Name == f.Product.Version:
		return nil
	default:
		const format = "%s was never signed off, and the product has moved on to version %s."
		return Refuse(Conflict, format, title, f.Product.Version).On("version")
	}
}
