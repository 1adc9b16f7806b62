// Package policy has the tools for the policy itself: what it says, what other answers would need under it,
// and what another policy would change.
package policy

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{explainPolicy, previewRequirements, diffPolicy, adoptPolicy, getKeptPolicy}
}
