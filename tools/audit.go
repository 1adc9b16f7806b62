package tools

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"prodsec/rules/secret"
	"prodsec/store"
)

const maxAudited = 16 << 10

// settle audits a call that was refused or failed, and returns the refusal that its caller gets.
func (p *passage) settle(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	outcome := store.OutcomeRefused
	refusal, refused := errors.AsType[*Refusal](err)
	if !refused {
		p.gate.log.Error("tool failed", "tool", p.name, "error", err)
		refusal = Failure()
	}
	refusal.Restricted = refusal.Restricted || p.restricted
	if refusal.Code == Unavailable {
		outcome = store.OutcomeError
	}
	detail, _, _ := strings.Cut(err.Error(), "\n")
	if err := p.gate.db.Audit(ctx, p.record(outcome, detail)); err != nil {
		p.gate.log.Error("cannot audit a refusal", "tool", p.name, "error", err)
	}
	return refusal
}

func (p *passage) record(outcome store.Outcome, detail string) store.AuditRecord {
	arguments := p.arguments
	if (outcome == store.OutcomeRefused || outcome == store.OutcomeError) && p.gate.mayHoldSecret(p.name, arguments) {
		arguments = json.RawMessage(`"withheld"`)
	}
	if p.tool.Fragments {
		arguments = json.RawMessage(`"withheld"`)
	}
	return store.AuditRecord{
		Policy: p.Policy.Digest,
		Actor:  p.Caller.Person, Operator: p.Caller.Operator, Door: p.Caller.Door,
		Tool: bounded(p.name, MaxLine), Arguments: bounded(string(arguments), maxAudited),
		ProductID: p.productID, Outcome: outcome, Detail: bounded(detail, maxAudited),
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

// bounded cuts and cleans text that may have come from a refused call.
func bounded(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return store.Storable(text)
}
