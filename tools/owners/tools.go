// Package owners has the tools with which a team changes who owns its product, without an admin.
//
// An owner or a reviewer adds a teammate. Any other member can only ask, which gives no access until one of them
// grants it.
package owners

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{addOwner, requestOwnership, listRequests, getRequest, decideRequest}
}
