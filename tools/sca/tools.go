// Package sca is the tool set for what products ship, and what is known to be wrong with it.
//
// Matching is done on this machine, against advisories that a [Syncer] has loaded
// whole, so no component's name is ever sent anywhere. Every result is restricted,
// and says what it could not assess.
package sca

import (
	"prodsec/tools"
)

// Tools returns the set.
func Tools() []tools.Definition {
	return []tools.Definition{getSummary, listVulnerabilities, findComponent, getVulnerability, triage, scanFile, beginSync, finishSync, rescan}
}
