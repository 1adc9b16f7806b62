package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"prodsec/rules/redact"
)

// ErrTampered means that a redacted audit record has been edited since.
var ErrTampered = errors.New("has been tampered with")

// A place is the columns of one table that can hold what people have typed.
type place struct {
	table string
	// keys are the columns that tell a row. A table with one gives it twice.
	keys [2]string
	// Of the columns, structured ones are JSON whose ids and states the program relies on. The others are text or any JSON.
	columns, structured []string
}

func by(key string) [2]string { return [2]string{key, key} }

// erasable has every such place. A test holds it to the schema.
var erasable = []place{
	{"products", by("id"), []string{"type", "environment", "channel", "repository_url", "test_url"}, nil},
	{"owners", [2]string{"product_id", "position"}, []string{"name", "email", "slack_id"}, nil},
	{"files", by("id"), []string{"name", "uploaded_by"}, nil},
	{"evidence", by("id"), []string{"url", "text", "submitted_by", "reviewed_by", "reason"}, nil},
	{"services", [2]string{"assessment_id", "name"}, []string{"changed_by", "reason"}, nil},
	{"waivers", by("id"), []string{"requested_by", "reason", "decided_by", "decision_reason"}, nil},
	{"sign_offs", by("id"), []string{"signed_by", "revoked_by", "revoked_reason"}, []string{"facts", "verdict", "scan", "timeline"}},
	{"history", [2]string{"product_id", "revision"}, []string{"actor", "summary", "reason"}, nil},
	{"triages", [2]string{"product_id", "number"}, nil, []string{"content"}},
	{"sbom_files", by("file_id"), []string{"subject"}, nil},
	{"vex_files", by("file_id"), nil, []string{"statements"}},
	{"audit", by("seq"), []string{"actor", "operator", "tool", "arguments", "detail"}, nil},
	{"receipts", by("id"), []string{"result"}, nil},
	{"jobs", by("id"), []string{"payload", "error"}, nil},
	{"proposals", by("id"), []string{"asker", "arguments", "preview"}, nil},
	{"turns", by("id"), []string{"content"}, nil},
	{"digests", by("channel"), []string{"listed"}, nil},
}

// identifying has the places where people's text is also what things are known by, and so cannot be erased.
var identifying = []place{
	{"products", by("id"), []string{"id", "name"}, nil},
	{"versions", by("product_id"), []string{"name"}, nil},
	{"components", by("name"), []string{"name", "version"}, nil},
	{"policies", by("digest"), []string{"CAST(text AS TEXT)"}, nil},
}

// matches returns, by key, the column's values that may hold the text. The database rules out most rows.
func (tx *Tx) matches(p place, column string, text redact.Text) (map[[2]string]string, error) {
	found, key, value := map[[2]string]string{}, [2]string{}, ""
	err := tx.each(`SELECT `+p.keys[0]+`, `+p.keys[1]+`, `+column+` FROM `+p.table+` WHERE lower(`+column+`) LIKE $1`, list("%"+text.Clue()+"%"), list(&key[0], &key[1], &value), func() {
		if text.Erase(value) != value {
			found[key] = value
		}
	})
	return found, wrap("search "+p.table, err)
}

// Identifiers names the places that hold the text and from which [Tx.Redact] cannot erase it.
func (tx *Tx) Identifiers(text redact.Text) (tables []string, err error) {
	for _, p := range identifying {
		for _, column := range p.columns {
			found, err := tx.matches(p, column, text)
			if err != nil {
				return nil, err
			}
			if len(found) > 0 {
				tables = append(tables, p.table)
				break
			}
		}
	}
	return tables, nil
}

// IsOwner reports whether the text is in the address or the id by which some product's present owner is known.
func (tx *Tx) IsOwner(text redact.Text) (found bool, err error) {
	var id string
	err = tx.each(`SELECT DISTINCT email || ' ' || slack_id FROM owners WHERE until = 0`, nil, list(&id), func() { found = found || text.Erase(id) != id })
	return found, wrap("search owners", err)
}

// Redact erases the text wherever people's text is kept, but in files' content, and seals the
// audit records and sign-offs that it changes. It counts the changed rows, by table.
func (tx *Tx) Redact(text redact.Text) (map[string]int, error) {
	sealed, err := tx.Seals()
	if err != nil {
		return nil, err
	}
	changed := map[string]int{}
	for _, p := range erasable {
		rows, err := tx.erasures(p, text)
		if err != nil {
			return nil, err
		}
		for key, values := range rows {
			if err := tx.rewrite(p, key, values, sealed); err != nil {
				return nil, fmt.Errorf("redact %s: %w", p.table, err)
			}
			changed[p.table]++
		}
	}
	return changed, nil
}

// erasures gives the new values, by key and column.
func (tx *Tx) erasures(p place, text redact.Text) (map[[2]string]map[string]string, error) {
	rows := map[[2]string]map[string]string{}
	for _, column := range slices.Concat(p.columns, p.structured) {
		found, err := tx.matches(p, column, text)
		if err != nil {
			return nil, err
		}
		erase := text.Erase
		if slices.Contains(p.structured, column) {
			erase = text.EraseFromRecord
		}
		for key, value := range found {
			if erased := erase(value); erased != value {
				if rows[key] == nil {
					rows[key] = map[string]string{}
				}
				rows[key][column] = erased
			}
		}
	}
	return rows, nil
}

func (tx *Tx) rewrite(p place, key [2]string, values map[string]string, sealed map[Seal]string) error {
	update := func() (err error) {
		for column, value := range values {
			err = errors.Join(err, tx.exec(`UPDATE `+p.table+` SET `+column+` = $1 WHERE `+p.keys[0]+` = $2 AND `+p.keys[1]+` = $3`, value, key[0], key[1]))
		}
		return err
	}
	switch p.table {
	case "audit":
		return tx.rewriteRecord(key[0], sealed, update)
	case "sign_offs":
		return errors.Join(update(), tx.sealSignOff(key[0]))
	default:
		return update()
	}
}

// rewriteRecord keeps the hash that chains an audit record, and forgets the salt with which that could be guessed at.
func (tx *Tx) rewriteRecord(seq string, sealed map[Seal]string, update func() error) error {
	var r AuditRecord
	load := func() error {
		return tx.one(`SELECT `+auditColumns+` FROM audit WHERE seq = $1`, list(seq), r.fields()...)
	}
	if err := load(); err != nil {
		return err
	}
	if r.RedactedFrom == "" { // any edit so far then stays in the chain's sight
		r.RedactedFrom = r.BodyHash()
	} else if sealed[RecordSeal(r.Seq)] != r.BodyHash() {
		return fmt.Errorf("record %s %w", seq, ErrTampered)
	}
	err := errors.Join(update(), tx.exec(`UPDATE audit SET salt = $2, redacted_from = $3 WHERE seq = $1`, seq, rand.Text(), r.RedactedFrom), load())
	tx.seal(RecordSeal(r.Seq), r.BodyHash())
	return err
}

// Scrub writes the database's file anew and empties its journal, since both keep copies of what has been changed or deleted.
func (db *DB) Scrub(ctx context.Context) error {
	return wrap("rewrite the database", db.writer.use(ctx, func(c *connection) error {
		if err := c.run("VACUUM"); err != nil {
			return err
		}
		var busy, frames, moved int
		err := c.conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
		if err == nil && busy != 0 {
			err = errors.New("another process is still reading the old pages")
		}
		return err
	}))
}
