package store

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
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
	// Policy is the digest of the one in force.
	Policy string `json:"policy,omitempty"`

	// The rest make the chain; see [AuditRecord.HashAfter].
	Salt         string `json:"salt"`
	RedactedFrom string `json:"redacted_from,omitempty"`
	Seals        string `json:"seals,omitempty"`
	Hash         string `json:"hash"`
}

const auditColumns = `seq, at, actor, operator, door, tool, arguments, product_id, outcome, detail, policy, salt, redacted_from, seals, hash`

func (r *AuditRecord) fields() []any {
	return list(&r.Seq, millis{&r.At}, &actor{person: &r.Actor}, &r.Operator, &r.Door, &r.Tool, &r.Arguments, &r.ProductID, (*string)(&r.Outcome), &r.Detail,
		&r.Policy, &r.Salt, &r.RedactedFrom, &r.Seals, &r.Hash)
}

// An actor reads a person. Text that is none becomes a name, so that a record which has been tampered with can still be read and named.
type actor struct {
	person *rules.Person
	last   string // runs of records have the same one
}

func (a *actor) Scan(src any) error {
	if text, _ := src.(string); text != a.last || text == "" {
		if a.last = text; asJSON(a.person).Scan(text) != nil {
			*a.person = rules.Person{Name: "unreadable: " + text}
		}
	}
	return nil
}

// Audit appends r to the audit log, numbered and timed by the transaction, and with its seals so far.
func (tx *Tx) Audit(r AuditRecord) error {
	head, err := tx.Head()
	if err != nil {
		return err
	}
	r.Seq, r.At, r.Salt, r.Seals = head.Seq+1, tx.Now, rand.Text(), tx.takeSeals()
	// JSON cannot hold what is not UTF-8, and the hash must be of what is read back.
	for _, text := range []*string{&r.Actor.Name, &r.Actor.Email, &r.Actor.SlackID, &r.Actor.Account, &r.Operator} {
		*text = strings.ToValidUTF8(*text, "?")
	}
	return wrap("write audit record", tx.exec(`INSERT INTO audit (`+auditColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, '', $13, $14)`,
		r.Seq, at(r.At), asJSON(&r.Actor), r.Operator, r.Door, r.Tool, r.Arguments, r.ProductID, r.Outcome, r.Detail, r.Policy, r.Salt, r.Seals, r.HashAfter(head.Hash)))
}

// An auditBatch is the records that have gathered while the writer was busy.
type auditBatch struct {
	records []AuditRecord
	written chan struct{}
	err     error
}

// Audit appends a record that has no change to commit with, and returns once it is on disk.
// Records that arrive together share one transaction, and so one wait for the disk.
func (db *DB) Audit(ctx context.Context, r AuditRecord) error {
	db.mu.Lock()
	batch, leads := db.gathering, db.gathering == nil
	if leads {
		batch = &auditBatch{written: make(chan struct{})}
		db.gathering = batch
	}
	batch.records = append(batch.records, r)
	db.mu.Unlock()
	if !leads {
		<-batch.written
		return batch.err
	}
	defer close(batch.written)
	seal := sync.OnceFunc(func() {
		db.mu.Lock()
		defer db.mu.Unlock()
		db.gathering = nil
	})
	defer seal()
	batch.err = db.Write(context.WithoutCancel(ctx), func(tx *Tx) (err error) {
		seal()
		for i := 0; i < len(batch.records) && err == nil; i++ {
			err = tx.Audit(batch.records[i])
		}
		return err
	})
	return batch.err
}

// AuditLog calls visit with each record, oldest first.
func (tx *Tx) AuditLog(visit func(AuditRecord)) error {
	var r AuditRecord
	return wrap("read audit log", tx.each(`SELECT `+auditColumns+` FROM audit ORDER BY seq`, nil, r.fields(), func() { visit(r) }))
}

// An AuditQuery picks records. What it leaves zero does not narrow it.
type AuditQuery struct {
	// After and Through bound the records' numbers.
	After, Through int
	// Since is the first moment, and Until is just past the last.
	Since, Until time.Time
	// Person is the actor's name, address, Slack id or account, or the operator, in lower case.
	Person    string
	ProductID string
	Limit     int
}

// AuditPage returns the first records that q picks, oldest first.
func (tx *Tx) AuditPage(q AuditQuery) (page []AuditRecord, err error) {
	var r AuditRecord
	err = tx.each(`SELECT `+auditColumns+` FROM audit WHERE seq > $1 AND (seq <= $2 OR $2 = 0) AND (at >= $3 OR $3 = 0) AND (at < $4 OR $4 = 0)
			AND ($5 = '' OR lower(actor) LIKE $6 ESCAPE '\' OR lower(operator) = $5) AND ($7 = '' OR product_id = $7) ORDER BY seq LIMIT $8`,
		list(q.After, q.Through, at(q.Since), at(q.Until), q.Person, `%:"`+likeEscaper.Replace(q.Person)+`"%`, q.ProductID, q.Limit),
		r.fields(), func() { page = append(page, r) })
	return page, wrap("read audit log", err)
}
