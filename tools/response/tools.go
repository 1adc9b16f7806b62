// Package response has the tools for the day when one vulnerability is in many products: to tell their owners, to
// take their answers, to follow who has fixed it, and to tell customers what the reviewers have decided.
//
// Only the requests and the answers are stored. Where a product stands is worked out on each read, from its SBOMs and
// its triage, so an answer never makes it look fixed. Every result is for the asker alone.
package response

import (
	"prodsec/tools"
)

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		tellOwners, setFixDate, getResponse, getFixRequest, answerFixRequest, closeResponse, exportVEX,
	}
}
