package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// beginWrite takes a lock, so that PostgreSQL runs one writer at a time as SQLite does. The audit
	// log's chain and every read-then-write step rely on that. A replica that freezes while it
	// holds the lock loses it within a minute.
	beginWrite = beginLocking + `SELECT pg_advisory_xact_lock(` + writeLock + `)`
	// tryBeginWrite selects a row only if it has taken the lock.
	tryBeginWrite = beginLocking + `SELECT 1 WHERE pg_try_advisory_xact_lock(` + writeLock + `)`
	// beginPending takes another lock, so that pending records are committed in the order of their numbers.
	beginPending = beginLocking + `SELECT pg_advisory_xact_lock(` + pendingLock + `)`
	beginRead    = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`

	beginLocking = `
		BEGIN ISOLATION LEVEL READ COMMITTED;
		SET LOCAL lock_timeout = '90s';
		SET LOCAL idle_in_transaction_session_timeout = '60s';`
	writeLock   = `hashtext('prodsec write'), hashtext(current_schema())`
	pendingLock = `hashtext('prodsec pending'), hashtext(current_schema())`
)

var errBadURL = errors.New("it is not a URL that PostgreSQL's driver can use; " +
	"check its parameters, and percent-encode any punctuation in the password")

func (db *DB) openPostgres(address string) error {
	settings, err := pgx.ParseConfig(address)
	if err != nil {
		return errBadURL // the driver's error may quote the password
	}
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, 5*time.Second)
	settings.RuntimeParams["application_name"] = cmp.Or(settings.RuntimeParams["application_name"], "prodsec")

	newRemotePool := func(size int, begin string) *pool {
		p := newPool(stdlib.OpenDB(*settings), size, beginWith(begin))
		p.remote = true
		return p
	}
	db.writer = newRemotePool(1, beginWrite)
	db.writer.tryBegin = tryBeginPostgres
	db.reader = newRemotePool(readers, beginRead)
	db.pending = newRemotePool(1, beginPending)
	return nil
}

func tryBeginPostgres(ctx context.Context, c *connection) error {
	ctx, cancel := c.withTimeout(ctx, statementTimeout)
	defer cancel()
	result, err := c.conn.ExecContext(ctx, tryBeginWrite)
	if err != nil {
		return err
	}
	selected, err := result.RowsAffected()
	if err != nil {
		return err
	}
	if selected == 0 {
		c.rollback(ctx)
		return errBusy
	}
	return nil
}

// IsUnavailable reports whether err means that PostgreSQL is down or starting.
// It is false if PostgreSQL has refused the address.
func IsUnavailable(err error) bool {
	const operatorIntervention = "57"
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.HasPrefix(pgErr.Code, operatorIntervention)
	}
	return errors.As(err, new(*pgconn.ConnectError))
}

// Storable replaces NUL bytes and invalid UTF-8, which SQLite accepts in text and PostgreSQL refuses.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd")
}

// storable applies [Storable] to a statement's arguments, in place, if the database needs it.
func (tx *Tx) storable(args []any) []any {
	if !tx.db.postgres {
		return args
	}
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = Storable(text)
		}
	}
	return args
}

// collateByBytes makes the TEXT columns that this transaction has added sort by their bytes, as they do
// in SQLite, whatever the server's locale. A migration cannot say so itself, since SQLite has no
// collation named "C". PostgreSQL rebuilds the indexes on those columns, and keeps the rows as they are.
func (tx *Tx) collateByBytes() error {
	// A catalog row's xmin is the transaction that wrote it. So other programs' tables are not selected.
	const newTextColumns = `
		SELECT
			CAST(CAST(t.oid AS regclass) AS TEXT),
			string_agg(format('ALTER COLUMN %I TYPE TEXT COLLATE "C"', c.attname), ', ' ORDER BY c.attnum)
		FROM pg_class t
		JOIN pg_attribute c ON c.attrelid = t.oid
		WHERE t.relkind = 'r'
			AND pg_table_is_visible(t.oid)
			AND c.xmin = CAST(pg_current_xact_id() AS xid)
			AND c.atttypid = CAST('text' AS regtype)
			AND c.attcollation = (SELECT typcollation FROM pg_type WHERE oid = c.atttypid)
		GROUP BY t.oid
		ORDER BY t.oid`
	var (
		script         strings.Builder
		table, changes string
	)
	err := tx.each(newTextColumns, nil, list(&table, &changes), func() {
		fmt.Fprintf(&script, "ALTER TABLE %s %s;\n", table, changes)
	})
	if err != nil {
		return err
	}
	if script.Len() == 0 {
		return nil
	}
	return tx.connection.runWithin(tx.ctx, migrationTimeout, script.String())
}
