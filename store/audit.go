package store

import (
	"encoding/json"
	"time"

	"prodsec/rules"
)

// Outcome is how a call ended.
type Outcome string

// The outcomes of a call.
const (
	OutcomeOK      Outcome = "ok"
	OutcomeRefused Outcome = "refused"
	OutcomeError   Outcome = "error"
	// OutcomeProposed and OutcomeDeclined change nothing. A confirmed proposal is a call like any other.
	OutcomeProposed Outcome = "proposed"
	OutcomeDeclined Outcome = "declined"
	// OutcomeSent comes before a call to an attached server. A second record says how it ended.
	OutcomeSent Outcome = "sent"
)

// An AuditRecord is one call that reached the gate.
type AuditRecord struct {
	Seq   int          `json:"seq"`
	At    time.Time    `json:"at"`
	Actor rules.Person `json:"actor"`
	// Operator is the OS account that acted with Actor's rights, if one did.
	Operator  string  `json:"operator,omitempty"`
	Door      string  `json:"door"`
	Tool      string  `json:"tool"`
	Arguments string  `json:"arguments"`
	ProductID string  `json:"product_id,omitempty"`
	Outcome   Outcome `json:"outcome"`
	Detail    string  `json:"detail,omitempty"`
}

// Audit appends r to the audit log, numbered and timed by the transaction.
func (tx *Tx) Audit(r AuditRecord) error {
	return wrap("write audit record", tx.exec(`INSERT INTO audit (seq, at, actor, operator, door, tool, arguments, product_id, outcome, detail)
		VALUES ((SELECT coalesce(max(seq), 0) + 1 FROM audit), $1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		at(tx.Now), asJSON(&r.Actor), r.Operator, r.Door, r.Tool, r.Arguments, r.ProductID, r.Outcome, r.Detail))
}

// AuditLog calls visit with each record, oldest first.
func (tx *Tx) AuditLog(visit func(AuditRecord)) error {
	var r AuditRecord
	return wrap("read audit log", tx.each(`SELECT seq, at, actor, operator, door, tool, arguments, product_id, outcome, detail FROM audit ORDER BY seq`, nil,
		list(&r.Seq, millis{&r.At}, asJSON(&r.Actor), &r.Operator, &r.Door, &r.Tool, &r.Arguments, &r.ProductID, &r.Outcome, &r.Detail),
		func() { visit(r) }))
}

// Receipt returns the result that was kept under id, or [ErrNotFound].
func (tx *Tx) Receipt(id string) (json.RawMessage, error) {
	var result json.RawMessage
	err := tx.one(`SELECT result FROM receipts WHERE id = $1`, list(id), asJSON(&result))
	return result, wrap("load receipt", err)
}

// KeepReceipt keeps the result of a write under id.
func (tx *Tx) KeepReceipt(id string, result any) error {
	return wrap("keep receipt", tx.exec(`INSERT INTO receipts (id, at, result) VALUES ($1, $2, $3)`, id, at(tx.Now), asJSON(&result)))
}
