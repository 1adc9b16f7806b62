package sbom

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/rules"
)

// A distribution publishes one record for each CVE, or errata that fix several CVEs at once, or both.

// A hit is an advisory that affects a component.
type hit struct {
	Advisory
	fixed string
}

// A distroSearch collects a distribution's advisories for one component, under its own name and its source's name.
type distroSearch struct {
	Component
	hits []hit
	// seen has the ids of the records that were found, even those that do not affect the component.
	seen map[string]bool
	// hasOwnRecord has the CVEs with a record of their own. That record overrides any erratum.
	hasOwnRecord map[string]bool
}

func (c Component) matchInDistro(index Index) (Match, error) {
	own, ok := newPackageVersion(c.Ecosystem, c.Ordinal)
	if !ok {
		return Match{}, nil
	}
	d := distros[Feed(c.Ecosystem)]
	source := cmp.Or(c.Source, c.Name)
	hasOtherSource := source != c.Name

	s := distroSearch{Component: c, seen: map[string]bool{}, hasOwnRecord: map[string]bool{}}
	if d.listsBinaries || (d.listsLibraries && hasOtherSource) {
		if err := s.lookUp(index, c.Name, own); err != nil {
			return Match{}, err
		}
	}
	if !d.listsBinaries || hasOtherSource {
		if err := s.lookUp(index, source, c.sourcePackageVersion(own)); err != nil {
			return Match{}, err
		}
	}

	m := Match{Findings: s.findings(own)}
	// If any advisory has the component's name, that name is a source package's.
	sourceUnknown := c.Source == "" && len(s.seen) == 0
	switch {
	case Feed(c.Ecosystem) == root:
		m.Doubt = OnlyFixes
	case !d.listsBinaries && sourceUnknown:
		m.Doubt = NoSource
	}
	return m, nil
}

// sourcePackageVersion returns the source package's version, or own if that is not known.
func (c Component) sourcePackageVersion(own packageVersion) packageVersion {
	v, ok := newPackageVersion(c.Ecosystem, c.SourceVersion)
	if !ok {
		v = own
	}
	if packagingOf(c.Ecosystem) == rpm { // the SBOM or the advisory may leave out the epoch
		return v.withOptionalPart(withoutEpoch)
	}
	return v
}

func (s *distroSearch) lookUp(index Index, name string, v packageVersion) error {
	advisories, err := index.ByKey(PackageKey(s.Ecosystem, name))
	if err != nil {
		return err
	}

	for _, a := range advisories {
		id := a.IDs[0]
		if s.seen[id] {
			continue
		}
		s.seen[id] = true
		if cve := cveIn(id); cve != "" {
			s.hasOwnRecord[cve] = true
		}

		a.Ranges = s.relevantRanges(a, v)
		if affected, fixed := v.affectedBy(a); affected {
			s.hits = append(s.hits, hit{a, fixed})
		}
	}
	return nil
}

// relevantRanges returns the advisory's ranges that apply to the component.
func (s *distroSearch) relevantRanges(a Advisory, v packageVersion) [][]Event {
	ranges := a.Ranges
	if packagingOf(s.Ecosystem) == rpm {
		ranges = slices.DeleteFunc(slices.Clone(ranges), func(events []Event) bool {
			fixed := onlyFix(events)
			return fixed != "" && !s.isOfStream(a, v.text, fixed)
		})
	}
	if len(ranges) < 2 {
		return ranges
	}

	// A record may list several builds of the fixed version, such as one for each architecture.
	// All of them have the fix, so only the earliest counts.
	return slices.DeleteFunc(slices.Clone(ranges), func(events []Event) bool {
		fixed := onlyFix(events)
		return fixed != "" && hasEarlierBuild(ranges, fixed, v)
	})
}

// hasEarlierBuild reports whether some range is fixed in an earlier build of the same upstream version.
func hasEarlierBuild(ranges [][]Event, fixed string, v packageVersion) bool {
	return slices.ContainsFunc(ranges, func(events []Event) bool {
		other := onlyFix(events)
		return upstreamVersion(other) == upstreamVersion(fixed) && v.compareOthers(other, fixed) < 0
	})
}

// onlyFix returns the fix of a range that covers all versions before it, and "" for any other range.
func onlyFix(events []Event) string {
	if len(events) == 2 && events[0].Introduced == lowestVersion {
		return events[1].Fixed
	}
	return ""
}

// upstreamVersion drops the distribution's own release from a version.
func upstreamVersion(version string) string {
	if i := strings.LastIndex(version, "-"); i >= 0 {
		return version[:i]
	}
	return version
}

// findings puts each vulnerability in one finding: that of its own record, or else of the worst erratum that fixes it.
func (s *distroSearch) findings(v packageVersion) []rules.Finding {
	slices.SortStableFunc(s.hits, func(a, b hit) int {
		return cmp.Or(a.kind()-b.kind(), b.Severity.Rank()-a.Severity.Rank())
	})

	var findings []rules.Finding
	positions := map[string]int{} // of each vulnerability's finding
	for _, h := range s.hits {
		var fresh []string // the vulnerabilities that h is the first to report
		vulnerabilities := h.vulnerabilities()
		for _, id := range vulnerabilities {
			if i, reported := positions[id]; reported {
				h.addTo(&findings[i], v, len(vulnerabilities) == 1)
			} else if h.kind() == ofOneCVE || !s.hasOwnRecord[id] {
				fresh = append(fresh, id)
			}
		}
		if len(fresh) == 0 && len(vulnerabilities) > 0 {
			continue
		}

		f := s.finding(h.Advisory, h.fixed)
		if len(fresh) < len(vulnerabilities) {
			f.Upstream = fresh
		}
		if len(fresh) == 1 {
			f.IDs = Union(f.IDs, fresh)
		}
		for _, id := range fresh {
			positions[id] = len(findings)
		}
		findings = append(findings, f)
	}
	return findings
}

// The kinds of a distribution's record, the more exact first.
const (
	ofOneCVE = iota
	erratum
)

func (a Advisory) kind() int {
	if cveIn(a.IDs[0]) != "" {
		return ofOneCVE
	}
	return erratum
}

// vulnerabilities lists the CVEs that a distribution's record is about. With no CVE, it lists the upstream ids.
func (a Advisory) vulnerabilities() []string {
	if cves := cvesIn(a.IDs[:1], a.Upstream); len(cves) > 0 {
		return cves
	}
	return a.Upstream
}

// addTo records that h also fixes f. h's id becomes an id of f only if both are about the same single
// vulnerability. Otherwise a decision on one finding could apply to another through the shared id.
func (h hit) addTo(f *rules.Finding, v packageVersion, aboutOne bool) {
	f.Fixed = v.later(f.Fixed, h.fixed)
	if !aboutOne || !rules.ShareAnID(f.IDs, h.vulnerabilities()) {
		f.Errata = Union(f.Errata, h.IDs[:1])
		return
	}

	f.IDs = Union(f.IDs, h.IDs)
	f.Summary = cmp.Or(f.Summary, h.Summary)
	if f.Severity.Rank() == 0 {
		f.Severity = h.Severity
		f.Score = h.Score
	}
}
