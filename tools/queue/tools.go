// Package queue has the tools that tell each person what they have to do and what is new for them, and those that
// give security's work to a reviewer.
package queue

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		getWorklist,
		getNews,
		getAudience,
		assignAssessment,
		requestReview,
		closeRequest,
		timeTasks,
		releaseAssessments,
		getOverdueNews,
	}
}

// Checks returns the subject's periodic checks.
func Checks() []tools.PeriodicCheck {
	return []tools.PeriodicCheck{
		{Does: "time security's tasks", Run: CheckClocks},
		{Does: "check the assignees", NeedsSlack: true, Run: checkAssignees},
	}
}
