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
)

// connectTimeout is the wait for a new connection, unless the address gives one.
const connectTimeout = 5 * time.Second

const (
	// writeLock has PostgreSQL run one writer at a time, as SQLite does. The audit log's chain and every
	// read-then-write step rely on that.
	writeLock = `hashtext('prodsec write'), hashtext(current_schema())`
	// pendingLock has pending records committed in the order of their numbers.
	pendingLock = `hashtext('prodsec pending'), hashtext(current_schema())`

	beginRead = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`
)

// beginLocking begins a transaction that takes a lock. A replica that freezes between two round trips loses the lock
// within a minute. The server has no such limit for one that freezes in the middle of a round trip.
var beginLocking = []string{
	`BEGIN ISOLATION LEVEL READ COMMITTED`,
	`SET LOCAL lock_timeout = '90s'`,
	`SET LOCAL idle_in_transaction_session_timeout = '60s'`,
}

var errBadURL = errors.New("it is not a URL that PostgreSQL's driver can use; " +
	"check its parameters, and percent-encode any punctuation in the password")

func (db *DB) openPostgres(address string) error {
	settings, err := pgx.ParseConfig(address)
	if err != nil {
		return errBadURL // the driver's error may quote the password
	}
	settings.ConnectTimeout = cmp.Or(settings.ConnectTimeout, connectTimeout)
	settings.RuntimeParams["application_name"] = cmp.Or(settings.RuntimeParams["application_name"], "prodsec")

	config := &settings.Config
	openReader := func(ctx context.Context) (session, error) { return openPostgresSession(ctx, config, true) }
	openWriter := func(ctx context.Context) (session, error) { return openPostgresSession(ctx, config, false) }
	db.writer = newPool(openWriter, 1, beginHolding(writeLock))
	db.writer.tryBegin = tryBeginPostgres
	db.reader = newPool(openReader, readers, beginWith(beginRead))
	db.pending = newPool(openWriter, 1, beginHolding(pendingLock))
	db.jobs = newPool(openWriter, 1, beginHolding(jobLock))
	return nil
}

// beginHolding begins a transaction, and waits for the lock. That takes a round trip of its own, because the
// transaction's time must be read after it.
func beginHolding(lock string) beginFunc {
	take := `SELECT pg_advisory_xact_lock(` + lock + `)`
	return func(ctx context.Context, c *connection) error {
		if err := c.begin(ctx, beginLocking...); err != nil {
			return err
		}
		return c.execute(ctx, &statement{sql: take})
	}
}

func tryBeginPostgres(ctx context.Context, c *connection) error {
	if err := c.begin(ctx, beginLocking...); err != nil {
		return err
	}
	var isTaken bool
	if err := c.one(ctx, `SELECT pg_try_advisory_xact_lock(`+writeLock+`)`, nil, &isTaken); err != nil {
		return err
	}
	if !isTaken {
		c.abort(ctx)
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
