package store

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// beginWrite makes PostgreSQL's writers take turns as SQLite's do, which the audit log's chain and every
	// read-then-write step rely on. A replica that freezes while it has the turn loses it within a minute.
	beginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '90s'; SET LOCAL idle_in_transaction_session_timeout = '60s';
		SELECT pg_advisory_xact_lock(hashtext('prodsec write'), hashtext(current_schema()))`
	beginRead = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`
)

func (db *DB) openPostgres(address string) error {
	settings, err := pgx.ParseConfig(address)
	if err != nil { // its text may quote the password
		return errors.New("it is not a URL that PostgreSQL's driver can use; check its parameters, and percent-encode any punctuation in the password")
	}
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, 5*time.Second)
	settings.RuntimeParams["application_name"] = cmp.Or(settings.RuntimeParams["application_name"], "prodsec")
	db.writer, db.reader = newPool(stdlib.OpenDB(*settings), 1, beginWrite), newPool(stdlib.OpenDB(*settings), readers, beginRead)
	return nil
}

// IsAway reports whether err means that PostgreSQL is down or starting, and not that it has refused the address.
func IsAway(err error) bool {
	const operatorIntervention = "57"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.HasPrefix(refusal.Code, operatorIntervention)
	}
	return errors.As(err, new(*pgconn.ConnectError))
}

// alone runs fn while no other replica is migrating.
func (db *DB) alone(ctx context.Context, fn func() error) error {
	if !db.postgres {
		return fn()
	}
	const key = `(hashtext('prodsec migrate'), hashtext(current_schema()))`
	return db.reader.use(ctx, func(c *connection) error {
		if _, err := c.conn.ExecContext(ctx, `SELECT pg_advisory_lock`+key); err != nil {
			return err
		}
		return errors.Join(fn(), c.run(`SELECT pg_advisory_unlock`+key))
	})
}

// storable replaces what PostgreSQL refuses in text, and SQLite takes.
func (tx *Tx) storable(args []any) []any {
	for i := 0; i < len(args) && tx.db.postgres; i++ {
		if text, ok := args[i].(string); ok && (strings.ContainsRune(text, 0) || !utf8.ValidString(text)) {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd")
		}
	}
	return args
}
