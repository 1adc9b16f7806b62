// Package assessment has the tools that show where an assessment stands, and that open, move and cancel one.
//
// Every verdict and blocker comes from [rules.Policy.Evaluate], at the moment of the call.
package assessment

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		checkReadiness,
		getStatus,
		getBlockers,
		getAssessment,
		listAssessments,
		createAssessment,
		updateStatus,
	}
}
