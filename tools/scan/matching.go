package scan

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
)

// IsMatching reports whether one of f's SBOMs has yet to be matched with the advisories. That is so just after a
// sync, and while the feed of an ecosystem that is new here is being fetched.
func IsMatching(c *tools.Context, f rules.Facts) (bool, error) {
	if f.Assessment == nil {
		return false, nil
	}
	for _, s := range f.Assessment.Scans {
		isStale, err := c.IsStaleSBOM(s.EvidenceID)
		if err != nil || isStale {
			return isStale, err
		}
		isWaiting, err := awaitsFeed(c, f.Assessment, s)
		if err != nil || isWaiting {
			return isWaiting, err
		}
	}
	return false, nil
}

// awaitsFeed reports whether a scan lacks a feed that has never been tried.
// An SBOM that no reviewer has seen also waits for a feed that is failing.
func awaitsFeed(c *tools.Context, a *rules.Assessment, s rules.Scan) (bool, error) {
	if len(s.Uncovered) == 0 {
		return false, nil
	}
	attempts, err := c.FeedAttempts()
	if err != nil {
		return false, err
	}

	isTrusted := slices.ContainsFunc(
		a.Evidence,
		func(e rules.Evidence) bool { return e.ID == s.EvidenceID && e.Trusted },
	)
	for _, ecosystem := range s.Uncovered {
		feed := sbom.Feed(ecosystem)
		if !slices.Contains(sbom.Feeds(), feed) {
			continue
		}
		last, wasTried := attempts[feed]
		isFailing := last.Fault != nil && !last.Fault.Absent
		if !wasTried || isFailing && isTrusted {
			return true, nil
		}
	}
	return false, nil
}
