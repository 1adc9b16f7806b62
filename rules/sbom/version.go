package sbom

import (
	"cmp"
	"strings"

	"github.com/google/osv-scalibr/semantic"

	"prodsec/rules/lazyregexp"
)

// maxVersionLength is not a part of exactVersion, because a counted repeat is slow to compile.
const maxVersionLength = 121

var (
	exactVersion = lazyregexp.New(`^\d[\w.+~:!^-]*$`)
	// An RPM's version may begin with a letter, as in s20161105-8.3.
	rpmVersion = lazyregexp.New(`^[\w.+~^]{1,60}-\d[\w.+~^]{0,60}$`)
	commit     = lazyregexp.New(`^[0-9a-f]*[a-f][0-9a-f]{6,}$|^[0-9a-f]{6,}[a-f][0-9a-f]*$`)
	wildcard   = lazyregexp.New(`\.[xX+]($|\.)`)
)

// isExact rejects ranges, placeholders and commits. The library would accept them and sort them low.
func isExact(ecosystem, version string) bool {
	if wildcard.MatchString(version) {
		return false
	}
	if !strings.Contains(version, ".") && commit.MatchString(version) {
		return false
	}
	if len(version) <= maxVersionLength && exactVersion.MatchString(version) {
		return true
	}
	return packagingOf(ecosystem) == rpm && rpmVersion.MatchString(version)
}

// plainVersion drops a leading v.
func plainVersion(version string) string {
	if len(version) < 2 {
		return version
	}
	hasV := version[0] == 'v' || version[0] == 'V'
	if hasV && version[1] >= '0' && version[1] <= '9' {
		return version[1:]
	}
	return version
}

func withoutEpoch(version string) string {
	if _, rest, found := strings.Cut(version, ":"); found {
		return rest
	}
	return version
}

var bitnamiRevision = lazyregexp.New(`-\d+$`)

// withoutRevision drops the number of Bitnami's build, which would sort as a pre-release, below the version itself.
func withoutRevision(version string) string { return bitnamiRevision.ReplaceAllString(version, "") }

func isUsable(ecosystem, version string) bool {
	_, ok := parseVersion(ecosystem, version)
	return ok
}

func parseVersion(ecosystem, version string) (semantic.Version, bool) {
	if !isExact(ecosystem, version) {
		return nil, false
	}
	parsed, err := semantic.Parse(version, orderOf(ecosystem))
	return parsed, err == nil
}

// packagingOrders names, for each format of package, a distribution whose order of versions the library knows.
var packagingOrders = map[packaging]string{deb: debian, apk: alpine, rpm: redHat}

// orderOf returns the ecosystem whose rules for comparing versions apply.
func orderOf(ecosystem string) string {
	if ecosystem == Sample {
		return "npm"
	}
	return cmp.Or(packagingOrders[packagingOf(ecosystem)], ecosystem)
}

// IsVersion reports whether text names one version.
func IsVersion(text string) bool { return isUsable(maven, plainVersion(text)) }

// Below reports whether the component's version is lower than limit. known is false if they cannot be compared.
func (c Component) Below(limit string) (below, known bool) {
	if c.Gap == NoVersion {
		return false, false
	}
	ecosystem := c.Ecosystem
	if c.Gap != "" {
		ecosystem = maven // its rules accept any version, and put pre-releases first
	}

	limit = plainVersion(limit)
	version := plainVersion(cmp.Or(c.Ordinal, c.Version))
	if !strings.Contains(limit, ":") {
		version = withoutEpoch(version)
	}
	if ecosystem == bitnami && withoutRevision(limit) == limit {
		version = withoutRevision(version)
	}

	parsed, ok := parseVersion(ecosystem, version)
	if !ok {
		return false, false
	}
	order, err := parsed.CompareStr(limit)
	if err != nil {
		return false, false
	}
	return order < 0, true
}
