package sbom

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"
)

// distros gives, for a package URL's namespace, OSV's ecosystem and the part of a release's number that it goes by.
var distros = map[string]struct {
	prefix  string
	release *regexp.Regexp
}{
	"debian":    {"Debian:", major},
	"ubuntu":    {"Ubuntu:", minor},
	"alpine":    {"Alpine:v", minor},
	"almalinux": {"AlmaLinux:", major},
	"rocky":     {"Rocky Linux:", major},
	"wolfi":     {"Wolfi", nil},
}

var (
	major = regexp.MustCompile(`\d+`)
	minor = regexp.MustCompile(`\d+\.\d+`)

	codenames = map[string]string{
		"buster": "10", "bullseye": "11", "bookworm": "12", "trixie": "13",
		"bionic": "18.04", "focal": "20.04", "jammy": "22.04", "noble": "24.04",
	}
)

// Feeds names the OSV files that components can be matched with.
func Feeds() []string {
	feeds := slices.Collect(maps.Values(languages))
	for _, d := range distros {
		feeds = append(feeds, Feed(d.prefix))
	}
	slices.Sort(feeds)
	return feeds
}

// asDistroPackage leaves the ecosystem empty unless the release is known: another release's advisories would be wrong.
func (c *Component) asDistroPackage(p packageurl.PackageURL, qualifiers map[string]string) {
	c.Name = p.Name
	if p.Type == "rpm" {
		if epoch := qualifiers["epoch"]; epoch != "" && !strings.Contains(c.Version, ":") {
			c.Ordinal = epoch + ":" + c.Version
		}
	} else if source, version, _ := strings.Cut(qualifiers["upstream"], "@"); source != "" {
		c.Source, c.Ordinal = source, cmp.Or(version, c.Version)
	}
	if epoch := qualifiers["epoch"]; p.Type == "deb" && epoch != "" && !strings.Contains(c.Ordinal, ":") {
		c.Ordinal = epoch + ":" + c.Ordinal
	}
	d, known := distros[p.Namespace]
	if !known || d.release == nil {
		c.Ecosystem = d.prefix
		return
	}
	given := qualifiers["distro"]
	if release := d.release.FindString(cmp.Or(codenames[given], given)); release != "" {
		c.Ecosystem = d.prefix + release
	}
}

// IsDistro reports whether an ecosystem is a Linux distribution's.
func IsDistro(ecosystem string) bool {
	for _, d := range distros {
		if Feed(d.prefix) == Feed(ecosystem) {
			return true
		}
	}
	return false
}

// builtFrom takes the source package from where Trivy gives it, which is outside the package URL.
func (c Component) builtFrom(source, version string) Component {
	if feed := Feed(c.Ecosystem); source == "" || c.Source != "" || !IsDistro(feed) || feed == "AlmaLinux" || feed == "Rocky Linux" {
		return c
	}
	if c.Source = printable(source); isUsable(c.Ecosystem, version) {
		c.Ordinal = version
	}
	return c
}
