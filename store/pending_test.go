package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/rules/redact"
	"prodsec/store/storetest"
)

var errUndo = errors.New("undo")

// whileWriting runs fn inside a write that then adds no record, so what fn records stays pending.
// If fn waited for the write, it would never return.
func whileWriting(t *testing.T, f *fixture, fn func()) {
	t.Helper()
	must(t, f.Write(t.Context(), func(*Tx) error {
		fn()
		return nil
	}))
}

func (f *fixture) audit(t *testing.T, details ...string) {
	t.Helper()
	for _, detail := range details {
		must(t, f.Audit(t.Context(), AuditRecord{Detail: detail}))
	}
}

// foldAndDie folds the pending records as a process does that is killed just after its commit.
func (f *fixture) foldAndDie(t *testing.T) {
	t.Helper()
	must(t, f.transact(t.Context(), f.writer.transact, (*Tx).foldPending))
}

// wantLog checks the chain, and that it has just these records with none left pending.
func wantLog(t *testing.T, db *DB, details ...string) {
	t.Helper()
	checkChain(t, db)
	if got := readColumn[string](t, db, `SELECT detail FROM audit ORDER BY seq`); !slices.Equal(got, details) {
		t.Errorf("the log has %q, want %q", got, details)
	}
	if read(t, db, (*Tx).hasPending) {
		t.Error("records are still pending")
	}
}

func TestARecordDoesNotWaitForAWrite(t *testing.T) {
	t.Parallel()
	endings := map[string]struct {
		end  func(*Tx) error
		want []string
	}{
		"committed": {
			func(tx *Tx) error { return tx.Audit(AuditRecord{Detail: "write"}) },
			[]string{"here", "there", "write", "after"},
		},
		"rolled back": {
			func(tx *Tx) error { return errors.Join(tx.Audit(AuditRecord{Detail: "write"}), errUndo) },
			[]string{"here", "there", "after"},
		},
		"a dry run": {
			func(tx *Tx) error { return tx.DryRun(func() error { return tx.Audit(AuditRecord{Detail: "write"}) }) },
			[]string{"here", "there", "after"},
		},
	}
	writer := open(t)
	for name, ending := range endings {
		t.Run(name, func(t *testing.T) {
			writer.exec(t, `DELETE FROM audit`)
			var other *fixture
			err := writer.Write(t.Context(), func(tx *Tx) error {
				writer.audit(t, "here")
				other = openAt(t, writer.address) // nor does opening the database wait
				other.audit(t, "there")
				return ending.end(tx)
			})
			if !errors.Is(err, errUndo) {
				must(t, err)
			}
			other.audit(t, "after")
			wantLog(t, writer.DB, ending.want...)
		})
	}
}

func TestAPendingRecordKeepsItsTimeAndTakesNoSeal(t *testing.T) {
	t.Parallel()
	f := open(t)
	asked := f.Now()
	whileWriting(t, f, func() { f.audit(t, "read") })
	f.advance(time.Hour)
	must(t, f.Write(t.Context(), func(tx *Tx) error {
		tx.seal(FileSeal("1"), "abc")
		return tx.Audit(AuditRecord{Detail: "write"})
	}))

	wantLog(t, f.DB, "read", "write")
	log := read(t, f.DB, func(tx *Tx) ([]AuditRecord, error) { return tx.AuditPage(AuditQuery{Limit: 2}) })
	if !log[0].At.Equal(asked) || log[0].Seals != "" || log[1].Seals != "file:1=abc" {
		t.Errorf("got %+v", log)
	}
}

func TestAReadFoldsOnePageAndKeepsItsPlaceInLine(t *testing.T) {
	t.Parallel()
	f := open(t)
	var details []string
	for n := range 4 * pendingPerPage {
		details = append(details, fmt.Sprint(n))
	}
	whileWriting(t, f, func() { f.audit(t, details...) })

	f.audit(t, "last")
	if head := checkChain(t, f.DB); head.Seq != pendingPerPage {
		t.Errorf("it has folded %d records", head.Seq)
	}
	must(t, f.FoldPending(t.Context()))
	wantLog(t, f.DB, append(details, "last")...)
}

func TestRecordsThatWereFoldedButNotDeletedAreNotDoubled(t *testing.T) {
	t.Parallel()
	f := open(t)
	whileWriting(t, f, func() { f.audit(t, "1", "2") })
	f.foldAndDie(t)
	oldMark := read(t, f.DB, (*Tx).mark)
	whileWriting(t, f, func() { f.audit(t, "3") })
	f.audit(t, "4")
	wantLog(t, f.DB, "1", "2", "3", "4")

	// The numbers have started again, and a slow process only now deletes what it has folded.
	whileWriting(t, f, func() { f.audit(t, "5") })
	must(t, f.deleteFolded(t.Context(), oldMark))
	f.foldAndDie(t)
	f.audit(t, "6")
	wantLog(t, f.DB, "1", "2", "3", "4", "5", "6")
}

