package sbom

import (
	"maps"
	"slices"
	"strings"
	"time"

	"prodsec/rules/lazyregexp"
)

// A packaging is a distribution's format of package, as a package URL's type gives it.
type packaging string

const (
	deb packaging = "deb"
	apk packaging = "apk"
	rpm packaging = "rpm"
)

// A distro says how one distribution's advisories are written.
type distro struct {
	packaging packaging
	// ids are what os-release files and SBOM generators call it, in lower case.
	ids []string
	// release finds the part of the distribution's version that advisories use. It is nil for a rolling release.
	release *lazyregexp.Regexp
	// listsBinaries is set if advisories name each built package. Otherwise they name only the source package.
	listsBinaries bool
	// listsLibraries is set if they also name libraries. A library's fix may come from a newer source, as with gcc.
	listsLibraries bool
	// relatedCVEs is set if a record with no CVE in "upstream" has its own CVEs in "related".
	// In other feeds, "related" lists the CVEs of other records.
	relatedCVEs bool
}

// The feeds that need more than the table says.
const (
	alpine     = "Alpine"
	azureLinux = "Azure Linux"
	debian     = "Debian"
	openEuler  = "openEuler"
	openSUSE   = "openSUSE"
	redHat     = "Red Hat"
	suse       = "SUSE"
	ubuntu     = "Ubuntu"

	// These two rebuild other distributions' packages, and add the other's name, as in Root:Debian:12.
	root    = "Root"
	tuxCare = "TuxCare"
)

var (
	major         = lazyregexp.New(`\d+`)
	minor         = lazyregexp.New(`\d+\.\d+`)
	majorOrStream = lazyregexp.New(`\d+|stream`)
	majorOrMinor  = lazyregexp.New(`\d+(\.\d+)?`)
)

// distros has every distribution that OSV publishes, by the name of its feed.
var distros = map[string]distro{
	debian: {packaging: deb, ids: []string{"debian", "debian-gnu/linux"}, release: lazyregexp.New(`\d+|sid`)},
	ubuntu: {packaging: deb, ids: []string{"ubuntu"}, release: minor},
	"Echo": {packaging: deb, ids: []string{"echo"}},

	"Alpaquita":  {packaging: apk, ids: []string{"alpaquita"}, release: majorOrStream},
	"Chainguard": {packaging: apk, ids: []string{"chainguard"}, listsBinaries: true},
	"CleanStart": {packaging: apk, ids: []string{"cleanstart", "clnstrt"}},
	"MinimOS":    {packaging: apk, ids: []string{"minimos"}, listsBinaries: true},
	"Wolfi":      {packaging: apk, ids: []string{"wolfi"}, listsBinaries: true},
	alpine: {
		packaging: apk,
		ids:       []string{"alpine", "alpine-linux"},
		release:   lazyregexp.New(`\d+\.\d+|edge`),
	},
	"BellSoft Hardened Containers": {
		packaging: apk,
		ids:       []string{"bellsoft-hardened-containers"},
		release:   majorOrStream,
	},

	"Mageia":  {packaging: rpm, ids: []string{"mageia"}, release: major, relatedCVEs: true},
	openEuler: {packaging: rpm, ids: []string{"openeuler"}, release: minor},
	"AlmaLinux": {
		packaging:     rpm,
		ids:           []string{"almalinux", "alma", "alma-linux"},
		release:       major,
		listsBinaries: true,
		relatedCVEs:   true,
	},
	azureLinux: {
		packaging: rpm,
		ids:       []string{"azurelinux", "azure-linux", "mariner", "cbl-mariner"},
		release:   major,
	},
	redHat: {
		packaging:     rpm,
		ids:           []string{"redhat", "rhel", "red-hat", "redhatlinux", "ubi", "red-hat-enterprise-linux"},
		release:       major,
		listsBinaries: true,
		relatedCVEs:   true,
	},
	"Rocky Linux": {
		packaging:   rpm,
		ids:         []string{"rocky", "rocky-linux", "rockylinux"},
		release:     major,
		relatedCVEs: true,
	},
	openSUSE: {
		packaging:      rpm,
		ids:            []string{"opensuse", "opensuse-leap", "opensuse-leap-micro", "opensuse-tumbleweed"},
		release:        minor,
		listsLibraries: true,
		relatedCVEs:    true,
	},
	suse: {
		packaging: rpm,
		ids: []string{
			"suse", "sles", "sled", "sles-sap", "sle-hpc", "suse-linux-enterprise-server",
			"slem", "sle-micro", "sl-micro", "sle-micro-rancher", "suse-linux-enterprise-micro",
		},
		release:        majorOrMinor,
		listsLibraries: true,
		relatedCVEs:    true,
	},

	root:    {listsBinaries: true},
	tuxCare: {},
}

