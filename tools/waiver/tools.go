// Package waiver has the tools that excuse a product from one requirement, until a date.
//
// An owner requests a waiver, and a reviewer who did not request it decides.
package waiver

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{requestWaiver, decideWaiver}
}

// changed returns the event of w's present state.
func changed(c *tools.Context, w rules.Waiver) edit.WaiverChanged {
	event := edit.WaiverChanged{
		ID:          w.ID,
		Requirement: w.Requirement,
		Title:       c.Policy.Title(w.Requirement),
		State:       w.State,
	}
	if w.State == rules.WaiverRequested || w.State == rules.WaiverGranted {
		event.Until = w.ExpiresAt.In(c.Zone)
	}
	return event
}
