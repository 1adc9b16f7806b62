package sca

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sethvargo/go-retry"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// waitInterval is how often a sync checks whether another has released its feeds.
const waitInterval = 250 * time.Millisecond

// A stagedFunc is told the outcomes of a sync before they take effect. If it fails, the sync is abandoned.
type stagedFunc func([]outcome) error

// syncWhenFree waits until no other sync holds one of the feeds, and then syncs them. onStaged may be nil.
func (s Syncer) syncWhenFree(ctx context.Context, sources []source, onStaged stagedFunc) (Synced, error) {
	return retryWhileLeased(ctx, s, func() (Synced, error) { return s.trySync(ctx, sources, onStaged) })
}

// retryWhileLeased calls try until it returns something other than [store.ErrFeedLeased], or ctx ends.
func retryWhileLeased[T any](ctx context.Context, s Syncer, try func() (T, error)) (T, error) {
	result, err := retry.DoValue(ctx, retry.NewConstant(waitInterval), func(context.Context) (T, error) {
		result, err := try()
		if errors.Is(err, store.ErrFeedLeased) {
			s.progress("Waiting for another sync")(0, -1)
			return result, retry.RetryableError(err)
		}
		return result, err
	})
	if errors.Is(err, store.ErrFeedLeased) { // ctx ended during the wait
		return result, ctx.Err()
	}
	return result, err
}

// trySync syncs the feeds. It returns [store.ErrFeedLeased] if another sync holds one of them.
func (s Syncer) trySync(ctx context.Context, sources []source, onStaged stagedFunc) (Synced, error) {
	syncID, err := s.begin(ctx, sources)
	if err != nil {
		return Synced{}, err
	}
	synced, err := s.syncLeased(ctx, syncID, sources, onStaged)
	if err != nil {
		s.abandon(context.WithoutCancel(ctx), syncID, err)
		return Synced{}, fmt.Errorf("%w; the advisories are as they were", err)
	}

	synced.Rescanned, err = s.CatchUp(ctx)
	if err != nil {
		const format = "the advisories are loaded, but not every SBOM has been matched with them yet: %w"
		return Synced{}, fmt.Errorf(format, err)
	}
	if err := s.deleteUnusedRows(ctx); err != nil {
		return Synced{}, err
	}
	return synced, nil
}

// begin leases the feeds for a new sync, and returns its number.
func (s Syncer) begin(ctx context.Context, sources []source) (int, error) {
	request := beginRequest{Feeds: tools.Convert(sources, func(from source) string { return from.feed })}
	if base := cmp.Or(s.Given, s.From); base != "" {
		request.From = redactLocation(base)
	}

	// Checking first keeps a long wait from filling the audit log with refused calls.
	state, err := s.readState(ctx)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(request.Feeds, state.isHeld) {
		return 0, store.ErrFeedLeased
	}

	call := s.Gate.Call(ctx, card.NewRequest(beginSync.Name, request))
	if call.Refusal != nil && call.Refusal.Code == tools.Conflict {
		return 0, store.ErrFeedLeased
	}
	result, err := tools.Value[beginResult](call)
	if err != nil {
		return 0, err
	}
	return result.Sync, nil
}

// syncLeased stages the feeds that a sync holds, and puts them in force.
func (s Syncer) syncLeased(ctx context.Context, syncID int, sources []source, onStaged stagedFunc) (Synced, error) {
	ctx, stop := s.keepLease(ctx, syncID)
	defer stop()
	if err := s.deleteUnusedRows(ctx); err != nil { // a sync that was killed may have left some
		return Synced{}, err
	}
	state, err := s.readState(ctx)
	if err != nil {
		return Synced{}, err
	}

	outcomes := []outcome{}
	for _, from := range sources {
		o, err := s.stage(ctx, syncID, from, state.inForce[from.feed])
		if err != nil {
			return Synced{}, err
		}
		if o.State == stateAbsent && from.optional {
			continue
		}
		outcomes = append(outcomes, o)
	}

	if onStaged != nil {
		if err := onStaged(outcomes); err != nil {
			return Synced{}, err
		}
	}
	request := finishRequest{Sync: syncID, Feeds: outcomes, Force: s.Force}
	return tools.Value[Synced](s.Gate.Call(ctx, card.NewRequest(finishSync.Name, request)))
}

// keepLease renews a sync's lease until stop is called. The context that it returns ends if the lease is lost.
func (s Syncer) keepLease(ctx context.Context, syncID int) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		cause := s.renewUntilLost(ctx, syncID)
		cancel(cause)
	}()
	return ctx, func() {
		cancel(nil)
		<-stopped
	}
}

// renewUntilLost returns when the lease is lost or ctx ends. After any other error, the next renewal may still work.
func (s Syncer) renewUntilLost(ctx context.Context, syncID int) error {
	for {
		if err := tools.Sleep(ctx, store.FeedLeaseDuration/5); err != nil {
			return err
		}
		err := s.DB.Write(ctx, func(tx *store.Tx) error { return tx.RenewFeedLease(syncID) })
		if errors.Is(err, store.ErrFeedLeaseLost) {
			return err
		}
	}
}

// abandon ends a sync that cannot finish. If that fails too, its lease expires. The next sync deletes its rows.
func (s Syncer) abandon(ctx context.Context, syncID int, cause error) {
	_ = s.DB.Write(ctx, func(tx *store.Tx) error { return tx.EndSync(syncID) })
	_ = s.Gate.Deny(ctx, finishSync.Name, tools.Refuse(tools.Unavailable, "%v", cause)) // for the audit record
}

// deleteUnusedRows deletes the advisories that are neither in force nor being staged.
func (s Syncer) deleteUnusedRows(ctx context.Context) error {
	return inSteps(ctx, func() (more bool, err error) {
		err = s.DB.Write(ctx, func(tx *store.Tx) error {
			more, err = tx.DeleteUnusedLoads()
			return err
		})
		return more, err
	})
}

// inSteps calls step until it has no more to do. After each step it sleeps for as long as the step took,
// because SQLite has no queue for its write lock: another process gets the lock only if it finds it free.
func inSteps(ctx context.Context, step func() (more bool, err error)) error {
	for {
		began := time.Now()
		more, err := step()
		if err != nil {
			return err
		}
		if !more {
			return nil
		}
		if err := tools.Sleep(ctx, time.Since(began)); err != nil {
			return err
		}
	}
}
