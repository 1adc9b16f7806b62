package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"prodsec/store/storetest"
)

type fixture struct {
	*DB
	path   string
	offset atomic.Int64
}

func open(t *testing.T) *fixture {
	t.Helper()
	return openAt(t, storetest.Address(t))
}

func openSQLite(t *testing.T) *fixture {
	t.Helper()
	return openAt(t, filepath.Join(t.TempDir(), "test.db"))
}

func openAt(t *testing.T, address string) *fixture {
	t.Helper()
	f := &fixture{path: address}
	var err error
	if f.DB, err = Open(t.Context(), f.path, func() time.Time { return time.Unix(2e9, f.offset.Load()) }); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no Unix modes")
	}
	f := openSQLite(t)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(f.path + suffix)
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", info.Name(), info.Mode())
		}
	}
}

func TestReadCannotWrite(t *testing.T) {
	if err := open(t).Read(t.Context(), func(tx *Tx) error { return tx.Audit(AuditRecord{}) }); err == nil {
		t.Error("a read transaction wrote")
	}
}

const testQueue = Queue[string]("test")

func (f *fixture) put(t *testing.T, id string) bool {
	t.Helper()
	added, err := testQueue.Put(t.Context(), f.DB, id, "payload")
	must(t, err)
	return added
}

func TestJobCommitsWithItsTransaction(t *testing.T) {
	f := open(t)
	undone := errors.New("undone")
	err := f.Write(t.Context(), func(tx *Tx) error {
		_, err := testQueue.Add(tx, "a", "")
		return errors.Join(err, undone)
	})
	if !errors.Is(err, undone) || !f.put(t, "a") {
		t.Errorf("a job outlived its transaction: %v", err)
	}
}

func TestLeasePassesToAnotherWorker(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.put(t, "a")
	first, err := f.claim(ctx, "test")
	must(t, err)
	if _, err := f.claim(ctx, "test"); !errors.Is(err, ErrNotFound) {
		t.Fatalf("claimed a leased job: %v", err)
	}
	f.offset.Add(int64(leaseLength))
	second, err := f.claim(ctx, "test")
	must(t, err)
	if err := f.finish(ctx, first, nil); !errors.Is(err, errLeaseLost) {
		t.Errorf("the first worker could still finish: %v", err)
	}
	must(t, f.finish(ctx, second, nil))
	if f.put(t, "a") {
		t.Error("a finished job's id was taken again")
	}
}

func TestWorkerRetriesThenSetsAside(t *testing.T) {
	f := open(t)
	f.put(t, "a")
	var tries []int
	gaveUp := 0
	w := Worker[string]{Queue: testQueue, MaxTries: 3, GaveUp: func(context.Context, Job[string]) { gaveUp++ }}
	w.Handle = func(_ context.Context, job Job[string]) error {
		switch tries = append(tries, job.Try); len(tries) {
		case 1:
			return Later(time.Minute)
		case 2:
			panic("a bug")
		default:
			return errors.New("a fault")
		}
	}
	for {
		l, err := f.claim(t.Context(), "test")
		if errors.Is(err, ErrNotFound) {
			break
		}
		must(t, errors.Join(err, w.run(t.Context(), f.DB, slog.New(slog.DiscardHandler), l)))
		f.offset.Add(int64(time.Minute))
	}
	if got := fmt.Sprint(tries, gaveUp); got != "[1 1 2 3] 1" {
		t.Errorf("tries and give-ups: %s", got)
	}
}

