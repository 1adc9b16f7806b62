package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// A pool hands out connections that keep their prepared statements. Parsing the
// loader's queries costs more than running them, and [sql.Tx] forgets its
// statements when it ends.
type pool struct {
	db     *sql.DB
	begin  string // the SQL that begins a transaction
	remote bool   // whether statements go over a network
	idle   chan *connection
}

func newPool(db *sql.DB, size int, begin string) *pool {
	db.SetMaxOpenConns(size)
	p := &pool{db: db, begin: begin, idle: make(chan *connection, size)}
	for range size {
		p.idle <- &connection{}
	}
	return p
}

// use runs fn on a connection that nothing else is using.
func (p *pool) use(ctx context.Context, fn func(*connection) error) error {
	var c *connection
	select {
	case c = <-p.idle:
		defer func() { p.idle <- c }()
	case <-ctx.Done():
		return ctx.Err()
	}

	if err := p.connect(ctx, c); err != nil {
		return err
	}
	return fn(c)
}

// connect opens c, unless it is open already.
func (p *pool) connect(ctx context.Context, c *connection) error {
	if c.conn != nil {
		return nil
	}
	// SQLite's first writer switches the file to WAL. If two do so at once, one fails without waiting for the other.
	err := retryWhileLocked(ctx, busyTimeout, func() error {
		conn, err := p.db.Conn(ctx)
		if err != nil {
			return err
		}
		*c = connection{conn: conn, remote: p.remote, statements: map[string]*sql.Stmt{}}
		return nil
	})
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	return nil
}

// transact runs fn between BEGIN and COMMIT, and rolls back on an error or a panic.
func (p *pool) transact(ctx context.Context, fn func(*connection) error) error {
	return p.use(ctx, func(c *connection) error {
		committed := false
		defer func() {
			if !committed {
				c.rollback(ctx)
			}
		}()

		if err := p.start(ctx, c); err != nil {
			return fmt.Errorf("begin transaction: %w", err)
		}
		if err := fn(c); err != nil {
			return err
		}
		if err := c.run(context.WithoutCancel(ctx), "COMMIT"); err != nil {
			return fmt.Errorf("commit: %w", err)
		}
		committed = true
		return nil
	})
}

// start begins a transaction. If the connection has died while idle, as all do
// when the server restarts, it reconnects once.
func (p *pool) start(ctx context.Context, c *connection) error {
	beginErr := c.run(ctx, p.begin)
	if beginErr == nil {
		return nil
	}
	if err := c.conn.PingContext(ctx); err == nil {
		return beginErr // the connection is alive, so a new one would not help
	}

	_ = c.close() // it is dead already
	if err := p.connect(ctx, c); err != nil {
		return err
	}
	return c.run(ctx, p.begin)
}

// close waits for the transactions that are running, and closes every connection.
func (p *pool) close() error {
	var errs []error
	for range cap(p.idle) {
		c := <-p.idle
		errs = append(errs, c.close())
		defer func() { p.idle <- c }() // so that a later transaction fails and does not hang
	}
	errs = append(errs, p.db.Close())
	return errors.Join(errs...)
}
