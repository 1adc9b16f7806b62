package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

// A connection is opened on first use. It keeps every statement that it prepares,
// which is safe because this package has a fixed set of them. A [List] with conditions has its own forgotten.
type connection struct {
	conn       *sql.Conn
	remote     bool
	statements map[string]*sql.Stmt
	lockWait   time.Duration // how long SQLite waits for a lock
}

// withTimeout returns the context for one statement. Only a remote statement can
// hang, and a context that can end would slow SQLite down.
func (c *connection) withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if !c.remote {
		return context.Background(), func() {}
	}
	return context.WithTimeout(ctx, timeout)
}

func (c *connection) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := c.statements[query]; ok {
		return stmt, nil
	}
	stmt, err := c.conn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	c.statements[query] = stmt
	return stmt, nil
}

// forget closes the statements that contain part, which was built for one use. It does nothing if part is empty.
func (c *connection) forget(part string) {
	if part == "" {
		return
	}
	for query, stmt := range c.statements {
		if strings.Contains(query, part) {
			_ = stmt.Close() // it has been read to its end, and closing the connection frees it too
			delete(c.statements, query)
		}
	}
}

// run runs one or more statements that have no arguments. It does not keep them prepared.
func (c *connection) run(ctx context.Context, script string) error {
	return c.runWithin(ctx, statementTimeout, script)
}

// runOften is run for what begins or ends a transaction. On SQLite that is one statement, and is kept prepared.
func (c *connection) runOften(ctx context.Context, script string) error {
	if c.remote {
		return c.run(ctx, script)
	}
	ctx, cancel := c.withTimeout(ctx, statementTimeout)
	defer cancel()
	stmt, err := c.prepare(ctx, script)
	if err != nil {
		return err
	}
	_, err = stmt.ExecContext(ctx)
	return err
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

func (c *connection) runWithin(ctx context.Context, timeout time.Duration, script string) error {
	ctx, cancel := c.withTimeout(ctx, timeout)
	defer cancel()
	_, err := c.conn.ExecContext(ctx, script)
	return err
}

// rollback ends the transaction. If that fails, the connection's state is unknown, so it is closed.
// It returns no error, because the caller has one that says more.
func (c *connection) rollback(ctx context.Context) {
	if c.conn == nil {
		return
	}
	if err := c.run(context.WithoutCancel(ctx), "ROLLBACK"); err != nil {
		_ = c.close()
	}
}

func (c *connection) close() error {
	if c.conn == nil {
		return nil
	}
	for _, stmt := range c.statements {
		_ = stmt.Close() // it fails if a cancelled statement has ended the session, which has then freed it
	}
	err := c.conn.Close()
	*c = connection{}
	if errors.Is(err, sql.ErrConnDone) {
		return nil
	}
	return err
}
