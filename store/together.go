package store

import (
	"cmp"
	"errors"
	"iter"
	"slices"
)

var errAbandoned = errors.New("another step has panicked")

// maxSteps is how many steps take turns at once. Each holds some kilobytes until all have ended.
const maxSteps = 5000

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

	for some := range slices.Chunk(steps, maxSteps) {
		tx.stepState = outer
		if err := tx.takeTurns(some); err != nil {
			return err
		}
	}
	return nil
}

// takeTurns runs each step until it needs an answer, sends their queries, and repeats that until all have ended.
func (tx *Tx) takeTurns(steps []func() error) error {
	outer := tx.stepState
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

// Together is [Tx.Together] with a step for each item.
func Together[T any](tx *Tx, items []T, step func(T) error) error {
	steps := make([]func() error, len(items))
	for i, item := range items {
		steps[i] = func() error { return step(item) }
	}
	return tx.Together(steps...)
}

// Into makes a step for [Tx.Together] that keeps what read returns.
func Into[T any](result *T, read func() (T, error)) func() error {
	return func() (err error) {
		*result, err = read()
		return err
	}
}

// Gather reads something for each item, as steps of [Tx.Together]. The results are in the items' order, and never nil.
func Gather[Item, Result any](tx *Tx, items []Item, read func(Item) (Result, error)) ([]Result, error) {
	results := make([]Result, len(items))
	steps := make([]func() error, len(items))
	for i, item := range items {
		steps[i] = loadInto(&results[i], read, item)
	}
	if err := tx.Together(steps...); err != nil {
		return nil, err
	}
	return results, nil
}

// loadInto is [Into] for a function of one argument.
func loadInto[A, T any](result *T, load func(A) (T, error), arg A) func() error {
	return Into(result, func() (T, error) { return load(arg) })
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
