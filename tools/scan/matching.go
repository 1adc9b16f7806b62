package scan

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
)

// IsMatching reports whether one of f's SBOMs has yet to be matched with the advisories. That is so just after a
// sync, and until the first try to fetch the feed of an ecosystem that is new here.
func IsMatching(c *tools.Context, f rules.Facts) (bool, error) {
	if f.Assessment == nil {
		return false, nil
	}
	var uncovered []string
	for _, s := range f.Assessment.Scans {
		isStale, err := c.IsStaleSBOM(s.EvidenceID)
		if err != nil || isStale {
			return isStale, err
		}
		uncovered = append(uncovered, s.Uncovered...)
	}
	if len(uncovered) == 0 {
		return false, nil
	}

	attempts, err := c.FeedAttempts()
	if err != nil {
		return false, err
	}
	for _, ecosystem := range uncovered {
		feed := sbom.Feed(ecosystem)
		_, wasTried := attempts[feed]
		if !wasTried && slices.Contains(sbom.Feeds(), feed) {
			return true, nil
		}
	}
	return false, nil
}
