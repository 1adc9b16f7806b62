package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"
)

// A session is one open connection to SQLite or to PostgreSQL. It keeps every statement that it prepares, which is
// safe because this package has a fixed set of them.
type session interface {
	// begin starts a transaction with these statements. It may hold them back until there is another to send.
	begin(ctx context.Context, statements ...string) error
	// submit runs a statement, or queues it. Its outcome is set once flush has returned, at the latest.
	// The caller may change the arguments as soon as submit returns.
	submit(ctx context.Context, s *statement, args []any) error
	// flush runs the statements that are queued.
	flush(ctx context.Context) error
	// failed returns the error of a queued statement of this transaction, if one has failed.
	failed() error
	// runWithin runs a script that has no arguments, and does not keep it prepared.
	runWithin(ctx context.Context, timeout time.Duration, script string) error
	commit(ctx context.Context) error
	rollback(ctx context.Context) error
	close() error
}

// A statement is one run of some SQL, and its outcome.
type statement struct {
	sql     string
	timeout time.Duration // on PostgreSQL; SQLite's statements have none
	// Each row is scanned into columns, and then visit is called. If visit is nil, no rows are wanted.
	columns []any
	visit   func() error

	changed bool // whether it changed a row
	err     error
}

// errEnough is how a visit says that it needs no more rows.
var errEnough = errors.New("enough rows")

// oneRow is a statement that scans its first row into columns. It sets found if there is one.
func oneRow(query string, columns []any, found *bool) *statement {
	s := &statement{sql: query, timeout: statementTimeout, columns: columns}
	s.visit = func() error {
		*found = true
		return errEnough
	}
	return s
}

// takeRow scans a row, and visits it. It reports whether the statement wants another.
func (s *statement) takeRow(row []driver.Value) bool {
	if len(row) != len(s.columns) {
		s.err = fmt.Errorf("the row has %d columns, not %d", len(row), len(s.columns))
		return false
	}
	for i, value := range row {
		if err := assign(s.columns[i], value); err != nil {
			s.err = fmt.Errorf("scan column %d: %w", i+1, err)
			return false
		}
	}
	err := s.visit()
	if !errors.Is(err, errEnough) {
		s.err = err
	}
	return err == nil
}

// A connection is a place in a [pool]. Its session is opened on first use.
type connection struct {
	session
	lockWait time.Duration // how long SQLite waits for a lock
}

// run runs one or more statements that have no arguments. It does not keep them prepared.
func (c *connection) run(ctx context.Context, script string) error {
	return c.runWithin(ctx, statementTimeout, script)
}

// execute runs a statement at once.
func (c *connection) execute(ctx context.Context, s *statement, args ...any) error {
	if err := c.submit(ctx, s, args); err != nil {
		return err
	}
	if err := c.flush(ctx); err != nil {
		return err
	}
	return s.err
}

// one runs a query at once, and scans its only row into columns.
func (c *connection) one(ctx context.Context, query string, args []any, columns ...any) error {
	found := false
	if err := c.execute(ctx, oneRow(query, columns, &found), args...); err != nil {
		return err
	}
	if !found {
		return ErrNotFound
	}
	return nil
}

// setLockWait sets how long SQLite waits for a lock, until it is set again.
func (c *connection) setLockWait(ctx context.Context, wait time.Duration) error {
	if wait == c.lockWait {
		return nil
	}
	if err := c.run(ctx, fmt.Sprint("PRAGMA busy_timeout = ", wait.Milliseconds())); err != nil {
		return err
	}
	c.lockWait = wait
	return nil
}

// abort ends the transaction. If that fails, the connection's state is unknown, so it is closed.
// It returns no error, because the caller has one that says more.
func (c *connection) abort(ctx context.Context) {
	if err := c.rollback(context.WithoutCancel(ctx)); err != nil {
		_ = c.disconnect()
	}
}

// reset clears what statements outside a transaction have left: an error, or a queue.
func (c *connection) reset(ctx context.Context) {
	if _, isRemote := c.session.(*postgresSession); isRemote {
		c.abort(ctx)
	}
}

func (c *connection) disconnect() error {
	if c.session == nil {
		return nil
	}
	err := c.close()
	*c = connection{}
	return err
}
