package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"
)

const (
	pollInterval = time.Second // how soon another process's job is seen
	drainTime    = 5 * time.Second
	flushTime    = time.Second
	maxBackoff   = 10 * time.Minute
)

// A Job is one run of a queued payload.
type Job[T any] struct {
	ID      string
	Payload T
	// Try counts from 1. Above that, an earlier run may have taken effect.
	Try int
}

// RetryAfter is the error that a handler returns to be run again after this long.
// The run must have had no effect. It does not count as a try.
type RetryAfter time.Duration

func (l RetryAfter) Error() string { return "put off for " + time.Duration(l).String() }

// ErrPermanent marks a failure that another try cannot fix.
var ErrPermanent = errors.New("not worth another try")

// A Worker runs the jobs of one queue. Delivery is at least once: a job whose
// process dies runs again within 15 seconds, so Handle must be safe to repeat.
type Worker[T any] struct {
	Queue       Queue[T]
	Concurrency int
	// MaxTries is how often a job may fail, with waits that double from a second,
	// before it is set aside.
	MaxTries int
	Handle   func(context.Context, Job[T]) error
	// GaveUp, if set, is called for each job that is set aside.
	GaveUp func(context.Context, Job[T])
	// Flush makes the worker go on taking due jobs for a second after it is told to stop.
	Flush bool
}

// A runner is a [Worker] that has been started.
type runner[T any] struct {
	Worker[T]
	db      *DB
	log     *slog.Logger
	slots   chan struct{} // holds one token for each running job
	running sync.WaitGroup
}

// Run works until ctx ends. Running jobs then get five seconds to finish, and
// any that do not are left for the next start.
func (w Worker[T]) Run(ctx context.Context, db *DB, log *slog.Logger) {
	r := &runner[T]{Worker: w, db: db, log: log, slots: make(chan struct{}, w.Concurrency)}
	jobCtx, cancelJobs := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelJobs()

	for ctx.Err() == nil {
		r.startDue(ctx, jobCtx)
		select {
		case <-db.wakeup(string(w.Queue)):
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
	}

	drainLimit := time.AfterFunc(drainTime, cancelJobs)
	defer drainLimit.Stop()
	if w.Flush {
		flushCtx, cancel := context.WithTimeout(jobCtx, flushTime)
		defer cancel()
		r.startDue(flushCtx, jobCtx)
	}
	r.running.Wait()
}

// startDue starts jobs as slots come free, until none is due or ctx ends. The jobs run under jobCtx.
func (r *runner[T]) startDue(ctx, jobCtx context.Context) {
	for ctx.Err() == nil {
		select {
		case r.slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		l, err := r.db.claim(ctx, string(r.Queue))
		if err != nil {
			<-r.slots
			if !errors.Is(err, ErrNotFound) && ctx.Err() == nil {
				r.log.Error("cannot claim a job", "queue", r.Queue, "error", err)
			}
			return
		}
		r.running.Go(func() {
			defer func() { <-r.slots }()
			if err := r.run(jobCtx, r.db, r.log, l); err != nil {
				r.log.Error("cannot settle job", "job", l.id, "error", err)
			}
		})
	}
}

// run tries a job once, and records what is to become of it. It fails only if that cannot be recorded.
func (w Worker[T]) run(ctx context.Context, db *DB, log *slog.Logger, l lease) error {
	job := Job[T]{ID: strings.TrimPrefix(l.id, w.Queue.rowID("")), Try: l.attempt - l.deferrals}
	failure := w.try(ctx, db, l, &job)

	stopping := ctx.Err() != nil
	ctx = context.WithoutCancel(ctx)
	later, isLater := errors.AsType[RetryAfter](failure)
	switch {
	case failure == nil:
		return db.finish(ctx, l, nil)
	case isLater:
		l.deferrals++
		return db.reschedule(ctx, l, time.Duration(later))
	case stopping:
		return db.reschedule(ctx, l, 0)
	case job.Try < w.MaxTries && !errors.Is(failure, ErrPermanent):
		log.Warn("job failed and will be tried again", "job", l.id, "try", job.Try, "error", failure)
		return db.reschedule(ctx, l, jobBackoff(job.Try))
	}

	log.Error("job set aside", "job", l.id, "error", failure)
	if w.GaveUp != nil {
		w.GaveUp(ctx, job)
	}
	return db.finish(ctx, l, failure)
}

// try fills in the job's payload and calls the handler, whose panic becomes an error.
func (w Worker[T]) try(ctx context.Context, db *DB, l lease, job *Job[T]) (err error) {
	if err := json.Unmarshal(l.payload, &job.Payload); err != nil {
		return err
	}
	if job.Try > w.MaxTries {
		return errors.New("its process stopped on every try")
	}

	ctx, stop := db.keepLease(ctx, l)
	defer stop()
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return w.Handle(ctx, *job)
}

// jobBackoff is the wait after a try has failed.
func jobBackoff(try int) time.Duration {
	const maxDoublings = 20 // more could overflow
	return min(time.Second<<min(try-1, maxDoublings), maxBackoff)
}
