// Package record is the tool set for the audit log and what it vouches for: checking it,
// exporting it, and redacting it. No model is offered any of it.
package record

import "prodsec/tools"

// The tools.
const (
	Verify       = "verify_audit_log"
	Read         = "read_audit_log"
	ExportBundle = "export_assessment"
	Redact       = "redact"
)

// Tools returns the set.
func Tools() []tools.Tool { return []tools.Tool{verify, read, exportBundle, redactText} }
