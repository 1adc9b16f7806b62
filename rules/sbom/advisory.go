package sbom

import (
	"cmp"
	"slices"

	"prodsec/rules"
)

// AdvisoryFormat must be raised whenever [ReadOSV] takes more from a record. Stored feeds are then loaded again.
const AdvisoryFormat = 1

// An Advisory is what one OSV record says of one package.
type Advisory struct {
	// IDs are the record's own id, followed by its aliases.
	IDs []string `json:"ids"`
	// Upstream are the vulnerabilities that a distribution's record is about. There may be many, unlike with aliases.
	Upstream []string       `json:"upstream,omitempty"`
	Summary  string         `json:"summary,omitempty"`
	Severity rules.Severity `json:"severity"`
	Score    float64        `json:"score,omitempty"`
	// Unimportant is set if the publisher says that it needs no fix.
	Unimportant bool      `json:"unimportant,omitempty"`
	Ecosystem   string    `json:"ecosystem"`
	Name        string    `json:"name"`
	Versions    []string  `json:"versions,omitempty"`
	Ranges      [][]Event `json:"ranges,omitempty"`
	// Streams are the module streams that it is for, such as nodejs:18, if it names any.
	Streams []string `json:"streams,omitempty"`
	// FallbackRatings are the ratings that unrated findings of the same CVEs may use.
	// Only a record's first advisory has them.
	FallbackRatings []Rating `json:"-"`
}

// An Event is a point in a range of versions. One of its fields is set.
type Event struct {
	Introduced   string `json:"introduced,omitempty"`
	Fixed        string `json:"fixed,omitempty"`
	LastAffected string `json:"last_affected,omitempty"`
	Limit        string `json:"limit,omitempty"`
}

func (e Event) version() string { return cmp.Or(e.Introduced, e.Fixed, e.LastAffected, e.Limit) }

// Key is the [PackageKey] of the advisory's package.
func (a Advisory) Key() string { return PackageKey(a.Ecosystem, a.Name) }

// Fixes lists the versions that end an interval of affected versions.
func (a Advisory) Fixes() []string {
	var fixes []string
	for _, e := range slices.Concat(a.Ranges...) {
		if fixed := printable(e.Fixed); fixed != "" && !slices.Contains(fixes, fixed) {
			fixes = append(fixes, fixed)
		}
	}
	return fixes
}

func (a *Advisory) addVersions(p osvPackage) {
	hasRange := false
	for _, span := range p.Ranges {
		if span.Type == "GIT" { // its events are commits
			continue
		}
		hasRange = true
		if events := withoutEmptyIntervals(span.Events); len(events) > 0 {
			a.Ranges = append(a.Ranges, events)
		}
	}

	// A distribution's list of versions only repeats its range, and is very long.
	if !hasRange || !IsDistro(a.Ecosystem) {
		a.Versions = append(a.Versions, p.Versions...)
	}
}

// withoutEmptyIntervals drops each interval that is fixed in the version where it begins.
// A fix in 0 is how some publishers say that a package was never affected.
func withoutEmptyIntervals(events []Event) []Event {
	// The events need not be in order.
	if len(events) > 1 && events[0].Fixed == lowestVersion && events[1].Introduced == lowestVersion {
		events = events[2:]
	}

	var kept []Event
	for _, e := range events {
		last := len(kept) - 1
		endsEmptyInterval := last >= 0 && e.Fixed != "" && e.Fixed == kept[last].Introduced
		if endsEmptyInterval {
			kept = kept[:last]
		} else {
			kept = append(kept, e)
		}
	}
	return kept
}

// preferFixes drops a range without a fix if another range has one. Ubuntu lists both if the fix is only in Pro.
func (a *Advisory) preferFixes() {
	if len(a.Fixes()) == 0 {
		return
	}
	a.Ranges = slices.DeleteFunc(a.Ranges, func(events []Event) bool {
		return len(events) == 1 && events[0].Introduced == lowestVersion
	})
}
