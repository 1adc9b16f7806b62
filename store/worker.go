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
	leaseLength  = 15 * time.Second
	pollInterval = time.Second // how soon another process's job is seen
	drainTime    = 5 * time.Second
	maxBackoff   = 10 * time.Minute
)

// A Job is one run of a queued payload.
type Job[T any] struct {
	ID      string
	Payload T
	// Try counts from 1. Above that, an earlier run may have taken effect.
	Try int
}

// Later is an error by which a handler asks to be run again after this long. It
// promises that the run had no effect, and does not count as a try.
type Later time.Duration

func (l Later) Error() string { return "put off for " + time.Duration(l).String() }

// ErrPermanent marks a failure that trying again cannot mend.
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
	// GaveUp, if set, hears of each job that is set aside.
	GaveUp func(context.Context, Job[T])
	// Flush has it go on taking the jobs that are due for a second after it is told to stop.
	Flush bool
}

// Run works until ctx ends. Jobs under way then get five seconds to finish, and
// any that do not are left for the next start.
func (w Worker[T]) Run(ctx context.Context, db *DB, log *slog.Logger) {
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	var running sync.WaitGroup
	slots := make(chan struct{}, w.Concurrency)
	take := func(ctx context.Context, waitForWork bool) {
		for {
			l, ok := w.next(ctx, db, log, slots, waitForWork)
			if !ok {
				return
			}
			running.Go(func() {
				defer func() { <-slots }()
				if err := w.run(working, db, log, l); err != nil {
					log.Error("cannot settle job", "job", l.id, "error", err)
				}
			})
		}
	}
	take(ctx, true)
	defer time.AfterFunc(drainTime, abandon).Stop()
	if w.Flush {
		flushing, cancel := context.WithTimeout(working, time.Second)
		defer cancel()
		take(flushing, false)
	}
	running.Wait()
}

// next takes a free slot and a due job. It reports false when ctx ends, or if there is no job and it is not to wait.
func (w Worker[T]) next(ctx context.Context, db *DB, log *slog.Logger, slots chan struct{}, waitForWork bool) (lease, bool) {
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return lease{}, false
	}
	for ctx.Err() == nil {
		l, err := db.claim(ctx, string(w.Queue))
		if err == nil {
			return l, true
		}
		if !errors.Is(err, ErrNotFound) && ctx.Err() == nil {
			log.Error("cannot claim a job", "queue", w.Queue, "error", err)
		}
		if !waitForWork {
			break
		}
		select {
		case <-db.wakeup(string(w.Queue)):
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
	}
	<-slots
	return lease{}, false
}

func (w Worker[T]) run(ctx context.Context, db *DB, log *slog.Logger, l lease) error {
	job := Job[T]{ID: strings.TrimPrefix(l.id, string(w.Queue)+":"), Try: l.attempt - l.deferrals}
	err := json.Unmarshal(l.payload, &job.Payload)
	switch {
	case err != nil:
	case job.Try > w.MaxTries:
		err = errors.New("its process stopped on every try")
	default:
		err = db.renewing(ctx, l, func(ctx context.Context) error { return w.Handle(ctx, job) })
	}

	settling := context.WithoutCancel(ctx)
	var later Later
	switch {
	case err == nil:
		return db.finish(settling, l, nil)
	case errors.As(err, &later):
		l.deferrals++
		return db.reschedule(settling, l, time.Duration(later))
	case ctx.Err() != nil:
		return db.reschedule(settling, l, 0)
	case job.Try < w.MaxTries && !errors.Is(err, ErrPermanent):
		log.Warn("job failed and will be tried again", "job", l.id, "try", job.Try, "error", err)
		return db.reschedule(settling, l, min(time.Second<<min(job.Try-1, 20), maxBackoff))
	}
	log.Error("job set aside", "job", l.id, "error", err)
	if w.GaveUp != nil {
		w.GaveUp(settling, job)
	}
	return db.finish(settling, l, err)
}

// renewing runs fn while it keeps the lease, and cancels fn if the lease is lost.
func (db *DB) renewing(ctx context.Context, l lease, fn func(context.Context) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(leaseLength / 3):
				if errors.Is(db.reschedule(ctx, l, leaseLength), errLeaseLost) {
					cancel()
				}
			}
		}
	})
	defer func() {
		cancel()
		renewer.Wait()
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return fn(ctx)
}
