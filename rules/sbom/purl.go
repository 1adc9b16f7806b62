package sbom

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/package-url/packageurl-go"

	"prodsec/rules/lazyregexp"
)

// languages maps a package URL's type to OSV's ecosystem. It includes types that only some generators write.
var languages = map[string]string{
	"bitnami":     bitnami,
	"cargo":       "crates.io",
	"composer":    "Packagist",
	"cran":        "CRAN",
	"dotnet":      "NuGet",
	"dotnet-core": "NuGet",
	"gem":         "RubyGems",
	"go":          golang,
	"golang":      golang,
	"gradle":      maven,
	"hackage":     "Hackage",
	"hex":         "Hex",
	"julia":       "Julia",
	"maven":       maven,
	"npm":         "npm",
	"nuget":       "NuGet",
	"pub":         "Pub",
	"pypi":        pypi,
	"rubygems":    "RubyGems",
	"sbt":         maven,
	"swift":       swift,
}

func isPURL(text string) bool { return strings.HasPrefix(text, "pkg:") }

// fullName joins a package URL's namespace and name.
func fullName(p packageurl.PackageURL) string { return strings.TrimPrefix(p.Namespace+"/"+p.Name, "/") }

// escapeNPMScope escapes the @ of an npm scope, which many generators forget to do.
func escapeNPMScope(purl string) string { return strings.Replace(purl, "pkg:npm/@", "pkg:npm/%40", 1) }

// parsePURL accepts an unescaped npm scope and skips invalid qualifiers, so that the component is still assessed.
func parsePURL(text string) (packageurl.PackageURL, bool) {
	text = escapeNPMScope(strings.TrimSpace(text))
	if p, err := packageurl.FromString(text); err == nil {
		return p, true
	}

	bare, query, _ := strings.Cut(text, "?")
	p, err := packageurl.FromString(strings.TrimSpace(bare))
	ok := err == nil

	// The qualifiers are returned even if the rest is invalid.
	query, _, _ = strings.Cut(query, "#")
	valid, _ := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B")) // on error it returns the valid ones
	for key, values := range valid {
		p.Qualifiers = append(p.Qualifiers, packageurl.Qualifier{Key: key, Value: values[0]})
	}
	return p, ok
}

func (c *Component) setNameAndVersion(p packageurl.PackageURL, e entry) {
	c.Name = fullName(p)
	c.Version = cmp.Or(p.Version, strings.TrimSpace(e.Version))
	c.Ordinal = c.Version
}

// setLanguagePackage names the package as its ecosystem's advisories do. listedAs is the name in the SBOM's entry.
func (c *Component) setLanguagePackage(p packageurl.PackageURL, listedAs string) {
	kind := p.Qualifiers.Map()["type"]
	c.Ecosystem = languages[p.Type]
	if p.Type == samplePURLType {
		c.Ecosystem = Sample
	}
	switch c.Ecosystem {
	case maven:
		c.Name = strings.TrimPrefix(p.Namespace+":"+p.Name, ":")
	case pypi:
		bare, _, _ := strings.Cut(p.Name, "[") // extras are not part of the name
		c.Name = PackageKey(pypi, bare)
	case golang:
		c.setGoModule(p.Subpath, kind, listedAs)
	case swift:
		c.Name = PackageKey(swift, c.Name)
	}
	c.Ordinal = plainVersion(c.Ordinal)

	lacksGroup := c.Ecosystem == maven && p.Namespace == ""
	lacksModule := c.Ecosystem == golang && kind == "package"
	switch {
	case c.Ecosystem == "":
		c.Ecosystem = p.Type
		c.Gap = NoAdvisories
	case lacksGroup || lacksModule: // it would match nothing, and so look clean
		c.Gap = NoPURL
	case !isUsable(c.Ecosystem, c.Ordinal):
		c.Gap = NoVersion
	}
}

var goRelease = lazyregexp.New(`^(?:go|v)?(\d+\.\d+)(\.\d+)?(?:-?(rc|beta)\.?(\d+))?`)

func (c *Component) setGoModule(subpath, kind, listedAs string) {
	if kind == "" && subpathIsInModulePath(c.Name, subpath, listedAs) {
		c.Name += "/" + subpath
	}
	c.Name = strings.ToLower(c.Name)

	if c.Name == "std" || c.Name == "stdlib" {
		c.Name = "stdlib"
		c.Ordinal = cmp.Or(goReleaseToSemver(c.Version), c.Ordinal)
	}
}

// subpathIsInModulePath reports whether a package URL's subpath is the end of the module's path.
// Syft writes it so, and lists the module by its whole path. Other generators mean a folder in the module.
func subpathIsInModulePath(name, subpath, listedAs string) bool {
	if subpath == "" {
		return false
	}
	return listedAs == "" || strings.EqualFold(listedAs, name+"/"+subpath) || majorSuffix.MatchString("/"+subpath)
}

// goReleaseToSemver turns go1.21rc2 into 1.21.0-rc.2. It returns "" if release is not a release of Go.
func goReleaseToSemver(release string) string {
	parts := goRelease.FindStringSubmatch(release)
	if parts == nil {
		return ""
	}
	minor, patch, stage, number := parts[1], parts[2], parts[3], parts[4]

	version := minor + cmp.Or(patch, ".0")
	if stage != "" {
		version += "-" + stage + "." + number
	}
	return version
}
