// Package signoff has the tools that close an assessment with a sign-off, and that revoke one.
package signoff

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{signOff, revokeSignOff}
}
