// Package record has the tools that check, export and redact the audit log, and the sign-offs and files that it seals.
// No model is offered any of them, and each result is for the caller alone.
package record

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{verifyAuditLog, readAuditLog, exportAssessment, redactEverywhere}
}
