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
	isMatching := false
	var steps []func() error
	ask := func(isSo func() (bool, error)) {
		steps = append(steps, func() error {
			answer, err := isSo()
			isMatching = isMatching || answer
			return err
		})
	}
	for _, s := range f.Assessment.Scans {
		ask(func() (bool, error) { return c.IsStaleSBOM(s.EvidenceID) })
		ask(func() (bool, error) { return awaitsFeed(c, f.Assessment, s) })
	}
	if err := c.Together(steps...); err != nil {
		return false, err
	}
	return isMatching, nil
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
