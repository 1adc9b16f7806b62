package store_test

import (
	"database/sql"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
	"prodsec/store"
	"prodsec/store/storetest"
)

var killMoments = flag.Int("crash.moments", 6, "at how many moments a backup or a restore is killed")

// commandOn returns prodsec as a process of its own on a database, with temp as its TMPDIR.
func commandOn(h *Harness, address, temp string, args ...string) *exec.Cmd {
	cmd := exec.Command("prodsec", args...)
	cmd.Dir = h.Dir
	cmd.Env = []string{"GORACE=atexit_sleep_ms=0", "OLLAMA_MODEL=none", "PRODSEC_DB=" + address, "TMPDIR=" + temp}
	return cmd
}

// runOn runs a command on a database other than the harness's.
func runOn(h *Harness, address string, args ...string) (status int, output string) {
	usual := h.Env["PRODSEC_DB"]
	defer func() { h.Env["PRODSEC_DB"] = usual }()
	h.Env["PRODSEC_DB"] = address
	status, stdout, stderr := h.Run(args...)
	return status, stdout + stderr
}

// isWhole reports whether the database verifies, and fails the test if it then lacks the sample's products.
func isWhole(h *Harness, address string) bool {
	h.TB.Helper()
	if status, _ := runOn(h, address, "audit", "verify"); status != cli.ExitOK {
		return false
	}
	_, products := runOn(h, address, "export")
	WantText(h.TB, "a database that verifies", products, "Route Planner")
	return true
}

func TestProcessesOpenANewOrAnOldDatabaseTogether(t *testing.T) {
	t.Parallel()
	addresses := map[string]string{"new": storetest.Address(t)}
	earlier, err := filepath.Glob("testdata/schema-*.db.gz")
	if err != nil || len(earlier) == 0 {
		t.Fatal(earlier, err)
	}
	for _, packed := range earlier {
		addresses[filepath.Base(packed)] = Gunzip(t, packed)
	}

	h := NewHarness(t, "")
	for name, address := range addresses {
		var processes sync.WaitGroup
		for range 5 {
			processes.Go(func() {
				export := commandOn(h, address, t.TempDir(), "export")
				if output, err := export.CombinedOutput(); err != nil {
					t.Errorf("%s: %v: %s", name, err, output)
				}
			})
		}
		processes.Wait()
		if status, output := runOn(h, address, "audit", "verify"); status != cli.ExitOK {
			t.Errorf("%s: %s", name, output)
		}
	}
}

// newBulkySample adds a large file to the sample data, so that copying it is most of a process's work.
func newBulkySample(t *testing.T) *Harness {
	t.Helper()
	h := NewSample(t, "")
	h.WriteFile("image.bin", strings.Repeat("\x00firmware", 1<<20))
	h.MustRun("evidence", "add", "PROD-002", "firmware_image", "image.bin")
	return h
}

// killAtEachMoment times one whole run, and then kills runs at even steps through that time.
// The start function makes one run's command, and the check of what that run has left.
func killAtEachMoment(t *testing.T, start func() (*exec.Cmd, func())) {
	t.Helper()
	cmd, check := start()
	began := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	whole := time.Since(began)
	check()

	for moment := 1; moment <= *killMoments; moment++ {
		cmd, check = start()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(whole * time.Duration(moment) / time.Duration(*killMoments+1))
		_ = cmd.Process.Kill() // it may have ended already
		_ = cmd.Wait()
		check()
	}
}

// wantNoLeftovers fails the test if the folder has a file that is not empty, unless its name begins with kept.
func wantNoLeftovers(t *testing.T, dir, kept string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			t.Fatal(err)
		}
		isKept := kept != "" && strings.HasPrefix(entry.Name(), kept)
		if info.Size() > 0 && !isKept {
			t.Errorf("%s is left behind", entry.Name())
		}
	}
}

func TestAKilledRestoreLeavesNothingAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	h := newBulkySample(t)
	backup := filepath.Join(t.TempDir(), "copy.db")
	h.MustRun("backup", backup)

	killAtEachMoment(t, func() (*exec.Cmd, func()) {
		address := storetest.Address(t)
		temp := t.TempDir()
		check := func() {
			wantNoLeftovers(t, temp, "")
			wantRestoredOrRestorable(t, h, address, backup)
		}
		return commandOn(h, address, temp, "restore", backup), check
	})
}

func wantRestoredOrRestorable(t *testing.T, h *Harness, address, backup string) {
	t.Helper()
	beside, err := filepath.Glob(backup + "?*")
	if err != nil || len(beside) > 0 {
		t.Errorf("files beside the backup: %q, %v", beside, err)
	}
	if isWhole(h, address) {
		return
	}
	if !storetest.OnPostgres() {
		wantNoLeftovers(t, filepath.Dir(address), "")
	}

	// The status is not checked. On PostgreSQL, a commit that was on its way may land only now.
	status, output := runOn(h, address, "restore", backup)
	if !isWhole(h, address) {
		t.Errorf("a second restore: status %d: %s", status, output)
	}
}

func TestAKilledRestoreAfterInitIsRefusedUntilItIsRunAgain(t *testing.T) {
	t.Parallel()
	h := newBulkySample(t)
	address := storetest.Address(t)
	h.MustRun("backup", "copy.db")

	// A backup that another process has locked holds the restore up, just after it has begun.
	locker, err := sql.Open("sqlite", filepath.Join(h.Dir, "copy.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = locker.Close() }()
	locker.SetMaxOpenConns(1)
	if _, err := locker.Exec(`BEGIN EXCLUSIVE; DELETE FROM counters`); err != nil {
		t.Fatal(err)
	}

	runOn(h, address, "init")
	restore := commandOn(h, address, t.TempDir(), "restore", "copy.db")
	if err := restore.Start(); err != nil {
		t.Fatal(err)
	}
	h.WaitFor("the restore to begin", func() bool {
		db, err := store.OpenWithoutMigrating(t.Context(), address, time.Now)
		if err == nil {
			_ = db.Close()
		}
		return errors.Is(err, store.ErrRestoring)
	})
	_ = restore.Process.Kill()
	_ = restore.Wait()
	if _, err := locker.Exec(`ROLLBACK`); err != nil {
		t.Fatal(err)
	}

	status, output := runOn(h, address, "audit", "verify")
	Want(t, "verify is refused", status, cli.ExitError)
	WantText(t, "verify is refused", output, "run prodsec restore again")
	runOn(h, address, "restore", "copy.db")
	Want(t, "whole after a second restore", isWhole(h, address), true)
}

func TestAKilledBackupLeavesNothingOrAWholeOne(t *testing.T) {
	t.Parallel()
	h := newBulkySample(t)
	killAtEachMoment(t, func() (*exec.Cmd, func()) {
		dir := t.TempDir()
		backup := filepath.Join(dir, "copy.db")
		check := func() {
			wantNoLeftovers(t, dir, "copy.db")
			if _, err := os.Stat(backup); err != nil {
				return
			}
			Want(t, "the backup is whole", isWhole(h, backup), true)
		}
		return commandOn(h, h.DBAddress(), dir, "backup", backup), check
	})
	Want(t, "the database is whole", isWhole(h, h.DBAddress()), true)
}

func TestAFailedRestoreLeavesTheDatabaseAsItWas(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, "")
	h.WriteFile("notes.txt", strings.Repeat("not a database\n", 100))
	h.MustFail("restore", "notes.txt")
	WantText(t, "verify", h.MustFail("audit", "verify"), "there is no database")

	h.MustRun("init")
	h.Run("restore", "notes.txt")
	h.MustRun("audit", "verify")
}
