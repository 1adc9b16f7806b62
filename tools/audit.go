package tools

import (
	"encoding/json"
	"strings"

	"prodsec/rules/secret"
	"prodsec/store"
)

const maxAudited = 16 << 10

func (g *Gate) auditRecord(call *Call, tool string, arguments json.RawMessage, outcome store.Outcome, detail string) store.AuditRecord {
	if outcome != store.OutcomeOK && g.mayHoldSecret(tool, arguments) {
		arguments = json.RawMessage(`"withheld"`)
	}
	return store.AuditRecord{
		Actor: call.Caller.Person, Operator: call.Caller.Operator, Door: call.Caller.Door,
		Tool: storable(tool, MaxLine), Arguments: storable(string(arguments), maxAudited),
		ProductID: call.productID, Outcome: outcome, Detail: storable(detail, maxAudited),
	}
}

func (g *Gate) mayHoldSecret(name string, arguments json.RawMessage) bool {
	var decoded any
	if spec, _ := g.Spec(name); spec.Sensitive && len(arguments) > 0 || len(arguments) > maxArguments {
		return true
	}
	if json.Unmarshal(arguments, &decoded) != nil {
		return secret.In(string(arguments))
	}
	return holdsSecret("", decoded)
}

// storable bounds and cleans text that may have come from a refused call.
func storable(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd")
}
