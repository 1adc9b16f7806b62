package sbom

import (
	"cmp"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
)

// fillInSources makes a package without a source its own source, if the rest of the file shows that this is meant.
// Generators that give the sources of debs and apks leave out a source that has the package's own name.
// Other generators list each source package as a component, and the advisories are found through that.
func (l *listing) fillInSources(generators []string) {
	tools := strings.ToLower(strings.Join(generators, " "))
	byScanner := strings.Contains(tools, "syft") || strings.Contains(tools, "scalibr")
	byCdxgen := strings.Contains(tools, "cdxgen")
	givesSources := l.ecosystemsWithSources()
	builds, hasSiblings := l.builds()
	onlyHeaders := l.hasOnlyKernelHeaders()

	for i, d := range l.packages {
		c := &l.components[i]
		listsSources := hasSiblings && (d.sourcesListed || byCdxgen)
		sourceListed := listsSources && builds[c.buildVersion()].mayHaveSourceOf(c.Name)
		sourceOmitted := d.packaging != rpm && (byScanner || givesSources[c.Ecosystem])
		if c.Source == "" && (sourceListed || sourceOmitted) {
			c.Source = c.Name
		}

		// Such a generator lists the kernel's source even if only the headers are installed.
		isKernel := c.Name == "linux" || c.Name == "kernel"
		if sourceListed && isKernel && onlyHeaders {
			c.Exemption = cmp.Or(c.Exemption, rules.KernelHeaders)
		}
	}
}

// ecosystemsWithSources returns the ecosystems in which some package names its source.
func (l *listing) ecosystemsWithSources() map[string]bool {
	ecosystems := map[string]bool{}
	for i, d := range l.packages {
		if c := l.components[i]; c.Source != "" && !d.sourcesListed {
			ecosystems[c.Ecosystem] = true
		}
	}
	return ecosystems
}

// A build is a group of packages with the same version. A package and its source are in the same build.
type build struct {
	firstName string
	// severalNames is set if the packages have more than one name.
	severalNames bool
	// mayHaveSource is set if one of the names could be a source package's.
	mayHaveSource bool
}

var (
	// libraryName matches a library, which is seldom its own source.
	libraryName = lazyregexp.New(`^lib|-libs?$`)
	// builtName matches a library that is named for its ABI or its headers. That is almost never a source package.
	builtName = lazyregexp.New(`^lib.*(\d[a-z]?|-dev)$|-libs?$`)
	// Debian adds this to a package that it builds again from the same source.
	rebuildSuffix = lazyregexp.New(`\+b\d+$`)
)

func (c Component) buildVersion() string {
	return rebuildSuffix.ReplaceAllString(withoutEpoch(c.Ordinal), "")
}

// builds groups the packages by version, and reports whether any group has more than one name.
func (l *listing) builds() (builds map[string]build, hasSiblings bool) {
	builds = map[string]build{}
	for i := range l.packages {
		c := l.components[i]
		version := c.buildVersion()
		b := builds[version]
		b.firstName = cmp.Or(b.firstName, c.Name)
		b.severalNames = b.severalNames || b.firstName != c.Name
		b.mayHaveSource = b.mayHaveSource || !builtName.MatchString(c.Name)
		builds[version] = b
		hasSiblings = hasSiblings || b.severalNames
	}
	return builds, hasSiblings
}

func (b build) mayHaveSourceOf(name string) bool {
	return !libraryName.MatchString(name) || (b.severalNames && b.mayHaveSource)
}

func (l *listing) hasOnlyKernelHeaders() bool {
	hasHeaders := false
	for i := range l.packages {
		c := l.components[i]
		if c.isKernelHeaders() {
			hasHeaders = true
		} else if kernelImage.MatchString(c.Name) {
			return false
		}
	}
	return hasHeaders
}
