package sbom

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/osv-scalibr/semantic"

	"prodsec/rules"
)

// Match gives a finding for each vulnerability that affects c, of its package's
// advisories. Advisories that share an id are one vulnerability.
func Match(c Component, advisories []Advisory) (findings []rules.Finding) {
	if len(advisories) == 0 {
		return nil
	}
	version, ok := parseVersion(c.Ecosystem, c.Ordinal)
	if !ok {
		return nil
	}
	o := order{c.Ecosystem, c.Ordinal, version}
	for _, a := range advisories {
		affected, fixed := o.affectedBy(a)
		if !affected {
			continue
		}
		f := rules.Finding{Package: c.Package, IDs: a.IDs, Upstream: a.Upstream, Summary: a.Summary, Severity: a.Severity, Score: a.Score, Fixed: fixed}
		findings = slices.DeleteFunc(findings, func(earlier rules.Finding) bool {
			same := rules.ShareAnID(earlier.IDs, a.IDs)
			if same {
				f = o.merge(earlier, f)
			}
			return same
		})
		f.IDs = union(f.IDs)
		findings = append(findings, f)
	}
	return findings
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// An order compares the versions of one ecosystem, mostly with one of them.
type order struct {
	ecosystem, text string
	version         semantic.Version
}

// merge keeps the worse rating, and the fix that satisfies both.
func (o order) merge(a, b rules.Finding) rules.Finding {
	if cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(b.Score, a.Score)) > 0 {
		a, b = b, a
	}
	a.IDs, a.Upstream, a.Summary = union(a.IDs, b.IDs), union(a.Upstream, b.Upstream), cmp.Or(a.Summary, b.Summary)
	if a.Fixed == "" || b.Fixed != "" && o.between(a.Fixed, b.Fixed) < 0 {
		a.Fixed = b.Fixed
	}
	return a
}

// beginning is below every version. It must not be parsed: Go's pseudo-versions sort lower than 0.
const beginning = "0"

func (o order) between(a, b string) int {
	switch {
	case a == b:
		return 0
	case a == beginning:
		return -1
	case b == beginning:
		return 1
	}
	parsed, err := semantic.Parse(plainVersion(a), o.ecosystem)
	if err != nil {
		return 0
	}
	n, _ := parsed.CompareStr(plainVersion(b)) // one that cannot be read keeps its place
	return n
}

// against compares the version with another. If that cannot be read, it gives unsure.
func (o order) against(other string, unsure int) int {
	if n, err := o.version.CompareStr(plainVersion(other)); err == nil {
		return n
	}
	return unsure
}

func (o order) affectedBy(a Advisory) (affected bool, fixed string) {
	for _, events := range a.Ranges {
		if inside, fix := o.within(events); inside {
			affected, fixed = true, cmp.Or(fixed, fix)
		}
	}
	// Parsing is slow and the lists are long, so only a version that begins alike is compared.
	release, _, _ := strings.Cut(o.text, ".")
	return affected || slices.ContainsFunc(a.Versions, func(listed string) bool {
		return strings.HasPrefix(plainVersion(listed), release) && o.against(listed, 1) == 0
	}), fixed
}

// within walks a range's events in order, since one range may hold many intervals and they need not be paired.
func (o order) within(events []Event) (inside bool, fixed string) {
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b Event) int {
		// At one version, a fix ends the interval before, and a last affected one the interval that starts there.
		place := func(e Event) int { return min(1, len(e.LastAffected)) - min(1, len(e.Fixed)) }
		return cmp.Or(o.between(a.version(), b.version()), place(a)-place(b))
	})
	limited, belowLimit := false, false
	for _, e := range events {
		switch {
		case e.Introduced != "":
			inside = inside || e.Introduced == beginning || o.against(e.Introduced, 1) >= 0
		case e.Fixed != "" && o.against(e.Fixed, -1) < 0:
			fixed = cmp.Or(fixed, e.Fixed)
		case e.Fixed != "", e.LastAffected != "" && o.against(e.LastAffected, -1) > 0:
			inside = false
		case e.Limit != "":
			limited, belowLimit = true, belowLimit || e.Limit == "*" || o.against(e.Limit, -1) < 0
		}
	}
	return inside && (!limited || belowLimit), printable(fixed)
}