func TestClosingFoldsWhatTheProcessHasLeftPending(t *testing.T) {
	t.Parallel()
	f := open(t)
	command, err := Open(t.Context(), f.address, time.Now)
	must(t, err)
	whileWriting(t, f, func() { must(t, command.Audit(t.Context(), AuditRecord{Detail: "read"})) })
	must(t, command.Close())
	wantLog(t, f.DB, "read")
}

func TestABackupHasThePendingRecords(t *testing.T) {
	t.Parallel()
	f := open(t)
	whileWriting(t, f, func() { f.audit(t, "1", "2") })
	path := filepath.Join(t.TempDir(), "backup.db")
	must(t, f.Backup(t.Context(), path))

	restored := open(t)
	must(t, restored.restore(t.Context(), path, AuditRecord{Detail: "restore"}))
	wantLog(t, restored.DB, "1", "2", "restore")
	wantLog(t, openAt(t, path).DB, "1", "2")
}

func TestABackupOfPostgresFoldsRecordsThatArriveAsItBegins(t *testing.T) {
	needPostgres(t)
	f := open(t)
	whileWriting(t, f, func() { f.audit(t, "late") })
	s, err := newScratch(t.Context(), t.TempDir(), time.Now)
	must(t, err)
	defer func() { must(t, s.close()) }()
	must(t, s.Write(t.Context(), func(target *Tx) error { return f.copyOut(t.Context(), target) }))
	wantLog(t, s.DB, "late")
}

func TestARestoreOfAKilledBotsFileHasItsPendingRecords(t *testing.T) {
	t.Parallel()
	killed := openSQLite(t)
	whileWriting(t, killed, func() { killed.audit(t, "folded") })
	killed.foldAndDie(t)
	whileWriting(t, killed, func() { killed.audit(t, "pending") })

	restored := open(t)
	must(t, restored.restore(t.Context(), killed.address, AuditRecord{Detail: "restore"}))
	wantLog(t, restored.DB, "folded", "pending", "restore")
	if left := readColumn[string](t, restored.DB, `SELECT content FROM pending_records`); len(left) > 0 {
		t.Errorf("the database's own table has %q", left)
	}

	must(t, killed.FoldPending(t.Context()))
	wantLog(t, killed.DB, "folded", "pending")
}

func TestANewDatabaseDoesNotTakeTheRecordsOfOneThatIsGone(t *testing.T) {
	t.Parallel()
	backup := filepath.Join(t.TempDir(), "backup.db")
	must(t, openSQLite(t).Backup(t.Context(), backup))
	gone := openSQLite(t)
	leavePendingFiles := func() string {
		address := filepath.Join(t.TempDir(), "new.db")
		for _, suffix := range []string{"-pending", "-pending-wal"} {
			content, err := os.ReadFile(gone.address + suffix)
			must(t, err)
			must(t, os.WriteFile(address+suffix, content, 0o600))
		}
		return address
	}
	restore := func(address string) error {
		return Restore(t.Context(), address, backup, time.Now, AuditRecord{Detail: "restore"})
	}

	whileWriting(t, gone, func() { gone.audit(t, "stray") })
	address := leavePendingFiles()
	_, openErr := Open(t.Context(), address, time.Now)
	for _, err := range []error{openErr, restore(address)} {
		if !errors.Is(err, errStrayRecords) || exists(address) {
			t.Errorf("got %v; the database exists: %v", err, exists(address))
		}
	}

	must(t, gone.FoldPending(t.Context()))
	address = leavePendingFiles() // they have no records now
	must(t, restore(address))
	wantLog(t, openAt(t, address).DB, "restore")
}

func TestARedactionReachesPendingRecords(t *testing.T) {
	t.Parallel()
	f := openSQLite(t)
	whileWriting(t, f, func() {
		f.audit(t, "a kraken")
		must(t, f.AddTurn(t.Context(), "c", "1", Turn{Question: "is the kraken ready?"}))
	})
	text, err := redact.New("kraken")
	must(t, err)
	must(t, f.transact(t.Context(), f.writer.transact, func(tx *Tx) error { // this deletes nothing afterwards
		_, err := tx.Redact(text)
		return err
	}))
	must(t, f.Scrub(t.Context()))

	wantLog(t, f.DB, "a [redacted]")
	paths, err := filepath.Glob(f.address + "*")
	must(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		if bytes.Contains(content, []byte("kraken")) {
			t.Errorf("%s still has the text", filepath.Base(path))
		}
	}
}

