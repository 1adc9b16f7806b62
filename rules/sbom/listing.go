package sbom

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"prodsec/rules"
)

// A listing turns a file's entries into components. It keeps no entry, so a reader can stream them.
type listing struct {
	components []Component
	// packages has more about each distribution package, by its position in components.
	packages map[int]distroPackage
	// systems are the operating systems that the file lists.
	systems []Component
	// fallback has the first entry that only holds packages. It is used if the file lists nothing else.
	fallback []Component
}

func (l *listing) add(e entry) {
	c, d := e.component()
	switch {
	case d.packaging == rpm && c.Name == "gpg-pubkey": // RPM keeps its signing keys as packages
	case d.packaging != "":
		if l.packages == nil {
			l.packages = map[int]distroPackage{}
		}
		l.packages[len(l.components)] = d
		l.components = append(l.components, c)
	case c.IsInEcosystem():
		l.components = append(l.components, c)
	case e.isKind("operating-system"):
		l.systems = append(l.systems, c)
	case !e.onlyHoldsPackages():
		l.components = append(l.components, c)
	case len(l.fallback) == 0:
		l.fallback = append(l.fallback, c)
	}
}

// finish returns the components, sorted and without duplicates. generators names the tools that wrote the file.
func (l *listing) finish(subject Subject, generators []string) []Component {
	l.fillInReleases()
	l.fillInSources(generators)
	if len(l.packages) == 0 {
		// Nothing is known about the operating system's packages, so it must show as not assessed.
		l.components = append(l.components, l.systems...)
	}
	if len(l.components) == 0 {
		return l.fallback
	}

	l.markUnversionedMainModule(subject)
	l.dropGoPackages()
	l.keepShipped()
	slices.SortFunc(l.components, func(a, b Component) int { return cmp.Or(a.compare(b), shippedFirst(a, b)) })
	return slices.CompactFunc(l.components, Component.isDuplicateOf)
}

// fillInReleases gives the file's operating system to each package whose URL has no release.
// It does so only if there is one operating system, which a file of several images lists once for each.
func (l *listing) fillInReleases() {
	differsFromFirst := func(c Component) bool { return c != l.systems[0] }
	if len(l.systems) == 0 || slices.ContainsFunc(l.systems, differsFromFirst) {
		return
	}

	system := parseRelease(l.systems[0].Name)
	system.version = cmp.Or(strings.ToLower(l.systems[0].Version), system.version)
	for i, d := range l.packages {
		sameDistro := d.release.id == "" || feedsByID[d.release.id] == feedsByID[system.id]
		if d.release.version == "" && sameDistro {
			d.release = system
			l.components[i].setRelease(d)
		}
	}
}

// keepShipped drops the "not shipped" entries of a package if another entry says that it is shipped.
func (l *listing) keepShipped() {
	excluded := map[rules.Package]bool{}
	for _, c := range l.components {
		if c.Exemption == rules.NotShipped {
			excluded[c.Package] = true
		}
	}
	if len(excluded) == 0 {
		return
	}

	for _, c := range l.components {
		if c.Exemption != rules.NotShipped {
			delete(excluded, c.Package)
		}
	}
	l.components = slices.DeleteFunc(l.components, func(c Component) bool {
		return c.Exemption == rules.NotShipped && !excluded[c.Package]
	})
}

// markUnversionedMainModule marks a Go program's own module as having no version if its version only names
// a commit. Such a version sorts below every fix.
func (l *listing) markUnversionedMainModule(subject Subject) {
	for i, c := range l.components {
		isPseudoVersion := c.Ecosystem == golang && strings.HasPrefix(c.Ordinal, "0.0.0-")
		if isPseudoVersion && subject.isNamed(c.Name) {
			l.components[i].Gap = NoVersion
		}
	}
}

// dropGoPackages drops each Go package whose module is listed, since advisories name the module.
func (l *listing) dropGoPackages() {
	modules := map[string]bool{}
	for _, c := range l.components {
		if c.Ecosystem == golang && c.Gap != NoPURL {
			modules[c.Name] = true
		}
	}

	l.components = slices.DeleteFunc(l.components, func(c Component) bool {
		isGoPackage := c.Ecosystem == golang && c.Gap == NoPURL
		return isGoPackage && isInModule(c.Name, modules)
	})
}

func isInModule(importPath string, modules map[string]bool) bool {
	for dir := importPath; len(dir) > 1; dir = path.Dir(dir) {
		if modules[dir] {
			return true
		}
	}
	return false
}
