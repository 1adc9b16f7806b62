package sbom

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/osv-scalibr/semantic"
)

// lowestVersion is below every version. It must not be parsed, because Go's pseudo-versions sort below 0.
const lowestVersion = "0"

// The results of a comparison.
const (
	lower  = -1
	higher = 1
)

// A packageVersion is a component's parsed version. It compares versions by the rules of its ecosystem.
type packageVersion struct {
	ecosystem string
	text      string
	parsed    semantic.Version

	// trim, if set, removes a part of a version that counts only if both sides have it, such as an epoch.
	trim func(string) string
	// trimmed is the version without that part.
	trimmed semantic.Version

	// orders keeps how it compares with other versions. A package's advisories name the same ones again and again.
	orders map[string]int
}

func newPackageVersion(ecosystem, text string) (packageVersion, bool) {
	parsed, ok := parseVersion(ecosystem, text)
	if !ok {
		return packageVersion{}, false
	}

	v := packageVersion{ecosystem: ecosystem, text: text, parsed: parsed, orders: map[string]int{}}
	if ecosystem == bitnami {
		v = v.withOptionalPart(withoutRevision)
	}
	return v, true
}

func (v packageVersion) withOptionalPart(trim func(string) string) packageVersion {
	if trimmed, ok := parseVersion(v.ecosystem, trim(v.text)); ok {
		v.trim = trim
		v.trimmed = trimmed
		v.orders = map[string]int{}
	}
	return v
}

// compareOthers compares two other versions of v's ecosystem. They are equal if one cannot be parsed.
func (v packageVersion) compareOthers(a, b string) int {
	switch {
	case a == b:
		return 0
	case a == lowestVersion:
		return lower
	case b == lowestVersion:
		return higher
	}

	parsed, err := semantic.Parse(plainVersion(a), orderOf(v.ecosystem))
	if err != nil {
		return 0
	}
	order, err := parsed.CompareStr(plainVersion(b))
	if err != nil {
		return 0
	}
	return order
}

// compareTo compares v with another version. It returns ifInvalid if that one cannot be parsed.
func (v packageVersion) compareTo(other string, ifInvalid int) int {
	if order, isKnown := v.orders[other]; isKnown {
		return order
	}

	own, theirs := v.parsed, other
	oneLacksOptionalPart := v.trim != nil && (v.trim(v.text) == v.text || v.trim(other) == other)
	if oneLacksOptionalPart {
		own = v.trimmed
		theirs = v.trim(other)
	}

	order, err := own.CompareStr(plainVersion(theirs))
	if err != nil {
		return ifInvalid
	}
	v.orders[other] = order
	return order
}

// later returns the later of two fixes. Either may be empty.
func (v packageVersion) later(a, b string) string {
	if a == "" || b == "" {
		return cmp.Or(a, b)
	}
	if v.compareOthers(a, b) < 0 {
		return b
	}
	return a
}

// affectedBy reports whether an advisory affects v. It also returns the first later version with a fix, if known.
func (v packageVersion) affectedBy(a Advisory) (affected bool, fixed string) {
	for _, events := range a.Ranges {
		if inside, fix := v.inRange(events); inside {
			affected = true
			fixed = cmp.Or(fixed, fix)
		}
	}
	if affected {
		return true, fixed
	}
	return v.inList(a.Versions), ""
}

func (v packageVersion) inList(versions []string) bool {
	// Parsing is slow and the lists are long, so only versions that begin with the same number are compared.
	major, _, _ := strings.Cut(v.text, ".")
	return slices.ContainsFunc(versions, func(listed string) bool {
		return strings.HasPrefix(plainVersion(listed), major) && v.compareTo(listed, higher) == 0
	})
}

// inRange reads a range's events in the order of their versions, because a range may hold many intervals
// and its events need not be in pairs. An event that cannot be parsed is read so that v is affected.
func (v packageVersion) inRange(events []Event) (inside bool, fixed string) {
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b Event) int {
		return cmp.Or(v.compareOthers(a.version(), b.version()), a.tieBreak()-b.tieBreak())
	})

	var hasLimit, belowLimit bool
	for _, e := range events {
		switch {
		case e.Introduced != "":
			inside = inside || e.Introduced == lowestVersion || v.compareTo(e.Introduced, higher) >= 0
		case e.Fixed != "" && v.compareTo(e.Fixed, lower) < 0:
			fixed = cmp.Or(fixed, e.Fixed)
		case e.Fixed != "":
			inside = false
		case e.LastAffected != "" && v.compareTo(e.LastAffected, lower) > 0:
			inside = false
		case e.Limit != "":
			hasLimit = true
			belowLimit = belowLimit || e.Limit == "*" || v.compareTo(e.Limit, lower) < 0
		}
	}
	return inside && (!hasLimit || belowLimit), printable(fixed)
}

// tieBreak orders the events of one version. A fix comes first, since it ends the interval before.
// "Last affected" comes last, since it ends the interval that starts at that version.
func (e Event) tieBreak() int {
	rank := 0
	if e.Fixed != "" {
		rank--
	}
	if e.LastAffected != "" {
		rank++
	}
	return rank
}