func TestAFollowUpSeesAPendingTurn(t *testing.T) {
	t.Parallel()
	f := open(t)
	add := func(conversation string, ids ...string) {
		for _, id := range ids {
			must(t, f.AddTurn(t.Context(), conversation, id, Turn{Question: id}))
		}
	}
	want := func(questions string) {
		t.Helper()
		turns, err := f.Turns(t.Context(), "c", time.Time{}, 3)
		must(t, err)
		got := ""
		for _, turn := range turns {
			got += turn.Question
		}
		if got != questions {
			t.Errorf("got %q, want %q", got, questions)
		}
	}

	add("c", "1", "2")
	whileWriting(t, f, func() {
		add("c", "3", "4", "4")
		add("another", "x")
		want("234")
	})
	f.foldAndDie(t)
	want("234")
	add("c", "5")
	want("345")
}

func TestALinkToTheDatabaseSharesItsPendingRecords(t *testing.T) {
	t.Parallel()
	f := openSQLite(t)
	link := filepath.Join(t.TempDir(), "link.db")
	if err := os.Symlink(f.address, link); err != nil {
		t.Skip(err)
	}
	linked := openAt(t, link)
	whileWriting(t, f, func() { linked.audit(t, "1") })
	f.audit(t, "2")
	wantLog(t, f.DB, "1", "2")
}

func TestADamagedPendingFileStopsCallsAndIsNamed(t *testing.T) {
	t.Parallel()
	f := openSQLite(t)
	must(t, os.WriteFile(f.address+pendingSuffix, bytes.Repeat([]byte("damaged"), 1000), 0o600))
	for _, err := range []error{f.Audit(t.Context(), AuditRecord{}), f.CheckHealth(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "test.db-pending") {
			t.Errorf("got %v", err)
		}
	}
}

func TestTheJournalIsGivenBackAfterALargeWrite(t *testing.T) {
	t.Parallel()
	f := openSQLite(t)
	f.exec(t, `CREATE TABLE bulk (content BLOB)`)
	for _, ending := range []error{nil, errUndo} {
		err := f.Write(t.Context(), func(tx *Tx) error {
			must(t, tx.exec(`INSERT INTO bulk VALUES (zeroblob($1))`, 3*maxJournalSize))
			if size := f.journalSize(); size < maxJournalSize {
				t.Fatalf("the journal has grown to only %d bytes", size)
			}
			return ending
		})
		if size := f.journalSize(); size != 0 || !errors.Is(err, ending) {
			t.Errorf("after %v: %d bytes, %v", ending, size, err)
		}
	}
}

func TestAJournalThatCouldNotBeEmptiedIsGivenBackLater(t *testing.T) {
	t.Parallel()
	f := openSQLite(t)
	f.exec(t, `CREATE TABLE bulk (content BLOB)`)
	leaveLargeJournal := func() {
		must(t, f.transact(t.Context(), f.writer.transact, func(tx *Tx) error {
			return tx.exec(`INSERT INTO bulk VALUES (zeroblob($1))`, 2*maxJournalSize)
		}))
	}

	leaveLargeJournal()
	f.exec(t, `INSERT INTO bulk VALUES ('small')`)
	if size := f.journalSize(); size > maxJournalSize {
		t.Errorf("after a write: %d bytes", size)
	}

	leaveLargeJournal()
	f.audit(t, "read")
	if head := checkChain(t, f.DB); head.Seq != 0 {
		t.Error("the read has committed to the large journal")
	}
	whileWriting(t, f, func() {}) // this waits for the work in the background
	if size := f.journalSize(); size != 0 {
		t.Errorf("after a read: %d bytes", size)
	}
	f.audit(t, "next")
	wantLog(t, f.DB, "read", "next")
}

// BenchmarkAudit times a read's record when nothing writes, when a write has once been in its way, and during a write.
func BenchmarkAudit(b *testing.B) {
	db, err := Open(b.Context(), storetest.Address(b), time.Now)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	record := func(b *testing.B) {
		for b.Loop() {
			if err := db.Audit(b.Context(), AuditRecord{Tool: "check_assessment_readiness"}); err != nil {
				b.Fatal(err)
			}
		}
	}

	b.Run("idle", record)
	err = db.Write(b.Context(), func(tx *Tx) error {
		b.Run("during a write", record)
		return tx.Audit(AuditRecord{})
	})
	if err != nil {
		b.Fatal(err)
	}
	b.Run("idle again", record)
}

func TestABackupDuringAWriteHasEachPendingRecordOnce(t *testing.T) {
	t.Parallel()
	f := open(t)
	whileWriting(t, f, func() { f.audit(t, "folded") })
	f.foldAndDie(t)
	path := filepath.Join(t.TempDir(), "backup.db")
	whileWriting(t, f, func() {
		f.audit(t, "1", "2")
		must(t, f.Backup(t.Context(), path))
	})
	wantLog(t, openAt(t, path).DB, "folded", "1", "2")
}
