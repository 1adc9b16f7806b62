package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// errBusy is returned by a transaction that does not wait, if another one holds the write lock.
var errBusy = errors.New("another write is under way")

// A beginFunc begins a transaction. If it returns errBusy, there is nothing to roll back.
type beginFunc func(context.Context, *connection) error

// beginWith begins a transaction with these statements.
func beginWith(statements ...string) beginFunc {
	return func(ctx context.Context, c *connection) error { return c.begin(ctx, statements...) }
}

// An openFunc opens a session.
type openFunc func(context.Context) (session, error)

// A pool hands out connections that keep their prepared statements. Parsing the
// loader's queries costs more than running them.
type pool struct {
	open     openFunc
	begin    beginFunc
	tryBegin beginFunc // like begin, but it does not wait for the write lock; only for [pool.tryTransact]
	setUp    string    // SQL to run on each new connection, if any

	inUse    chan struct{} // holds one token for each connection that is in use
	isClosed bool          // set only by whoever holds every token
	mu       sync.Mutex
	idle     []*connection // the last is used first, so that no more are opened than are needed
}

func newPool(open openFunc, size int, begin beginFunc) *pool {
	p := &pool{open: open, begin: begin, inUse: make(chan struct{}, size)}
	for range size {
		p.idle = append(p.idle, &connection{})
	}
	return p
}

// use runs fn on a connection that nothing else is using.
func (p *pool) use(ctx context.Context, fn func(*connection) error) error {
	select {
	case p.inUse <- struct{}{}:
		return p.lend(ctx, fn)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// useInBackground starts fn on a connection, unless none is idle. Closing the pool waits for it.
func (p *pool) useInBackground(ctx context.Context, fn func(*connection) error) {
	select {
	case p.inUse <- struct{}{}:
		go func() { _ = p.lend(ctx, fn) }() // nobody waits for the result
	default:
	}
}

// lend runs fn on an idle connection. The caller must have put a token in p.inUse, which lend takes out again.
func (p *pool) lend(ctx context.Context, fn func(*connection) error) error {
	p.mu.Lock()
	last := len(p.idle) - 1
	c := p.idle[last]
	p.idle = p.idle[:last]
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		p.idle = append(p.idle, c)
		p.mu.Unlock()
		<-p.inUse
	}()

	if err := p.connect(ctx, c); err != nil {
		return err
	}
	defer c.reset(ctx)
	return fn(c)
}

// connect opens c, unless it is open already.
func (p *pool) connect(ctx context.Context, c *connection) error {
	if c.session != nil {
		return nil
	}
	if p.isClosed {
		return errors.New("connect: the database is closed")
	}
	// SQLite's first writer switches the file to WAL. If two do so at once, one fails without waiting for the other.
	err := retryWhileLocked(ctx, busyTimeout, func() error {
		opened, err := p.open(ctx)
		if err != nil {
			return err
		}
		*c = connection{session: opened, lockWait: busyTimeout}
		if p.setUp == "" {
			return nil
		}
		if err := c.run(ctx, p.setUp); err != nil {
			return errors.Join(err, c.disconnect())
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	return nil
}

// transact runs fn between BEGIN and COMMIT, and rolls back on an error or a panic.
func (p *pool) transact(ctx context.Context, fn func(*connection) error) error {
	return p.use(ctx, func(c *connection) error { return p.transactOn(ctx, c, p.begin, fn) })
}

// tryTransact is like transact, but returns errBusy rather than wait for a connection or for the write lock.
func (p *pool) tryTransact(ctx context.Context, fn func(*connection) error) error {
	return p.tryTransactWith(p.tryBegin)(ctx, fn)
}

// tryTransactWith is [pool.tryTransact] with another way to begin.
func (p *pool) tryTransactWith(begin beginFunc) transactFunc {
	return func(ctx context.Context, fn func(*connection) error) error {
		select {
		case p.inUse <- struct{}{}:
			return p.lend(ctx, func(c *connection) error { return p.transactOn(ctx, c, begin, fn) })
		default:
			return errBusy
		}
	}
}

func (p *pool) transactOn(ctx context.Context, c *connection, begin beginFunc, fn func(*connection) error) error {
	ended := false
	defer func() {
		if !ended {
			c.abort(ctx)
		}
	}()

	if err := begin(ctx, c); err != nil {
		ended = errors.Is(err, errBusy)
		return fmt.Errorf("begin transaction: %w", err)
	}
	if err := fn(c); err != nil {
		return err
	}
	if err := c.commit(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	ended = true
	return nil
}

// endFinishedReads ends at once the reads that PostgreSQL's idle connections have left open. See [readLinger].
func (p *pool) endFinishedReads(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		if remote, ok := c.session.(*postgresSession); ok && remote.stopLingering() {
			remote.pipe.endRead(ctx)
		}
	}
}

// close waits for the transactions that are running, and closes every connection.
func (p *pool) close() error {
	for range cap(p.inUse) {
		p.inUse <- struct{}{}
		defer func() { <-p.inUse }() // so that a later transaction fails and does not hang
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var errs []error
	for _, c := range p.idle {
		errs = append(errs, c.disconnect())
	}
	p.isClosed = true
	return errors.Join(errs...)
}
