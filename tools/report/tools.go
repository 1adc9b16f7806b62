// Package report has the tools that look across all products: their blockers, the digest and the portfolio.
package report

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		listBlockers,
		summarizePortfolio,
		snoozeBlocker,
		setDigest,
		surveyBlockers,
	}
}
