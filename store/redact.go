package store

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"

	"prodsec/rules"
	"prodsec/rules/redact"
)

// A TamperedError is returned when an audit record has been edited since it was redacted.
type TamperedError struct {
	// Seq is the record's number in the log.
	Seq int
}

func (e TamperedError) Error() string { return fmt.Sprintf("record %d has been tampered with", e.Seq) }

// Identifiers names the tables that hold the text where [Tx.Redact] cannot erase it.
func (tx *Tx) Identifiers(text redact.Text) ([]string, error) {
	var tables []string
	for _, u := range identifying {
		edits, err := tx.findEdits(u, text)
		if err != nil {
			return nil, err
		}
		if len(edits) > 0 {
			tables = append(tables, u.table)
		}
	}
	return tables, nil
}

// IdentifiesStakeholder reports whether the text is in the address or id of someone whose rights depend on it.
// That is a current owner, or someone who owned a product during an open assessment or requested a waiver in one.
func (tx *Tx) IdentifiesStakeholder(text redact.Text) (bool, error) {
	const (
		selectOwners = `
			SELECT DISTINCT w.email, w.slack_id
			FROM owners w
			WHERE w.until = 0 OR EXISTS (
				SELECT 1 FROM assessments a
				WHERE a.product_id = w.product_id AND ` + isOpen + ` AND a.opened_at <= w.until)`
		selectRequesters = `
			SELECT w.requested_by
			FROM waivers w JOIN assessments a ON a.id = w.assessment_id
			WHERE ` + isOpen
	)
	columns := func(p *rules.Person) []any { return list(&p.Email, &p.SlackID) }
	owners, err := queryRows(tx, columns, selectOwners)
	if err != nil {
		return false, fmt.Errorf("search owners: %w", err)
	}
	requesters, err := queryJSONColumn[rules.Person](tx, selectRequesters)
	if err != nil {
		return false, fmt.Errorf("search owners: %w", err)
	}

	hasText := func(id string) bool { return text.Erase(id) != id }
	for _, p := range slices.Concat(owners, requesters) {
		if hasText(p.Email) || hasText(p.SlackID) || hasText(p.Account) {
			return true, nil
		}
	}
	return false, nil
}

// Redact erases the text wherever people's text is stored, except in the content of files. It seals
// the audit records and sign-offs that it changes. It counts the changed rows, by table.
func (tx *Tx) Redact(text redact.Text) (map[string]int, error) {
	if err := tx.lockJobs(); err != nil {
		return nil, err
	}
	if err := tx.foldPending(); err != nil {
		return nil, err
	}
	if err := tx.clearStandings(); err != nil { // they hold copies of people's names
		return nil, err
	}
	seals, err := tx.Seals()
	if err != nil {
		return nil, err
	}
	changed := map[string]int{}
	for _, u := range erasable {
		edits, err := tx.findEdits(u, text)
		if err != nil {
			return nil, err
		}
		for key, values := range edits {
			if err := tx.redactRow(u, key, values, seals); err != nil {
				return nil, fmt.Errorf("redact %s: %w", u.table, err)
			}
			changed[u.table]++
		}
	}
	tx.unindexed.isAll = true // the index may still have a name that its product has lost
	return changed, nil
}

// A rowKey holds the values of a row's [userText.keyColumns].
type rowKey struct{ first, second string }

// newValues holds a row's redacted values, by column.
type newValues map[string]string

// findEdits returns the rows of a table that hold the text, and their values without it.
func (tx *Tx) findEdits(u userText, text redact.Text) (map[rowKey]newValues, error) {
	var (
		key   rowKey
		value string
	)
	edits := map[rowKey]newValues{}
	first, second := u.keyColumns()
	for column, erase := range u.erasers(text) {
		query := fmt.Sprintf(`SELECT %s, %s, %s FROM %s`, first, second, column, u.table)
		var args []any
		// The database can rule out most rows. Policies are few, and are stored as bytes, which lower does not take.
		if u.table != "policies" {
			query += ` WHERE lower(` + column + `) LIKE $1`
			args = list("%" + text.Clue() + "%")
		}

		err := tx.each(query, args, list(&key.first, &key.second, &value), func() {
			erased := erase(value)
			if erased == value {
				return
			}
			if edits[key] == nil {
				edits[key] = newValues{}
			}
			edits[key][column] = erased
		})
		if err != nil {
			return nil, fmt.Errorf("search %s: %w", u.table, err)
		}
	}
	return edits, nil
}

// redactRow stores a row's new values, and renews whatever is derived from them.
func (tx *Tx) redactRow(u userText, key rowKey, values newValues, seals map[Seal]string) error {
	if u.table == "audit" {
		return tx.redactAuditRecord(u, key, values, seals)
	}
	if u.table == "history" {
		dropMissedFields(values)
	}
	if err := tx.updateRow(u, key, values); err != nil {
		return err
	}

	switch u.table {
	case "sign_offs":
		return tx.sealSignOff(key.first)
	case "evidence":
		return tx.rescanDocuments(`d.evidence_id = $1`, key.first)
	case "documents", "controls": // the search index has their words
		number, err := strconv.Atoi(key.first)
		if err != nil {
			return err
		}
		if u.table == "controls" {
			return tx.indexControls(number)
		}
		return tx.rescanDocuments(`d.number = $1`, number)
	default:
		return nil
	}
}

// dropMissedFields empties an event's data if the text was found in its sentence but in none of its fields.
// The text may span several fields, which would keep it in pieces.
func dropMissedFields(values newValues) {
	_, isInSummary := values["summary"]
	_, isInFields := values["fields"]
	if isInSummary && !isInFields {
		values["action"] = ""
		values["fields"] = ""
	}
}

func (tx *Tx) updateRow(u userText, key rowKey, values newValues) error {
	first, second := u.keyColumns()
	for column, value := range values {
		update := fmt.Sprintf(`UPDATE %s SET %s = $1 WHERE %s = $2 AND %s = $3`, u.table, column, first, second)
		if err := tx.exec(update, value, key.first, key.second); err != nil {
			return err
		}
	}
	return nil
}

// redactAuditRecord keeps the body hash that chains the record. It replaces the salt,
// so that the erased text cannot be guessed from that hash.
func (tx *Tx) redactAuditRecord(u userText, key rowKey, values newValues, seals map[Seal]string) error {
	seq := key.first
	before, err := tx.auditRecord(seq)
	if err != nil {
		return err
	}
	chainedHash := before.RedactedFrom
	if chainedHash == "" {
		// This is the first redaction. If the record was edited earlier, the chain will still show that.
		chainedHash = before.BodyHash()
	} else if seals[RecordSeal(before.Seq)] != before.BodyHash() {
		return TamperedError{Seq: before.Seq}
	}

	if err := tx.updateRow(u, key, values); err != nil {
		return err
	}
	const update = `UPDATE audit SET salt = $2, redacted_from = $3 WHERE seq = $1`
	if err := tx.exec(update, seq, rand.Text(), chainedHash); err != nil {
		return err
	}

	after, err := tx.auditRecord(seq)
	if err != nil {
		return err
	}
	tx.seal(RecordSeal(after.Seq), after.BodyHash())
	return nil
}

func (tx *Tx) auditRecord(seq string) (AuditRecord, error) {
	var r AuditRecord
	if err := tx.one(selectAudit+` WHERE seq = $1`, list(seq), r.columns()...); err != nil {
		return AuditRecord{}, err
	}
	return r, nil
}
