package portfolio

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// addVulnerable makes the result private, because findings are for a product's owners and for reviewers.
func (s *Selector) addVulnerable() {
	if s.filter.Vulnerable == nil {
		return
	}
	s.c.Restrict()
	s.c.NarrowTo(rules.FindingRule{Unrated: true}) // load the findings that do not block, too

	inverted := s.useFlag("vulnerable", *s.filter.Vulnerable)
	is := card.Modifier("with an open known vulnerability")
	isNot := card.Modifier("with an assessed SBOM and no open known vulnerability")
	s.keep(inverted, s.isVulnerableToCaller(), is, isNot)
	s.show(s.describeFindings)
}

// isVulnerableToCaller returns a test that tells anyone but an insider only what the product's blockers tell them.
func (s *Selector) isVulnerableToCaller() test {
	isInsider := whether(func(*standing) bool { return true })
	if s.c.Caller.Role < tools.Reviewer {
		isInsider = s.among(withOwner(s.c.Caller.Is))
	}
	return func(productID string, version *standing) rules.Truth {
		switch {
		case version.hasFindingsBlocker:
			return rules.True
		case isInsider(productID, version) == rules.True:
			return version.isVulnerable
		default:
			return rules.Unknown
		}
	}
}

// isVulnerable needs facts that have all their findings.
func isVulnerable(p *product, now time.Time) rules.Truth {
	switch {
	case countOpenFindings(p, now) > 0:
		return rules.True
	case wasAssessed(p):
		return rules.False
	default:
		return rules.Unknown
	}
}

func (s *Selector) describeFindings(p *product) string {
	if !s.c.IsInsider(p.Product) {
		blocker, _ := findingsBlocker(p)
		return blocker.Text
	}
	if open := countOpenFindings(p, s.c.Now); open > 0 {
		return card.Count(open, "open finding")
	}

	var coverage rules.Coverage
	for _, scan := range scansOf(p) {
		coverage.Listed += scan.Listed
		coverage.Assessed += scan.Assessed
	}
	return coverage.Gap()
}

func findingsBlocker(p *product) (rules.Blocker, bool) {
	i := slices.IndexFunc(p.verdict.Blockers, func(b rules.Blocker) bool { return b.Kind == rules.BlockFindings })
	if i < 0 {
		return rules.Blocker{}, false
	}
	return p.verdict.Blockers[i], true
}

func scansOf(p *product) []rules.Scan {
	if p.Assessment == nil || p.Assessment.Status == rules.StatusCancelled {
		return nil
	}
	return p.Assessment.Scans
}

func countOpenFindings(p *product, now time.Time) int {
	open := 0
	for _, finding := range rules.Findings(scansOf(p)) {
		if !p.Triages.On(finding).Clears(now) {
			open++
		}
	}
	return open
}

// wasAssessed reports whether p has SBOMs, and each would pass the strictest policy's check of its scan.
func wasAssessed(p *product) bool {
	strictest := rules.FindingRule{RequireScan: true, RequireCoverage: true}
	fallsShort := func(scan rules.Scan) bool {
		_, short := strictest.Shortfall(&scan)
		return short
	}
	hasUnreadSBOM := p.verdict.Coverage != nil && p.verdict.Coverage.Unread > 0
	scans := scansOf(p)
	return len(scans) > 0 && !hasUnreadSBOM && !slices.ContainsFunc(scans, fallsShort)
}
