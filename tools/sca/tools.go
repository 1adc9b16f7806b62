// Package sca has the tools that say what products ship, and which known vulnerabilities that has.
// SCA stands for software composition analysis.
//
// A [Syncer] loads whole feeds of advisories, and matching is done on this machine. So no component's name is ever
// sent anywhere. Every result is for the asker alone, and says what it could not assess.
package sca

import (
	"prodsec/tools"
)

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		getSummary,
		listVulnerabilities,
		findComponent,
		getVulnerability,
		triageVulnerability,
		scanSBOM,
		beginSync,
		finishSync,
		rescanSBOMs,
	}
}
