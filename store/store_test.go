package store

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"
)

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no Unix modes")
	}
	f := openSQLite(t)
	whileWriting(t, f, func() { f.audit(t, "pending") })
	for _, suffix := range []string{"", "-wal", "-shm", "-pending", "-pending-wal", "-pending-shm"} {
		info, err := os.Stat(f.address + suffix)
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", info.Name(), info.Mode())
		}
	}
}

func TestReadCannotWrite(t *testing.T) {
	err := open(t).Read(t.Context(), func(tx *Tx) error { return tx.Audit(AuditRecord{}) })
	if err == nil {
		t.Error("a read transaction wrote")
	}
}

func TestRecordsFromManyProcessesMakeOneChain(t *testing.T) {
	first := open(t)
	second := openAt(t, first.address)
	var writers sync.WaitGroup
	for _, f := range []*fixture{first, second} {
		for range 50 {
			writers.Go(func() {
				if err := f.Audit(t.Context(), AuditRecord{Tool: "t"}); err != nil {
					t.Error(err)
				}
			})
		}
	}
	writers.Wait()

	must(t, first.FoldPending(t.Context()))
	if head := checkChain(t, first.DB); head.Seq != 100 {
		t.Errorf("%d records", head.Seq)
	}
}

func TestAServerThatHangsDoesNotHangItsCaller(t *testing.T) {
	needPostgres(t)
	f := open(t)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err := f.Read(ctx, func(tx *Tx) error { return tx.exec(`SELECT pg_sleep(3)`) })
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	for range readers {
		must(t, f.Ping(t.Context()))
	}
}
