package sbom

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/package-url/packageurl-go"

	"prodsec/rules"
)

// A Component is one version of one package, as an SBOM lists it.
type Component struct {
	rules.Package
	// Source is the package that a distribution built this one from, if its advisories go by that.
	Source string `json:"source,omitempty"`
	// Ordinal is the version as advisories write it.
	Ordinal string `json:"ordinal,omitempty"`
	// Gap, if set, says why the component cannot be assessed.
	Gap Gap `json:"reason,omitempty"`
}

// A Gap is a reason for which a component is not assessed.
type Gap string

// The gaps.
const (
	NoPURL       Gap = "no package URL"
	NoVersion    Gap = "no usable version"
	NoAdvisories Gap = "no advisories for its ecosystem"
)

const (
	golang = "Go"
	pypi   = "PyPI"
	maven  = "Maven"

	// maxText bounds what one entry can put on a card.
	maxText = 300
)

// languages gives OSV's ecosystem for a package URL's type.
var languages = map[string]string{
	"golang": golang, "pypi": pypi, "maven": maven, "npm": "npm", "cargo": "crates.io",
	"gem": "RubyGems", "nuget": "NuGet", "composer": "Packagist", "hex": "Hex", "pub": "Pub",
}

// NewComponent makes a component of an SBOM's entry. The package URL, if it can be read, overrides the name and the version.
func NewComponent(purl, name, version string) Component {
	c := Component{Package: rules.Package{Name: cmp.Or(name, purl, "(unnamed)"), Version: version}, Gap: NoPURL}
	// A scope that is not escaped, or a bad qualifier, should not cost a component its assessment.
	purl = strings.Replace(purl, "pkg:npm/@", "pkg:npm/%40", 1)
	bare, _, _ := strings.Cut(purl, "?")
	for _, text := range []string{purl, bare} {
		if p, err := packageurl.FromString(strings.TrimSpace(text)); err == nil {
			c = fromPURL(p, name, version)
			break
		}
	}
	for _, text := range []*string{&c.Ecosystem, &c.Name, &c.Version, &c.Source, &c.Ordinal} {
		*text = printable(*text)
	}
	return c
}

func fromPURL(p packageurl.PackageURL, name, version string) Component {
	c := Component{Package: rules.Package{
		Ecosystem: languages[p.Type], Name: strings.TrimPrefix(p.Namespace+"/"+p.Name, "/"), Version: cmp.Or(p.Version, strings.TrimSpace(version)),
	}}
	c.Ordinal = c.Version
	switch qualifiers := p.Qualifiers.Map(); p.Type {
	case "maven":
		c.Name = strings.TrimPrefix(p.Namespace+":"+p.Name, ":")
	case "pypi":
		bare, _, _ := strings.Cut(p.Name, "[") // extras are not part of the name
		c.Name = PackageKey(pypi, bare)
	case "golang":
		c.asGoModule(p.Subpath, qualifiers["type"], name)
	case "deb", "apk", "rpm":
		c.asDistroPackage(p, qualifiers)
	}
	switch c.Ordinal = plainVersion(c.Ordinal); {
	case c.Ecosystem == "":
		c.Ecosystem, c.Gap = p.Type, NoAdvisories
	case c.Ecosystem == maven && p.Namespace == "", c.Ecosystem == golang && p.Qualifiers.Map()["type"] == "package":
		// Without its group or its module, it would match nothing and so look clean.
		c.Gap = NoPURL
	case !isUsable(c.Ecosystem, c.Ordinal):
		c.Gap = NoVersion
	}
	return c
}

var goRelease = regexp.MustCompile(`^(?:go|v)?(\d+\.\d+)(\.\d+)?(?:-?(rc|beta)\.?(\d+))?`)

func (c *Component) asGoModule(subpath, kind, listedAs string) {
	// syft puts the tail of a module's path in the subpath, and lists it by its whole path. Others mean a folder by it.
	if subpath != "" && kind == "" && (listedAs == "" || strings.EqualFold(listedAs, c.Name+"/"+subpath) || majorSuffix.MatchString("/"+subpath)) {
		c.Name += "/" + subpath
	}
	if c.Name = strings.ToLower(c.Name); c.Name != "std" && c.Name != "stdlib" {
		return
	}
	c.Name = "stdlib"
	if parts := goRelease.FindStringSubmatch(c.Version); parts != nil {
		if c.Ordinal = parts[1] + cmp.Or(parts[2], ".0"); parts[3] != "" {
			c.Ordinal += "-" + parts[3] + "." + parts[4]
		}
	}
}

var pypiSeparators = regexp.MustCompile(`[-_.]+`)

// PackageKey is the form in which an ecosystem's names are compared, on the SBOM's side and the advisory's.
func PackageKey(ecosystem, name string) string {
	if ecosystem == pypi {
		name = pypiSeparators.ReplaceAllString(name, "-")
	}
	if strings.Contains(ecosystem, ":") { // a distribution's advisories are for one release
		name = ecosystem + "/" + name
	}
	// npm alone has packages that differ only in case. Package URLs often lose it, and a miss is the worse mistake.
	return strings.ToLower(name)
}

// Key is the [PackageKey] under which the component's advisories are found.
func (c Component) Key() string { return PackageKey(c.Ecosystem, cmp.Or(c.Source, c.Name)) }

// Feed is the ecosystem without its release, which is how OSV divides its files.
func Feed(ecosystem string) string {
	feed, _, _ := strings.Cut(ecosystem, ":")
	return feed
}

// compare orders components. Entries that differ only in a source or an epoch are kept apart.
func (c Component) compare(other Component) int {
	return cmp.Or(
		strings.Compare(c.Ecosystem, other.Ecosystem), strings.Compare(c.Name, other.Name), strings.Compare(c.Version, other.Version),
		strings.Compare(c.Source, other.Source), strings.Compare(c.Ordinal, other.Ordinal),
	)
}

// printable makes one bounded line of text from a file.
func printable(text string) string {
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text))
}
