// Package metrics has the report on a period: what was opened, signed off, found and waived, and how long it took.
//
// Every figure is worked out from times that no later write changes, and from the policy and the labels as they were
// when the period ended. So nothing is stored for a report, and a closed period's figures stay the same.
package metrics

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{getReport, exportReport, scheduleReport}
}
