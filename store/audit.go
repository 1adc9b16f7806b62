package store

import (
	"crypto/rand"
	"fmt"
	"strings"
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
	// Policy is the digest of the policy that was in force.
	Policy string `json:"policy,omitempty"`

	// The rest make the chain; see [AuditRecord.HashAfter].
	Salt         string `json:"salt"`
	RedactedFrom string `json:"redacted_from,omitempty"`
	Seals        string `json:"seals,omitempty"`
	Hash         string `json:"hash"`
}

const (
	auditColumns = `
		seq, at, actor, operator, door, tool, arguments, product_id, outcome, detail,
		policy, salt, redacted_from, seals, hash`
	selectAudit = `SELECT ` + auditColumns + ` FROM audit`
)

// columns returns the destinations of auditColumns.
func (r *AuditRecord) columns() []any {
	return list(
		&r.Seq, millis{&r.At}, &actorColumn{person: &r.Actor}, &r.Operator,
		&r.Door, &r.Tool, &r.Arguments, &r.ProductID, (*string)(&r.Outcome), &r.Detail,
		&r.Policy, &r.Salt, &r.RedactedFrom, &r.Seals, &r.Hash)
}

// An actorColumn reads a person from JSON. It reads invalid JSON as a name, so that a
// record that has been tampered with can still be read and reported.
type actorColumn struct {
	person *rules.Person
	last   string // the previous row's text: consecutive records often have the same actor
}

func (a *actorColumn) Scan(src any) error {
	text, _ := src.(string)
	if text != "" && text == a.last {
		return nil
	}
	a.last = text
	if err := asJSON(a.person).Scan(text); err != nil {
		*a.person = rules.Person{Name: "unreadable: " + text}
	}
	return nil
}

// Audit appends r to the audit log, after the pending records. The transaction gives it its number, its time and the
// seals made so far.
func (tx *Tx) Audit(r AuditRecord) error {
	head, _, err := tx.fold(allPages)
	if err != nil {
		return err
	}
	r.At = tx.Now
	r.Seals = tx.takeSeals()
	_, err = tx.appendAudit(head, []AuditRecord{r})
	return err
}

var (
	auditTable     = table{name: "audit", columns: strings.Fields(strings.ReplaceAll(auditColumns, ",", ""))}
	insertOneAudit = auditTable.insertSQL(len(auditTable.columns))
)

// appendAudit chains the records after head, and returns the new head.
func (tx *Tx) appendAudit(head Head, records []AuditRecord) (Head, error) {
	return tx.insertChained(insertOneAudit, head, records)
}

// insertChained is [Tx.appendAudit] with any statement that takes auditColumns.
func (tx *Tx) insertChained(insert string, head Head, records []AuditRecord) (Head, error) {
	for _, r := range records {
		r.chainAfter(head)
		head = Head{Seq: r.Seq, Hash: r.Hash}
		err := tx.exec(insert,
			r.Seq, at(r.At), asJSON(&r.Actor), r.Operator,
			r.Door, r.Tool, r.Arguments, r.ProductID, r.Outcome, r.Detail,
			r.Policy, r.Salt, r.RedactedFrom, r.Seals, r.Hash)
		if err != nil {
			return Head{}, fmt.Errorf("write audit record: %w", err)
		}
	}
	return head, nil
}

// chainAfter makes r the record that follows head.
func (r *AuditRecord) chainAfter(head Head) {
	r.Seq = head.Seq + 1
	r.Salt = rand.Text()
	r.RedactedFrom = ""
	// JSON can hold only UTF-8, and the hash must be of what is read back.
	for _, text := range []*string{&r.Actor.Name, &r.Actor.Email, &r.Actor.SlackID, &r.Actor.Account, &r.Operator} {
		*text = strings.ToValidUTF8(*text, "?")
	}
	r.Hash = r.HashAfter(head.Hash)
}

// AuditLog calls visit with each record, oldest first.
func (tx *Tx) AuditLog(visit func(AuditRecord)) error {
	var r AuditRecord
	if err := tx.each(selectAudit+` ORDER BY seq`, nil, r.columns(), func() { visit(r) }); err != nil {
		return fmt.Errorf("read audit log: %w", err)
	}
	return nil
}

// An AuditQuery selects records. Limit is required. Any other field that is zero matches every record.
type AuditQuery struct {
	// After and Through bound the records' numbers.
	After, Through int
	// Since is inclusive, and Until is exclusive.
	Since, Until time.Time
	// Person is the actor's name, address, Slack id or account, or the operator, in lower case.
	Person    string
	ProductID string
	Limit     int
}

// AuditPage returns the first records that q selects, oldest first.
func (tx *Tx) AuditPage(q AuditQuery) ([]AuditRecord, error) {
	const query = selectAudit + `
		WHERE seq > $1
			AND (seq <= $2 OR $2 = 0)
			AND (at >= $3 OR $3 = 0)
			AND (at < $4 OR $4 = 0)
			AND ($5 = '' OR lower(actor) LIKE $6 ESCAPE '\' OR lower(operator) = $5)
			AND ($7 = '' OR product_id = $7)
		ORDER BY seq
		LIMIT $8`
	personInJSON := `%:"` + likeEscaper.Replace(q.Person) + `"%`
	args := list(q.After, q.Through, at(q.Since), at(q.Until), q.Person, personInJSON, q.ProductID, q.Limit)
	page, err := queryRows(tx, (*AuditRecord).columns, query, args...)
	if err != nil {
		return nil, fmt.Errorf("read audit log: %w", err)
	}
	return page, nil
}
