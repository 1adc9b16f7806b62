package store

import (
	"cmp"
	"errors"
	"iter"
	"slices"
)

var errAbandoned = errors.New("another step has panicked")

// A stepState is the part of a transaction that each step of [Tx.Together] has to itself.
type stepState struct {
	pause         func(struct{}) bool // set while steps take turns
	findingFilter findingFilter       // set by [Tx.NarrowTo]
}

// Together runs steps that do not depend on each other, so that their queries share round trips to PostgreSQL.
// It returns the error of the first step that has one. A step may call any method of the transaction, and Together
// too, but must not make a savepoint. Its [Tx.NarrowTo] holds for that step alone.
//
// The steps never run at the same time, so they need no locks. On SQLite each runs to its end, until one fails.
// On PostgreSQL each runs until it needs an answer. Then all their queries are sent, in order, and they go on.
func (tx *Tx) Together(steps ...func() error) error {
	outer := tx.stepState
	defer func() { tx.stepState = outer }()
	if !tx.db.postgres || len(steps) < 2 {
		for _, step := range steps {
			tx.stepState = outer
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	}

	errs := make([]error, len(steps))
	unfinished := make([]resumeFunc, len(steps))
	for i, step := range steps {
		resume, stop := iter.Pull(func(pause func(struct{}) bool) {
			tx.stepState = outer
			tx.pause = pause
			errs[i] = step()
		})
		defer stop()
		unfinished[i] = resume
	}

	for {
		unfinished = slices.DeleteFunc(unfinished, resumeFunc.finishes)
		if len(unfinished) == 0 {
			return cmp.Or(errs...)
		}
		tx.stepState = outer
		if err := tx.await(); errors.Is(err, errAbandoned) { // each step learns of any other error by itself
			return err
		}
	}
}

// maxSteps limits the memory that [Together] takes. Each step holds some kilobytes until all have ended.
const maxSteps = 5000

// Together is [Tx.Together] with a step for each item. It takes a few thousand items at a time.
func Together[T any](tx *Tx, items []T, step func(T) error) error {
	for chunk := range slices.Chunk(items, maxSteps) {
		steps := make([]func() error, len(chunk))
		for i, item := range chunk {
			steps[i] = func() error { return step(item) }
		}
		if err := tx.Together(steps...); err != nil {
			return err
		}
	}
	return nil
}

// A resumeFunc runs a step until it pauses or ends.
type resumeFunc func() (_ struct{}, hasPaused bool)

func (resume resumeFunc) finishes() bool {
	_, hasPaused := resume()
	return !hasPaused
}

// await returns once every statement that the caller has submitted has its outcome.
func (tx *Tx) await() error {
	own := tx.stepState
	if own.pause == nil {
		return tx.connection.flush(tx.ctx)
	}
	isResumed := own.pause(struct{}{})
	tx.stepState = own
	if !isResumed {
		return errAbandoned
	}
	return tx.connection.failed()
}
