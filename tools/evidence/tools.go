// Package evidence has the tools that submit, review, carry over and return evidence.
package evidence

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		getEvidenceStatus,
		submitEvidence,
		carryEvidence,
		reviewEvidence,
		acceptCarried,
		getFile,
		placeEvidence,
	}
}
