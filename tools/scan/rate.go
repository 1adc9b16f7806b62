package scan

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

// A rating is what KEV and EPSS say of one CVE.
type rating struct {
	exploited bool
	epss      *float64
}

// Rate adds what KEV and EPSS say of any of f's CVEs and, if f is unrated, what other records say of them.
// It puts an erratum's exploited CVEs first, where a card will name them.
func (m Matcher) Rate(f *rules.Finding) error {
	cves := f.CVEs()
	for _, cve := range cves {
		r, err := m.rating(cve)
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

func (m Matcher) rating(cve string) (rating, error) {
	if r, ok := m.ratings[cve]; ok {
		return r, nil
	}
	listed, err := m.tx.Rating(m.Feeds.find(sbom.KEV).Load, cve)
	if err != nil {
		return rating{}, err
	}
	chance, err := m.tx.Rating(m.Feeds.find(sbom.EPSS).Load, cve)
	if err != nil {
		return rating{}, err
	}

	r := rating{exploited: listed != nil, epss: chance}
	m.ratings[cve] = r
	return r, nil
}

// worstSeverity returns the worst severity of the CVEs. Unless one is critical, it is unrated while any of them is,
// because that one might be the worst.
func (m Matcher) worstSeverity(cves []string) (rules.Severity, error) {
	worst := rules.Unrated
	allRated := true
	for _, cve := range cves {
		severity, err := m.tx.Severity(cve)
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
