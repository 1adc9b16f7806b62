// Package record is the tool set for the audit log and what it vouches for: checking it,
// exporting it, and redacting it. No model is offered any of it.
package record

import (
	"prodsec/tools"
)

// Tools returns the set.
func Tools() []tools.Definition { return []tools.Definition{verify, read, exportBundle, redactText} }
