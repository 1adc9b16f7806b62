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
