package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// A queue is sent once it holds this many statements, or this many bytes of arguments.
	maxQueued      = 16_000
	maxQueuedBytes = 8 << 20

	// readLinger is how long a finished read's transaction stays open, in the hope that its end can travel with the
	// next one's start. Only a change of the schema, or a rewrite of a table, waits for it.
	readLinger = 100 * time.Millisecond
)

// A postgresSession queues statements, and sends all that are queued in one round trip when an outcome is needed.
//
// So a statement's error may come from a later call. To keep that from being taken for the later call's own, and
// dealt with, the first error of the server fails every call until the transaction has been rolled back.
type postgresSession struct {
	settings *pgconn.Config
	readOnly bool
	pipe     *pipe

	opening     []string // what begins the transaction, until it has been sent
	hasBegun    bool     // whether that has been sent
	queue       []request
	queuedBytes int
	failure     error

	linger   *time.Timer   // set while a finished read is open; the pipe is then the timer's
	lingered chan struct{} // closed once the timer has ended that read
}

func openPostgresSession(ctx context.Context, settings *pgconn.Config, readOnly bool) (session, error) {
	pipe, err := openPipe(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &postgresSession{settings: settings, readOnly: readOnly, pipe: pipe}, nil
}

func (c *postgresSession) begin(_ context.Context, statements ...string) error {
	c.opening = statements
	return nil
}

func (c *postgresSession) submit(ctx context.Context, s *statement, args []any) error {
	if c.failure != nil {
		return c.failure
	}
	r, err := newRequest(s, args)
	if err != nil {
		return err
	}
	c.queue = append(c.queue, r)
	c.queuedBytes += r.size()
	mayWait := s.visit != nil || !c.readOnly // a read has no commit that would take the statement along
	if mayWait && len(c.queue) < maxQueued && c.queuedBytes < maxQueuedBytes {
		return nil
	}
	return c.flush(ctx)
}

func (c *postgresSession) flush(ctx context.Context) error {
	if c.failure != nil || len(c.queue) == 0 {
		return c.failure
	}
	return c.send(ctx)
}

func (c *postgresSession) failed() error { return c.failure }

// send empties the queue. A connection may have died while idle, as all do when the server restarts. So a transaction's
// first round trip is sent again on a new one if it had no answer. If that round trip also commits, or is outside
// a transaction, it must be safe to repeat.
func (c *postgresSession) send(ctx context.Context) error {
	mayRepeat := !c.hasBegun
	requests := slices.Concat(plainRequests(c.opening...), c.queue)
	c.hasBegun = c.hasBegun || len(c.opening) > 0
	c.opening, c.queue, c.queuedBytes = nil, nil, 0

	first := requests
	if c.stopLingering() {
		first = slices.Concat(plainRequests("ROLLBACK"), requests)
	}
	wasAnswered, err := c.pipe.exchange(ctx, first)
	if err != nil && mayRepeat && !wasAnswered && c.pipe.isBroken() && ctx.Err() == nil {
		err = c.sendAgain(ctx, requests)
	}
	c.failure = err
	return err
}

func (c *postgresSession) sendAgain(ctx context.Context, requests []request) error {
	pipe, err := openPipe(ctx, c.settings)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	c.pipe = pipe
	_, err = pipe.exchange(ctx, requests)
	return err
}

func (c *postgresSession) runWithin(ctx context.Context, timeout time.Duration, script string) error {
	if c.failure != nil {
		return c.failure
	}
	if err := c.send(ctx); err != nil {
		return err
	}
	c.failure = c.pipe.run(ctx, timeout, script)
	return c.failure
}

func (c *postgresSession) commit(ctx context.Context) error {
	if c.failure != nil {
		return c.failure
	}
	if c.readOnly {
		return c.rollback(ctx)
	}
	c.queue = append(c.queue, plainRequests("COMMIT")...)
	if err := c.send(ctx); err != nil {
		return err
	}
	c.hasBegun = false
	return nil
}

// rollback also clears what statements outside a transaction have left.
func (c *postgresSession) rollback(ctx context.Context) error {
	hasBegun := c.hasBegun
	c.opening, c.hasBegun, c.queue, c.queuedBytes, c.failure = nil, false, nil, 0, nil
	switch {
	case c.linger != nil: // nothing has been sent since the last read
		return nil
	case c.pipe.isBroken():
		return errors.New("the connection is broken")
	case !hasBegun:
		return nil
	case c.readOnly && c.pipe.isInGoodTransaction():
		c.startLingering(context.WithoutCancel(ctx))
		return nil
	default:
		return c.pipe.run(ctx, statementTimeout, "ROLLBACK")
	}
}

func (c *postgresSession) startLingering(ctx context.Context) {
	pipe, lingered := c.pipe, make(chan struct{})
	c.lingered = lingered
	c.linger = time.AfterFunc(readLinger, func() {
		defer close(lingered)
		pipe.endRead(ctx)
	})
}

// stopLingering takes the pipe back from the timer, and reports whether the finished read is still open.
func (c *postgresSession) stopLingering() bool {
	if c.linger == nil {
		return false
	}
	isOpen := c.linger.Stop()
	if !isOpen {
		<-c.lingered
	}
	c.linger = nil
	return isOpen
}

func (c *postgresSession) close() error {
	c.stopLingering()
	return c.pipe.close()
}
