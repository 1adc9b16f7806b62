package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"time"
)

// A sqliteSession runs each statement at once. It uses the driver without database/sql, whose locks and copies
// cost about as much as a small query. It gives the driver no context that can end, which would slow it down too.
type sqliteSession struct {
	conn       driver.Conn
	statements map[string]sqliteStatement
}

type sqliteStatement interface {
	driver.StmtExecContext
	driver.StmtQueryContext
	io.Closer
}

func (c *sqliteSession) prepare(query string) (sqliteStatement, error) {
	stmt, err := c.conn.Prepare(query)
	if err != nil {
		return nil, err
	}
	usable, ok := stmt.(sqliteStatement)
	if !ok {
		return nil, errors.Join(fmt.Errorf("the driver's %T takes no context", stmt), stmt.Close())
	}
	return usable, nil
}

func (c *sqliteSession) begin(ctx context.Context, statements ...string) error {
	for _, query := range statements {
		if err := c.submit(ctx, &statement{sql: query}, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *sqliteSession) submit(_ context.Context, s *statement, args []any) (err error) {
	stmt, isKept := c.statements[s.sql]
	if !isKept {
		stmt, err = c.prepare(s.sql)
		if err != nil {
			return err
		}
		c.statements[s.sql] = stmt
	}
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i].Ordinal = i + 1
		values[i].Value, err = driverValue(arg)
		if err != nil {
			return fmt.Errorf("argument $%d: %w", i+1, err)
		}
	}
	if s.visit != nil {
		return querySQLite(stmt, s, values)
	}

	result, err := stmt.ExecContext(context.Background(), values)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	s.changed = changed > 0
	return err
}

func querySQLite(stmt sqliteStatement, s *statement, args []driver.NamedValue) (err error) {
	rows, err := stmt.QueryContext(context.Background(), args)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := rows.Close(); err == nil {
			err = closeErr
		}
	}()

	row := make([]driver.Value, len(rows.Columns()))
	for {
		err := rows.Next(row)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if !s.takeRow(row) {
			return nil
		}
	}
}

func (c *sqliteSession) flush(context.Context) error { return nil }

func (c *sqliteSession) failed() error { return nil }

func (c *sqliteSession) runWithin(_ context.Context, _ time.Duration, script string) error {
	stmt, err := c.prepare(script)
	if err != nil {
		return err
	}
	_, err = stmt.ExecContext(context.Background(), nil)
	_ = stmt.Close() // it would only repeat err
	return err
}

func (c *sqliteSession) commit(ctx context.Context) error {
	return c.submit(ctx, &statement{sql: "COMMIT"}, nil)
}

func (c *sqliteSession) rollback(ctx context.Context) error {
	return c.submit(ctx, &statement{sql: "ROLLBACK"}, nil)
}

func (c *sqliteSession) close() error {
	for _, stmt := range c.statements {
		_ = stmt.Close() // it would only repeat the error of its last run
	}
	return c.conn.Close()
}
