// Package evidence has the tools that submit, check, take back, review, carry over and download evidence.
//
// A team submits a link, a text or a file. It counts toward the verdict only after a reviewer accepts it.
package evidence

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		getEvidenceStatus,
		checkEvidence,
		submitEvidence,
		retractEvidence,
		carryEvidence,
		reviewEvidence,
		acceptCarriedEvidence,
		getEvidenceFile,
		placeEvidence,
	}
}