// feedsByID maps a distribution's id to its feed.
var feedsByID = func() map[string]string {
	feeds := map[string]string{}
	for feed, d := range distros {
		for _, id := range d.ids {
			feeds[id] = feed
		}
	}
	return feeds
}()

// Feeds names the OSV files that components can be matched with.
func Feeds() []string {
	return Union(slices.Collect(maps.Values(languages)), slices.Collect(maps.Keys(distros)))
}

// IsDistro reports whether an ecosystem is a Linux distribution's.
func IsDistro(ecosystem string) bool {
	_, ok := distros[Feed(ecosystem)]
	return ok
}

// HasStalled reports whether a feed's publisher has stopped exporting, given the age of its newest record.
// It checks only Azure Linux, whose export once stopped for months while it still published advisories.
func HasStalled(feed string, age time.Duration) bool {
	return feed == azureLinux && age > 30*24*time.Hour
}

// packagingOf returns "" for a language's ecosystem.
func packagingOf(ecosystem string) packaging {
	feed, rest, _ := strings.Cut(ecosystem, ":")
	if feed != root && feed != tuxCare {
		return distros[feed].packaging
	}
	if rebuilt, ok := distros[Feed(rest)]; ok {
		return rebuilt.packaging
	}
	return rpm // CentOS and Oracle Linux, which have no feed of their own
}

var (
	// Red Hat's ecosystems end in a product's CPE. Extended life support continues the main line of a release.
	redHatMainLine = lazyregexp.New(`^Red Hat:(?:enterprise_linux|rhel_els):(\d+)`)
	// SUSE's end in a product's name. The server, its modules and its long-term support share one line of versions.
	suseProduct     = lazyregexp.New(`^SUSE:Linux (.*?) (\d+)(?:(?:\.| SP)(\d+))?(?:[- ][A-Z].*)?$`)
	ubuntuRelease   = lazyregexp.New(`^Ubuntu:(?:Pro:)?(FIPS[\w-]*:)?(\d+\.\d+)(?::LTS)?$`)
	openSUSERelease = lazyregexp.New(`^openSUSE:(?:Tumbleweed|Leap (?:Micro )?\d+\.\d+)`)
)

// advisoryEcosystem converts a record's ecosystem into the form that components have. It returns "" for a
// product with its own line of versions, such as Red Hat's EUS, whose fixes do not apply to ordinary packages.
func advisoryEcosystem(written string) string {
	switch feed := Feed(written); feed {
	case ubuntu:
		parts := ubuntuRelease.FindStringSubmatch(written)
		if parts == nil {
			return ""
		}
		return ubuntuEcosystem(parts[2], parts[1] != "")
	case redHat:
		parts := redHatMainLine.FindStringSubmatch(written)
		if parts == nil {
			return ""
		}
		return redHat + ":" + parts[1]
	case suse:
		parts := suseProduct.FindStringSubmatch(written)
		if parts == nil {
			return ""
		}
		return suseEcosystem(strings.Contains(parts[1], "Micro"), parts[2], parts[3])
	case openSUSE:
		return openSUSERelease.FindString(written)
	case "Packagist", maven: // what follows names a repository, not a release
		return feed
	default:
		return strings.TrimSuffix(written, ":LTS")
	}
}

func ubuntuEcosystem(release string, fips bool) string {
	if fips {
		return "Ubuntu:FIPS:" + release
	}
	return "Ubuntu:" + release
}

func suseEcosystem(micro bool, major, minor string) string {
	switch {
	case micro:
		return "SUSE:Linux Micro " + major + "." + minor
	case minor == "" || minor == "0":
		return "SUSE:Linux Enterprise " + major
	default:
		return "SUSE:Linux Enterprise " + major + " SP" + minor
	}
}
