// Package sca is the tool set for what products ship, and what is known to be wrong with it.
//
// Matching is done on this machine, against advisories that a [Syncer] has loaded
// whole, so no component's name is ever sent anywhere. Every result is restricted,
// and says what it could not assess.
package sca

import "prodsec/tools"

// The tools that people and models use.
const (
	GetSummary          = "get_sbom_summary"
	ListVulnerabilities = "list_vulnerabilities"
	FindComponent       = "find_component"
	GetVulnerability    = "get_vulnerability"
	Triage              = "triage_vulnerability"
)

// The tools of the command line and the schedule alone.
const (
	ScanFile   = "scan_sbom"
	BeginSync  = "begin_sync"
	FinishSync = "finish_sync"
	Rescan     = "rescan_sboms"
)

// Tools returns the set.
func Tools() []tools.Tool {
	return []tools.Tool{getSummary, listVulnerabilities, findComponent, getVulnerability, triage, scanFile, beginSync, finishSync, rescan}
}
