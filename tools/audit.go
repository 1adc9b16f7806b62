package tools

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"prodsec/rules/secret"
	"prodsec/store"
	"prodsec/tools/card"
)

// maxAudited is the most bytes of arguments, and of detail, in one audit record.
const maxAudited = 16 << 10

// refuse audits a call that was refused or that failed, and returns what its caller is told.
func (a *activeCall) refuse(ctx context.Context, cause error) *Refusal {
	refusal, refused := errors.AsType[*Refusal](cause)
	if !refused {
		a.gate.log.Error("tool failed", "tool", a.request.Tool, "error", cause)
		refusal = Failure()
	}
	if refusal.Restricted {
		a.Restrict()
	}
	refusal.Restricted = a.audience == Asker

	outcome := store.OutcomeRefused
	if refusal.Code == Unavailable {
		outcome = store.OutcomeError
	}
	detail, _, _ := strings.Cut(cause.Error(), "\n")
	if err := a.gate.db.Audit(ctx, a.auditRecord(outcome, detail)); err != nil {
		a.gate.log.Error("cannot audit a refusal", "tool", a.request.Tool, "error", err)
	}
	return refusal
}

func (a *activeCall) audit(tx *store.Tx, outcome store.Outcome) error {
	return tx.Audit(a.auditRecord(outcome, a.detail))
}

func (a *activeCall) auditRecord(outcome store.Outcome, detail string) store.AuditRecord {
	arguments := string(a.request.Arguments)
	failed := outcome == store.OutcomeRefused || outcome == store.OutcomeError
	if a.tool.NeverLogsArguments || failed && a.gate.mayHoldSecret(a.request) {
		arguments = `"withheld"`
	}
	return store.AuditRecord{
		Policy:    a.Policy.Digest,
		Actor:     a.Caller.Person,
		Operator:  a.Caller.Operator,
		Door:      a.Caller.Door,
		Tool:      truncate(a.request.Tool, MaxLine),
		Arguments: truncate(arguments, maxAudited),
		ProductID: a.productID,
		Outcome:   outcome,
		Detail:    truncate(detail, maxAudited),
	}
}

func (g *Gate) mayHoldSecret(request card.Request) bool {
	tool, _ := g.Lookup(request.Tool)
	if tool.Sensitive && len(request.Arguments) > 0 || len(request.Arguments) > maxArguments {
		return true
	}
	var decoded any
	if err := json.Unmarshal(request.Arguments, &decoded); err != nil {
		return secret.In(string(request.Arguments))
	}
	return holdsSecret("", decoded)
}

// truncate shortens and cleans text that may come from a refused call.
func truncate(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return store.Storable(text)
}
