// Package controls has the tools for the inventory of security controls.
//
// They are for reviewers, and each result is for the caller alone.
// A control that has not been assessed counts as a gap.
package controls

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{searchControls, getControl, listControls, listGaps, updateControl, importControls}
}
