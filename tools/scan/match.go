package scan

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
)

// MaxFindings limits the memory that one SBOM takes. Once it has this many, its other components are not assessed.
const MaxFindings = 100_000

// matchedAtOnce is how many components have their advisories in memory together.
const matchedAtOnce = 2000

// A Matcher matches components with the advisories that are in force in one transaction.
type Matcher struct {
	Feeds Feeds
	// Sync is the number of the last sync, or 0 if there has been none.
	Sync int

	tx *store.Tx
	// These keep what is known of each CVE, because packages that are built from one source share their CVEs.
	ratings    cache[rating]
	severities cache[rules.Severity]
}

// NewMatcher looks up the feeds in force.
func NewMatcher(tx *store.Tx) (Matcher, error) {
	feeds, sync, err := tx.FeedsWithSample()
	if err != nil {
		return Matcher{}, err
	}
	m := Matcher{Feeds: feeds, Sync: sync, tx: tx, severities: newCache(tx.Severities)}
	m.ratings = newCache(m.loadRatings)
	return m, nil
}

// Match finds the vulnerabilities of components. It does not change its argument: only the result says which
// components were assessed.
func (m Matcher) Match(components []sbom.Component) (Result, error) {
	result := Result{Components: components, Feeds: m.Feeds.usedBy(components)}
	var indexes map[string]index
	isCopy := false

	for i, c := range components {
		if i%matchedAtOnce == 0 && len(result.Findings) < MaxFindings {
			var err error
			indexes, err = m.loadIndexes(components[i:min(i+matchedAtOnce, len(components))])
			if err != nil {
				return Result{}, err
			}
		}

		match, err := m.matchOne(c, indexes, len(result.Findings))
		if err != nil {
			return Result{}, err
		}
		result.Findings = append(result.Findings, match.Findings...)
		if match.Doubt == c.Doubt {
			continue
		}
		if !isCopy { // most SBOMs have no doubt, and need no copy
			result.Components = slices.Clone(components)
			isCopy = true
		}
		result.Components[i].Doubt = match.Doubt
	}

	if err := m.rateAll(result.Findings); err != nil {
		return Result{}, err
	}
	slices.SortStableFunc(result.Findings, rules.Finding.Compare)
	result.Findings = slices.CompactFunc(result.Findings, rules.Finding.Is)
	return result, nil
}

func (m Matcher) canAssess(c sbom.Component) bool { return c.Gap == "" && m.Feeds.covers(c.Ecosystem) }

// loadIndexes returns an index for each feed that the components need, by its name, with their advisories in it.
func (m Matcher) loadIndexes(components []sbom.Component) (map[string]index, error) {
	lookups := map[string][]sbom.Lookups{}
	for _, c := range components {
		if m.canAssess(c) {
			feed := sbom.Feed(c.Ecosystem)
			lookups[feed] = append(lookups[feed], c.Lookups())
		}
	}

	indexes := map[string]index{}
	for feed, ofFeed := range lookups {
		indexes[feed] = newIndex(m.tx, m.Feeds.find(feed))
		if err := indexes[feed].preload(ofFeed); err != nil {
			return nil, err
		}
	}
	return indexes, nil
}

// matchOne matches one component. found counts the findings of the components before it.
func (m Matcher) matchOne(c sbom.Component, indexes map[string]index, found int) (sbom.Match, error) {
	if !m.canAssess(c) {
		return sbom.Match{}, nil
	}
	if found >= MaxFindings {
		return sbom.Match{Doubt: sbom.TooMany}, nil
	}
	return c.Match(indexes[sbom.Feed(c.Ecosystem)])
}
