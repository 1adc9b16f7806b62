package sbom

import (
	"cmp"
	"strings"

	"prodsec/rules/lazyregexp"
)

// An osRelease is a distribution and its version, as an SBOM gives them. Either may be empty.
type osRelease struct{ id, version string }

// codenames maps the code names of Debian and Ubuntu to their releases.
var codenames = map[string]osRelease{
	"squeeze":  {"debian", "6"},
	"wheezy":   {"debian", "7"},
	"jessie":   {"debian", "8"},
	"stretch":  {"debian", "9"},
	"buster":   {"debian", "10"},
	"bullseye": {"debian", "11"},
	"bookworm": {"debian", "12"},
	"trixie":   {"debian", "13"},
	"forky":    {"debian", "14"},
	"duke":     {"debian", "15"},
	"sid":      {"debian", "sid"},
	"unstable": {"debian", "sid"},

	"precise":  {"ubuntu", "12.04"},
	"trusty":   {"ubuntu", "14.04"},
	"utopic":   {"ubuntu", "14.10"},
	"vivid":    {"ubuntu", "15.04"},
	"wily":     {"ubuntu", "15.10"},
	"xenial":   {"ubuntu", "16.04"},
	"yakkety":  {"ubuntu", "16.10"},
	"zesty":    {"ubuntu", "17.04"},
	"artful":   {"ubuntu", "17.10"},
	"bionic":   {"ubuntu", "18.04"},
	"cosmic":   {"ubuntu", "18.10"},
	"disco":    {"ubuntu", "19.04"},
	"eoan":     {"ubuntu", "19.10"},
	"focal":    {"ubuntu", "20.04"},
	"groovy":   {"ubuntu", "20.10"},
	"hirsute":  {"ubuntu", "21.04"},
	"impish":   {"ubuntu", "21.10"},
	"jammy":    {"ubuntu", "22.04"},
	"kinetic":  {"ubuntu", "22.10"},
	"lunar":    {"ubuntu", "23.04"},
	"mantic":   {"ubuntu", "23.10"},
	"noble":    {"ubuntu", "24.04"},
	"oracular": {"ubuntu", "24.10"},
	"plucky":   {"ubuntu", "25.04"},
	"questing": {"ubuntu", "25.10"},
	"resolute": {"ubuntu", "26.04"},
	"stonking": {"ubuntu", "26.10"},
}

// unpublished maps ids to names for some distributions that OSV does not cover. Others are shown by their id.
var unpublished = map[string]string{
	"amazon":             "Amazon Linux",
	"amazon-ami-release": "Amazon Linux",
	"amazonlinux":        "Amazon Linux",
	"amzn":               "Amazon Linux",
	"centos":             "CentOS",
	"centos-stream":      "CentOS Stream",
	"fedora":             "Fedora",
	"ol":                 "Oracle Linux",
	"oracle":             "Oracle Linux",
	"oraclelinux":        "Oracle Linux",
	"photon":             "Photon OS",
}

var (
	idAndVersion = lazyregexp.New(`^(.*?)(?:-?v?(\d.*)|(?:^|-)(edge|stream))?$`)
	idSeparators = strings.NewReplacer(" ", "-", "_", "-", ":", "-", "opensuse.", "opensuse-")
)

// parseRelease reads texts such as debian-12, rhel-9.2, opensuse-leap-15.6, 3.18.4 and bookworm.
func parseRelease(text string) osRelease {
	text = idSeparators.Replace(strings.ToLower(strings.TrimSpace(text)))
	parts := idAndVersion.FindStringSubmatch(text)
	if parts == nil {
		return osRelease{}
	}
	r := osRelease{id: parts[1], version: parts[2] + parts[3]}
	if r.id == "el" { // Red Hat and all its clones use this tag
		r.id = ""
	}

	isSeparator := func(c rune) bool { return c == '-' || c == '/' }
	for word := range strings.FieldsFuncSeq(r.id, isSeparator) {
		named, ok := codenames[word]
		if ok && (strings.HasPrefix(r.id, word) || strings.HasPrefix(r.id, named.id)) {
			return named
		}
	}
	return r
}

// releaseIn finds a package's distribution in its URL. A qualifier overrides the namespace,
// because some generators write debian or alpine there for every derived distribution.
func releaseIn(namespace string, qualifiers map[string]string) osRelease {
	given := parseRelease(qualifiers["distro"])
	named := parseRelease(cmp.Or(qualifiers["distro_name"], qualifiers["os_distro"])) // cdxgen's and Docker's
	docker := parseRelease(qualifiers["os_name"])
	return osRelease{
		id:      cmp.Or(given.id, docker.id, parseRelease(namespace).id, named.id),
		version: cmp.Or(given.version, strings.ToLower(qualifiers["os_version"]), named.version),
	}
}

