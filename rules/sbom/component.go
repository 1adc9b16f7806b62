package sbom

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
)

// ComponentFormat must be raised whenever [Read] takes more from a file. Stored SBOMs are then read again.
const ComponentFormat = 1

// A Component is one version of one package, as an SBOM lists it.
type Component struct {
	rules.Package
	// Ordinal is the version as advisories write it.
	Ordinal string `json:"ordinal,omitempty"`
	// Source is the package that a distribution built this one from, if that is known.
	// SourceVersion is empty if it is the same as Ordinal.
	Source        string `json:"source,omitempty"`
	SourceVersion string `json:"source_version,omitempty"`
	// Module is an RPM's module and stream, such as nodejs:18, if the SBOM gives them.
	Module string `json:"module,omitempty"`
	// Exemption is given to each of its findings.
	Exemption rules.Exemption `json:"exemption,omitempty"`
	// Development means that the file marks it as optional, or as only for building or testing. Its findings count
	// all the same, since generators differ in what they mark. It is not part of an inventory.
	Development bool `json:"-"`
	// Gap, if set, says why the component cannot be assessed with any advisories.
	Gap Gap `json:"reason,omitempty"`
	// Doubt, if set, says why the last match with advisories may have missed a vulnerability.
	Doubt Gap `json:"-"`
}

// A Gap is the reason why a component is not assessed.
type Gap string

// The gaps.
const (
	NoPURL       Gap = "no package URL"
	NoVersion    Gap = "no usable version"
	NoAdvisories Gap = "no advisories for its ecosystem"
	NoSource     Gap = "its source package is not given, and advisories go by that"
	GuessedGroup Gap = "its Maven group may be a guess, and a package of that name in another group is vulnerable"
	OutOfDate    Gap = "the advisories for its ecosystem are out of date"
	TooMany      Gap = "the components before it have too many findings for one SBOM"
	OnlyFixes    Gap = "its publisher lists only the vulnerabilities that it has fixed"
)

const (
	golang  = "Go"
	pypi    = "PyPI"
	maven   = "Maven"
	swift   = "SwiftURL"
	bitnami = "Bitnami"

	// maxText limits the text that one entry can put on a card.
	maxText = 300
)

// notEcosystems are the types of package URL that name a file, an image or a repository, and no package manager.
var notEcosystems = []string{
	"generic", "file", "none", "swid", "oci", "docker", "container", "application",
	"github", "githubactions", "gitlab", "bitbucket", "huggingface", "mlflow",
}

// IsInEcosystem reports whether the component belongs to a package manager, even one that OSV does not know.
func (c Component) IsInEcosystem() bool {
	return c.Ecosystem != "" && !slices.Contains(notEcosystems, c.Ecosystem)
}

// NewComponent makes a component from an SBOM's entry. A valid package URL overrides the name and the version.
func NewComponent(purl, name, version string) Component {
	c, _ := entry{PURL: purl, Name: name, Version: version}.component()
	return c
}

var (
	pypiSeparators = lazyregexp.New(`[-_.]+`)
	// A Swift package is named by its repository. Syft adds the package's name after that.
	swiftRepository = lazyregexp.New(`^(?:https://)?([^/]+/[^/]+/[^/]+?)(?:\.git)?(?:/.*)?$`)
)

// PackageKey normalises a package's name, so that SBOMs and advisories can be compared.
func PackageKey(ecosystem, name string) string {
	switch {
	case ecosystem == pypi:
		name = pypiSeparators.ReplaceAllString(name, "-")
	case ecosystem == swift:
		name = swiftRepository.ReplaceAllString(name, "$1")
	case strings.Contains(ecosystem, ":"): // a distribution's advisories are for one release
		name = ecosystem + "/" + name
	}
	// Only npm has packages that differ only in case. Package URLs often lose the case,
	// and a missed finding is worse than an extra one.
	return strings.ToLower(name)
}

// Feed is the ecosystem without its release, which is how OSV divides its files.
func Feed(ecosystem string) string {
	feed, _, _ := strings.Cut(ecosystem, ":")
	return feed
}

// compare orders components. Entries that differ only in a source or an epoch are kept apart.
func (c Component) compare(other Component) int {
	return cmp.Or(
		strings.Compare(c.Ecosystem, other.Ecosystem),
		strings.Compare(c.Name, other.Name),
		strings.Compare(c.Version, other.Version),
		strings.Compare(c.Source, other.Source),
		strings.Compare(c.Ordinal, other.Ordinal),
		strings.Compare(c.SourceVersion, other.SourceVersion),
		strings.Compare(c.Module, other.Module),
	)
}

func (c Component) isDuplicateOf(other Component) bool { return c.compare(other) == 0 }
