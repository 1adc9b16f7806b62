package sbom

import (
	"slices"
	"strings"

	"prodsec/rules"
)

// A Target is one version of a product, with all that a VEX file may know it by.
type Target struct {
	Name, Version, RepositoryURL string
	// Subjects are what its SBOMs say of themselves.
	Subjects []Subject
}

// Judge returns the last of the statements that is about this finding in this product.
func (t Target) Judge(statements []Statement, f rules.Finding) (Statement, bool) {
	for _, s := range slices.Backward(statements) {
		if slices.ContainsFunc(s.IDs, f.IsCalled) && t.covers(s, f.Package) {
			return s, true
		}
	}
	return Statement{}, false
}

func (t Target) covers(s Statement, p rules.Package) bool {
	isPackage := func(part string) bool { return t.isPackage(part, p) }
	if len(s.Product) > 0 && (!slices.ContainsFunc(s.Product, t.isNamed) || len(s.Versions) > 0 && !slices.ContainsFunc(s.Versions, t.hasVersion)) {
		// A supplier's word on its own package holds wherever that is used. Its word on what that package uses does not.
		return len(s.Parts) == 0 && slices.ContainsFunc(s.Product, isPackage) && (len(s.Versions) == 0 || slices.ContainsFunc(s.Versions, sameVersionAs(p.Version)))
	}
	return len(s.Parts) == 0 || slices.ContainsFunc(s.Parts, isPackage) ||
		slices.ContainsFunc(s.Parts, t.isSubject)
}

// isSubject reports whether a reference into one of the SBOMs means the product itself.
func (t Target) isSubject(ref string) bool {
	return slices.ContainsFunc(t.Subjects, func(s Subject) bool { return slices.Contains(s.Names, ref) })
}

func (t Target) isNamed(name string) bool {
	if slices.ContainsFunc(t.Subjects, func(s Subject) bool { return s.isNamed(name) }) {
		return true
	}
	if strings.HasPrefix(name, "pkg:") {
		name = NewComponent(name, "", "").Name
	}
	repository := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(t.RepositoryURL), "/"), ".git")
	slug := func(name string) string { return strings.ReplaceAll(rules.Fold(name), " ", "-") }
	return slug(name) == slug(t.Name) ||
		strings.Contains(name, "/") && strings.HasSuffix(repository, "/"+strings.ToLower(name))
}

func (t Target) hasVersion(version string) bool {
	same := sameVersionAs(version)
	return same(t.Version) || slices.ContainsFunc(t.Subjects, func(s Subject) bool { return same(s.Version) })
}

func sameVersionAs(a string) func(string) bool {
	return func(b string) bool { return a != "" && plainVersion(a) == plainVersion(b) }
}

// isPackage reports whether a package URL or a reference means p. One with no version means any.
func (t Target) isPackage(part string, p rules.Package) bool {
	for _, s := range t.Subjects {
		if purl, ok := s.Refs[part]; ok {
			part = purl
			break
		}
	}
	c := NewComponent(part, "", "")
	// A distribution's package is often named without its release, and then has only its type for an ecosystem.
	sameKind := c.Ecosystem == p.Ecosystem || c.Gap == NoAdvisories && IsDistro(p.Ecosystem)
	return c.Gap != NoPURL && sameKind && strings.EqualFold(c.Name, p.Name) && (c.Version == "" || sameVersionAs(c.Version)(p.Version))
}
