package tools

import (
	"slices"

	"prodsec/rules"
)

// The words that stand for a version, whatever its name.
const (
	CurrentVersion  = "current"
	PreviousVersion = "previous"
)

// A VersionRef is the optional argument that turns a read about a product to another of its versions.
type VersionRef struct {
	Version string `json:"version,omitempty" jsonschema:"Such as 4.2, or previous. Leave it out for the current version"`
}

// A ProductVersionRef is a [ProductRef] that can name a version. It is only for reads.
type ProductVersionRef struct {
	ProductRef
	VersionRef
}

// View loads the version, for any member.
func (r ProductVersionRef) View(c *Context) (rules.Facts, error) {
	return r.view(c, "product_id", r.ProductID)
}

// An AssessmentVersionRef is an [AssessmentRef] that can name a version. It is only for reads.
type AssessmentVersionRef struct {
	AssessmentRef
	VersionRef
}

// View loads the version, for any member.
func (r AssessmentVersionRef) View(c *Context) (rules.Facts, error) {
	return r.view(c, "assessment_id", r.AssessmentID)
}

// view loads what ref names. If r names another version of that product, it loads that one instead.
func (r VersionRef) view(c *Context, field, ref string) (rules.Facts, error) {
	f, err := c.Load(View, field, ref)
	if err != nil {
		return rules.Facts{}, err
	}
	named, found, err := c.LoadVersion(f, r.Version)
	if err != nil {
		return rules.Facts{}, err
	}
	if !found {
		return rules.Facts{}, noSuchVersion(f.Product, OneLine(r.Version))
	}
	return named, nil
}

// LoadVersion loads a version of f's product, by its name as people write it. An empty name means f itself.
func (c *Context) LoadVersion(f rules.Facts, wanted string) (named rules.Facts, found bool, err error) {
	wanted = OneLine(wanted)
	if wanted == "" || wanted == f.Version.Name {
		return f, true, nil
	}

	names, err := c.VersionNames(f.Product.ID)
	if err != nil {
		return rules.Facts{}, false, err
	}
	name, found := findVersion(names, f.Product.Version, wanted)
	if !found {
		return rules.Facts{}, false, nil
	}
	if name == f.Version.Name {
		return f, true, nil
	}
	named, err = c.ProductAtVersion(f.Product.ID, name)
	if err != nil {
		return rules.Facts{}, false, err
	}
	return named, true, nil
}

// findVersion returns the one of names, which are oldest first, that wanted stands for.
func findVersion(names []string, current, wanted string) (name string, found bool) {
	switch {
	case slices.Contains(names, wanted):
		return wanted, true
	case rules.SameVersion(wanted, current), rules.Fold(wanted) == CurrentVersion:
		return current, true
	case rules.Fold(wanted) == PreviousVersion:
		if i := slices.Index(names, current); i > 0 {
			return names[i-1], true
		}
		return "", false
	}
	for _, name := range slices.Backward(names) {
		if rules.SameVersion(wanted, name) {
			return name, true
		}
	}
	return "", false
}

func noSuchVersion(p rules.Product, wanted string) *Refusal {
	missing := "version " + wanted
	if rules.Fold(wanted) == PreviousVersion {
		missing = "previous version"
	}
	current := "is " + p.Version
	if p.Version == "" {
		current = "has no name"
	}

	refusal := Refuse(NotFound, "%s has no %s. Its current version %s.", p.Name, missing, current).On("version")
	refusal.Choices = []Choice{{ID: CurrentVersion, Name: OneLine(p.Name + " " + p.Version)}}
	return refusal
}