func TestTwoProcessesRunEachJobOnce(t *testing.T) {
	f := open(t)
	other, err := Open(t.Context(), f.path, f.clock)
	must(t, err)
	const jobs = 60
	for i := range jobs {
		f.put(t, fmt.Sprint(i))
	}
	ran := make(chan string, 2*jobs)
	ctx, stop := context.WithCancel(t.Context())
	var workers sync.WaitGroup
	for _, db := range []*DB{f.DB, other} {
		w := Worker[string]{Queue: testQueue, Concurrency: 4, MaxTries: 1, Handle: func(_ context.Context, job Job[string]) error {
			ran <- job.ID
			return nil
		}}
		workers.Go(func() { w.Run(ctx, db, slog.New(slog.DiscardHandler)) })
	}
	seen := map[string]bool{}
	for range jobs {
		seen[<-ran] = true
	}
	stop()
	workers.Wait()
	must(t, other.Close())
	if len(seen) != jobs || len(ran) > 0 {
		t.Errorf("%d different jobs ran, and %d more runs followed", len(seen), len(ran))
	}
}

type asked string

func (a asked) AskedBy() string { return string(a) }

func TestAFloodHoldsUpOnlyItsSender(t *testing.T) {
	f := open(t)
	for i, who := range "aaaabcb" {
		_, err := Queue[asked]("test").Put(t.Context(), f.DB, fmt.Sprint(string(who), i), asked(who))
		must(t, err)
		f.offset.Add(int64(time.Millisecond))
	}
	var order []string
	for l, err := f.claim(t.Context(), "test"); err == nil; l, err = f.claim(t.Context(), "test") {
		order = append(order, strings.TrimPrefix(l.id, "test:"))
	}
	if got := strings.Join(order, " "); got != "a0 b4 c5 a1 b6 a2 a3" {
		t.Errorf("got %s", got)
	}
}

func TestPruneKeepsWhatIsUnfinishedOrRecent(t *testing.T) {
	f, ctx := open(t), t.Context()
	finished := func(id string) {
		f.put(t, id)
		l, err := f.claim(ctx, "test")
		must(t, errors.Join(err, f.finish(ctx, l, nil), f.Write(ctx, func(tx *Tx) error { return tx.AddTurn("c", id, Turn{Question: id}) })))
	}
	finished("old")
	f.offset.Add(int64(Retention))
	finished("recent")
	f.offset.Add(-int64(Retention))
	f.put(t, "unfinished")
	f.offset.Add(int64(Retention + time.Hour))
	must(t, f.Prune(ctx))
	var turns []Turn
	must(t, f.Read(ctx, func(tx *Tx) (err error) { turns, err = tx.Turns("c", time.Time{}, 9); return err }))
	has := func(id string) bool { return testQueue.Has(ctx, f.DB, id) }
	if has("old") || !has("recent") || !has("unfinished") || len(turns) != 1 || turns[0].Question != "recent" {
		t.Errorf("old %v, recent %v, unfinished %v, turns %v", has("old"), has("recent"), has("unfinished"), turns)
	}
}

func TestRecordsFromManyProcessesMakeOneChain(t *testing.T) {
	first := open(t)
	var writers sync.WaitGroup
	for _, f := range []*fixture{first, openAt(t, first.path)} {
		for range 50 {
			writers.Go(func() {
				if err := f.Audit(t.Context(), AuditRecord{Tool: "t"}); err != nil {
					t.Error(err)
				}
			})
		}
	}
	writers.Wait()
	var head Head
	must(t, first.Read(t.Context(), func(tx *Tx) error {
		return tx.AuditLog(func(r AuditRecord) {
			if head = (Head{head.Seq + 1, r.HashAfter(head.Hash)}); head != (Head{r.Seq, r.Hash}) {
				t.Errorf("record %d is out of the chain", r.Seq)
			}
		})
	}))
	if head.Seq != 100 {
		t.Errorf("%d records", head.Seq)
	}
}

func TestAServerThatHangsDoesNotHangItsCaller(t *testing.T) {
	if !storetest.OnPostgres() {
		t.Skip("PRODSEC_TEST_POSTGRES is not set")
	}
	f := open(t)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := f.Read(ctx, func(tx *Tx) error { return tx.exec(`SELECT pg_sleep(3)`) }); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	for range readers {
		must(t, f.Ping(t.Context()))
	}
}
