package scan

import (
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

// A rating is what KEV and EPSS say of one CVE.
type rating struct {
	exploited bool
	epss      *float64
}

// rateAll is [Matcher.Rate] for many findings, in few queries.
func (m Matcher) rateAll(findings []rules.Finding) error {
	all, unrated := map[string]bool{}, map[string]bool{}
	for _, f := range findings {
		for _, cve := range f.CVEs() {
			all[cve] = true
			if f.Severity.Rank() == 0 {
				unrated[cve] = true
			}
		}
	}
	if err := m.ratings.preload(slices.Collect(maps.Keys(all))); err != nil {
		return err
	}
	if err := m.severities.preload(slices.Collect(maps.Keys(unrated))); err != nil {
		return err
	}

	for i := range findings {
		if err := m.Rate(&findings[i]); err != nil {
			return err
		}
	}
	return nil
}

// Rate adds what KEV and EPSS say of any of f's CVEs and, if f is unrated, what other records say of them.
// It puts an erratum's exploited CVEs first, where a card will name them.
func (m Matcher) Rate(f *rules.Finding) error {
	cves := f.CVEs()
	for _, cve := range cves {
		r, err := m.ratings.get(cve)
		if err != nil {
			return err
		}
		if r.exploited {
			f.Exploited = true
			f.Upstream = moveToFront(f.Upstream, cve)
		}
		if r.epss != nil && (f.EPSS == nil || *r.epss > *f.EPSS) {
			f.EPSS = r.epss
		}
	}

	if f.Severity.Rank() > 0 {
		return nil
	}
	severity, err := m.worstSeverity(cves)
	if err != nil {
		return err
	}
	f.Severity = severity
	return nil
}

// moveToFront returns a copy, because findings share their advisory's list.
func moveToFront(ids []string, id string) []string {
	i := slices.Index(ids, id)
	if i < 0 {
		return ids
	}
	return slices.Concat(ids[i:i+1], ids[:i], ids[i+1:])
}

func (m Matcher) loadRatings(cves []string) (map[string]rating, error) {
	listed, err := m.tx.Ratings(m.Feeds.find(sbom.KEV).Load, cves)
	if err != nil {
		return nil, err
	}
	chances, err := m.tx.Ratings(m.Feeds.find(sbom.EPSS).Load, cves)
	if err != nil {
		return nil, err
	}

	ratings := map[string]rating{}
	for _, cve := range cves {
		var r rating
		_, r.exploited = listed[cve]
		if chance, ok := chances[cve]; ok {
			r.epss = &chance
		}
		ratings[cve] = r
	}
	return ratings, nil
}

// worstSeverity returns the worst severity of the CVEs. Unless one is critical, it is unrated while any of them is,
// because that one might be the worst.
func (m Matcher) worstSeverity(cves []string) (rules.Severity, error) {
	worst := rules.Unrated
	allRated := true
	for _, cve := range cves {
		severity, err := m.severities.get(cve)
		if err != nil {
			return "", err
		}
		if severity == rules.Critical {
			return severity, nil
		}
		allRated = allRated && severity != rules.Unrated
		if severity.Rank() > worst.Rank() {
			worst = severity
		}
	}
	if !allRated {
		return rules.Unrated, nil
	}
	return worst, nil
}
