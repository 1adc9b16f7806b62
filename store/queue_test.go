package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const testQueue = Queue[string]("test")

// put queues a job, and reports whether its id was new.
func (f *fixture) put(t *testing.T, id string) bool {
	t.Helper()
	added, err := testQueue.Put(t.Context(), f.DB, id, "payload")
	must(t, err)
	return added
}

// claimNext leases the next job. It reports false if no job is due.
func (f *fixture) claimNext(t *testing.T) (lease, bool) {
	t.Helper()
	l, err := f.claim(t.Context(), string(testQueue))
	if errors.Is(err, ErrNotFound) {
		return lease{}, false
	}
	must(t, err)
	return l, true
}

func (f *fixture) mustClaim(t *testing.T) lease {
	t.Helper()
	l, ok := f.claimNext(t)
	if !ok {
		t.Fatal("no job is due")
	}
	return l
}

func TestJobCommitsWithItsTransaction(t *testing.T) {
	f := open(t)
	undone := errors.New("undone")
	err := f.Write(t.Context(), func(tx *Tx) error {
		_, err := testQueue.Add(tx, "a", "")
		must(t, err)
		return undone
	})
	if !errors.Is(err, undone) {
		t.Errorf("got %v", err)
	}
	if added := f.put(t, "a"); !added {
		t.Error("a job outlived its transaction")
	}
}

func TestLeasePassesToAnotherWorker(t *testing.T) {
	f := open(t)
	f.put(t, "a")
	first := f.mustClaim(t)
	if _, ok := f.claimNext(t); ok {
		t.Fatal("claimed a leased job")
	}

	f.advance(leaseLength)
	second := f.mustClaim(t)
	if err := f.finish(t.Context(), first, nil); !errors.Is(err, errLeaseLost) {
		t.Errorf("the first worker could still finish: %v", err)
	}
	must(t, f.finish(t.Context(), second, nil))
	if added := f.put(t, "a"); added {
		t.Error("a finished job's id was taken again")
	}
}

func TestWorkerRetriesThenSetsAside(t *testing.T) {
	f := open(t)
	f.put(t, "a")
	var tries []int
	gaveUp := 0
	w := Worker[string]{Queue: testQueue, MaxTries: 3}
	w.GaveUp = func(context.Context, Job[string]) { gaveUp++ }
	w.Handle = func(_ context.Context, job Job[string]) error {
		tries = append(tries, job.Try)
		switch len(tries) {
		case 1:
			return RetryAfter(time.Minute)
		case 2:
			panic("a bug")
		default:
			return errors.New("a fault")
		}
	}

	for {
		l, ok := f.claimNext(t)
		if !ok {
			break
		}
		must(t, w.run(t.Context(), f.DB, slog.New(slog.DiscardHandler), l))
		f.advance(time.Minute)
	}
	if got := fmt.Sprint(tries, gaveUp); got != "[1 1 2 3] 1" {
		t.Errorf("tries and give-ups: %s", got)
	}
}

func TestTwoProcessesRunEachJobOnce(t *testing.T) {
	f := open(t)
	other := openAt(t, f.address)
	const jobs = 60
	for i := range jobs {
		f.put(t, fmt.Sprint(i))
	}

	ran := make(chan string, 2*jobs)
	w := Worker[string]{Queue: testQueue, Concurrency: 4, MaxTries: 1}
	w.Handle = func(_ context.Context, job Job[string]) error {
		ran <- job.ID
		return nil
	}
	ctx, stop := context.WithCancel(t.Context())
	var workers sync.WaitGroup
	for _, db := range []*DB{f.DB, other.DB} {
		workers.Go(func() { w.Run(ctx, db, slog.New(slog.DiscardHandler)) })
	}

	seen := map[string]bool{}
	for range jobs {
		id := <-ran
		seen[id] = true
	}
	stop()
	workers.Wait()
	if len(seen) != jobs || len(ran) > 0 {
		t.Errorf("%d different jobs ran, and %d more runs followed", len(seen), len(ran))
	}
}

type asked string

func (a asked) AskedBy() string { return string(a) }

func TestAFloodHoldsUpOnlyItsSender(t *testing.T) {
	f := open(t)
	for i, who := range "aaaabcb" {
		_, err := Queue[asked](testQueue).Put(t.Context(), f.DB, fmt.Sprint(string(who), i), asked(who))
		must(t, err)
		f.advance(time.Millisecond)
	}

	var order []string
	for {
		l, ok := f.claimNext(t)
		if !ok {
			break
		}
		order = append(order, strings.TrimPrefix(l.id, "test:"))
	}
	if got := strings.Join(order, " "); got != "a0 b4 c5 a1 b6 a2 a3" {
		t.Errorf("got %s", got)
	}
}

func TestPruneKeepsWhatIsUnfinishedOrRecent(t *testing.T) {
	f := open(t)
	ctx := t.Context()
	addFinished := func(id string) {
		f.put(t, id)
		must(t, f.finish(ctx, f.mustClaim(t), nil))
		must(t, f.AddTurn(ctx, "c", id, Turn{Question: id}))
	}
	addFinished("old")
	f.advance(Retention)
	addFinished("recent")
	f.advance(-Retention)
	f.put(t, "unfinished")

	f.advance(Retention + time.Hour)
	must(t, f.Prune(ctx))

	for id, want := range map[string]bool{"old": false, "recent": true, "unfinished": true} {
		if got := testQueue.Has(ctx, f.DB, id); got != want {
			t.Errorf("the %s job: kept is %v", id, got)
		}
	}
	turns, err := f.Turns(ctx, "c", time.Time{}, 9)
	must(t, err)
	if len(turns) != 1 || turns[0].Question != "recent" {
		t.Errorf("turns: %v", turns)
	}
}

func TestABackupLeavesWhatIsDueToTheRunningBot(t *testing.T) {
	running := open(t)
	ctx := t.Context()
	running.put(t, "a")
	must(t, running.Write(ctx, func(tx *Tx) error { return tx.SetLastSlot("daily", tx.Now) }))
	path := filepath.Join(t.TempDir(), "backup.db")
	must(t, running.Backup(ctx, path))

	backup := openAt(t, path)
	if _, ok := backup.claimNext(t); ok {
		t.Error("the job is due in the backup")
	}
	if _, ok := running.claimNext(t); !ok {
		t.Error("the job is not due in the database")
	}
	if added := backup.put(t, "a"); added {
		t.Error("the backup has forgotten the job's id")
	}
	_, err := ReadValue(ctx, backup.DB, func(tx *Tx) (time.Time, error) { return tx.LastSlot("daily") })
	if !errors.Is(err, ErrNotFound) {
		t.Errorf("the slot in the backup: %v", err)
	}
}
