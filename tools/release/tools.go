// Package release has the tools for a product's versions after its first sign-off: the list of those that are live,
// the end of one, patch releases, and the watch for versions that come to be at risk as time passes.
package release

import (
	"time"

	"prodsec/tools"
)

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		listLiveVersions, endVersion, getPatchRelease, approvePatchRelease, retireScanScope, noteRisks, warnOfDeadlines,
	}
}

// Checks returns the subject's periodic checks.
func Checks() []tools.PeriodicCheck {
	return []tools.PeriodicCheck{
		{Does: "check the live versions", Run: CheckRisks},
		{Does: "check the dates of findings", Every: time.Hour, NeedsSlack: true, Run: CheckDeadlines},
	}
}
