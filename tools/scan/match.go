package scan

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
)

// MaxFindings limits the memory that one SBOM takes. Once it has this many, its other components are not assessed.
const MaxFindings = 100_000

// A Matcher matches components with the advisories that are in force in one transaction.
type Matcher struct {
	Feeds Feeds
	// Sync is the number of the last sync, or 0 if there has been none.
	Sync int

	tx *store.Tx
	// ratings caches what is known of each CVE, because packages that are built from one source share their CVEs.
	ratings map[string]rating
}

// NewMatcher looks up the feeds in force.
func NewMatcher(tx *store.Tx) (Matcher, error) {
	feeds, sync, err := tx.FeedsWithSample()
	if err != nil {
		return Matcher{}, err
	}
	return Matcher{Feeds: feeds, Sync: sync, tx: tx, ratings: map[string]rating{}}, nil
}

// Match finds the vulnerabilities of components. It does not change its argument: only the result says which
// components were assessed.
func (m Matcher) Match(components []sbom.Component) (Result, error) {
	result := Result{Components: components, Feeds: m.Feeds.usedBy(components)}
	advisories := &index{tx: m.tx}
	isCopy := false

	for i, c := range components {
		match, err := m.matchOne(c, advisories, len(result.Findings))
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

	for i := range result.Findings {
		if err := m.Rate(&result.Findings[i]); err != nil {
			return Result{}, err
		}
	}
	slices.SortStableFunc(result.Findings, rules.Finding.Compare)
	result.Findings = slices.CompactFunc(result.Findings, rules.Finding.Is)
	return result, nil
}

// matchOne matches one component. found counts the findings of the components before it.
func (m Matcher) matchOne(c sbom.Component, advisories *index, found int) (sbom.Match, error) {
	if c.Gap != "" || !m.Feeds.covers(c.Ecosystem) {
		return sbom.Match{}, nil
	}
	if found >= MaxFindings {
		return sbom.Match{Doubt: sbom.TooMany}, nil
	}
	advisories.use(m.Feeds.find(sbom.Feed(c.Ecosystem)))
	return c.Match(advisories)
}

// An index is the [sbom.Index] of one stored feed at a time.
type index struct {
	tx   *store.Tx
	load int
	// byKey caches the packages that have advisories, because their other versions and subpackages ask again.
	byKey map[string][]sbom.Advisory
}

// use points the index at a feed.
func (x *index) use(feed store.Feed) {
	if x.byKey == nil || x.load != feed.Load {
		x.load = feed.Load
		x.byKey = map[string][]sbom.Advisory{}
	}
}

func (x *index) ByKey(key string) ([]sbom.Advisory, error) {
	if advisories, ok := x.byKey[key]; ok {
		return advisories, nil
	}
	advisories, err := x.tx.Advisories(x.load, key)
	if err != nil {
		return nil, err
	}
	if len(advisories) > 0 {
		x.byKey[key] = advisories
	}
	return advisories, nil
}

func (x *index) ByArtifact(artifact string) ([]sbom.Advisory, error) {
	return x.tx.AdvisoriesOfArtifact(x.load, artifact)
}