// An RPM's version ends in a tag that gives the release that it was built for.
var (
	releaseTag   = lazyregexp.New(`[._+](?:el|azl|cm|mga)(\d+)`)
	openEulerTag = lazyregexp.New(`\.oe(\d\d)(\d\d)(?:sp(\d+))?`)
	servicePack  = lazyregexp.New(`sp(\d+)`)
)

// ecosystem returns the ecosystem of a package of this release. If the release has no advisories or is not known,
// known is false and the name is only for display: the advisories of another release would be wrong.
func (r osRelease) ecosystem(kind packaging, name, version string) (ecosystem string, known bool) {
	if kind == rpm && r.version == "" {
		if tag := releaseTag.FindStringSubmatch(version); tag != nil {
			r.version = tag[1]
		}
	}
	if rebuilt := r.rebuiltEcosystem(name, version); rebuilt != "" {
		return rebuilt, true
	}

	feed, published := feedsByID[r.id]
	if !published || distros[feed].packaging != kind {
		return cmp.Or(unpublished[r.id], r.id, string(kind)), false
	}
	ecosystem = r.ecosystemIn(feed, version)
	if ecosystem == "" {
		return feed + " of unknown release", false
	}
	return ecosystem, true
}

// ecosystemIn returns "" if the feed is divided by release and the release is not known.
func (r osRelease) ecosystemIn(feed, version string) string {
	pattern := distros[feed].release
	if pattern == nil {
		return feed
	}
	if feed == openEuler {
		return r.openEulerEcosystem(version)
	}
	if r.id == "opensuse-tumbleweed" {
		return "openSUSE:Tumbleweed"
	}

	release := pattern.FindString(r.version)
	micro := r.id == "slem" || strings.Contains(r.id, "micro")
	switch {
	case release == "":
		return ""
	case feed == alpine && release != "edge":
		return "Alpine:v" + release
	case feed == ubuntu:
		fips := strings.Contains(strings.ToLower(version), "fips")
		return ubuntuEcosystem(release, fips)
	case feed == openSUSE && micro:
		return "openSUSE:Leap Micro " + release
	case feed == openSUSE:
		return "openSUSE:Leap " + release
	case feed == suse:
		major, minor, _ := strings.Cut(release, ".")
		return suseEcosystem(micro, major, cmp.Or(minor, r.servicePack()))
	default:
		return feed + ":" + release
	}
}

func (r osRelease) servicePack() string {
	if parts := servicePack.FindStringSubmatch(r.version); parts != nil {
		return parts[1]
	}
	return ""
}

// openEulerEcosystem prefers the package's tag, since the release's own number leaves the service pack out.
func (r osRelease) openEulerEcosystem(version string) string {
	release := minor.FindString(r.version)
	pack := r.servicePack()
	if tag := openEulerTag.FindStringSubmatch(version); tag != nil {
		release = tag[1] + "." + tag[2]
		pack = cmp.Or(pack, tag[3])
	} else if release == "" || !strings.Contains(r.version, "lts") {
		return ""
	}

	ecosystem := "openEuler:" + release + "-LTS"
	if pack != "" {
		ecosystem += "-SP" + pack
	}
	return ecosystem
}

// tuxCareNames has TuxCare's names for the distributions that have no feed of their own.
var tuxCareNames = map[string]string{
	"CentOS":        "CentOS",
	"CentOS Stream": "CentOS-Stream",
	"Oracle Linux":  "OracleLinux",
}

// rebuiltEcosystem returns "" unless Root or TuxCare rebuilt the package. Root marks the name, and TuxCare the version.
func (r osRelease) rebuiltEcosystem(name, version string) string {
	base := cmp.Or(feedsByID[r.id], tuxCareNames[unpublished[r.id]])
	release := majorOrMinor.FindString(r.version)
	if base == "" || release == "" {
		return ""
	}

	// Both use the major release for Debian and for releases 6 and 7, and the minor release for the rest.
	if whole := major.FindString(release); base == debian || whole == "6" || whole == "7" {
		release = whole
	}
	switch {
	case strings.HasPrefix(name, "rootio-"):
		return root + ":" + base + ":" + release
	case strings.Contains(version, "tuxcare"):
		return tuxCare + ":" + base + ":" + release
	default:
		return ""
	}
}
