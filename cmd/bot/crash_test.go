package main

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"prodsec/cmd/bot/cli"
	"prodsec/store"
	"prodsec/store/storetest"
)

var killMoments = flag.Int("crash.moments", 6, "at how many moments a backup or a restore is killed")

// command is prodsec as a process of its own on a database, with temp as its TMPDIR.
func (o *office) command(address, temp string, args ...string) *exec.Cmd {
	cmd := exec.Command("prodsec", args...)
	cmd.Dir = o.dir
	cmd.Env = []string{"GORACE=atexit_sleep_ms=0", "OLLAMA_MODEL=none", "PRODSEC_DB=" + address, "TMPDIR=" + temp}
	return cmd
}

// on runs a command on another database than the office's.
func (o *office) on(address string, args ...string) (status int, output string) {
	usual := o.env["PRODSEC_DB"]
	defer func() { o.env["PRODSEC_DB"] = usual }()
	o.env["PRODSEC_DB"] = address
	status, stdout, stderr := o.run(args...)
	return status, stdout + stderr
}

// isWhole reports whether the database verifies, and fails the test if it then lacks the sample's products.
func (o *office) isWhole(address string) bool {
	o.tb.Helper()
	if status, _ := o.on(address, "audit", "verify"); status != cli.ExitOK {
		return false
	}
	if _, products := o.on(address, "export"); !strings.Contains(products, "Route Planner") {
		o.tb.Errorf("it verifies, and has only %s", products)
	}
	return true
}

func unpack(t *testing.T, packed string) string {
	t.Helper()
	content, err := os.ReadFile(packed)
	if err != nil {
		t.Fatal(err)
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	if content, err = io.ReadAll(unpacker); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "earlier.db")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestProcessesOpenANewOrAnOldDatabaseTogether(t *testing.T) {
	t.Parallel()
	addresses := map[string]string{"new": storetest.Address(t)}
	earlier, err := filepath.Glob(filepath.Join(root, "store/testdata/schema-*.db.gz"))
	if err != nil || len(earlier) == 0 {
		t.Fatal(earlier, err)
	}
	for _, packed := range earlier {
		addresses[filepath.Base(packed)] = unpack(t, packed)
	}
	o := newOffice(t, "")
	for name, address := range addresses {
		var processes sync.WaitGroup
		for range 5 {
			processes.Go(func() {
				if output, err := o.command(address, t.TempDir(), "export").CombinedOutput(); err != nil {
					t.Errorf("%s: %v: %s", name, err, output)
				}
			})
		}
		processes.Wait()
		if status, output := o.on(address, "audit", "verify"); status != cli.ExitOK {
			t.Errorf("%s: %s", name, output)
		}
	}
}

// bulkyOffice has the sample data, and enough more that to copy it is most of a process's work.
func bulkyOffice(t *testing.T) *office {
	t.Helper()
	o := newOffice(t, "")
	o.must("init", "--demo")
	o.write("image.bin", strings.Repeat("\x00firmware", 1<<20))
	o.must("evidence", "add", "PROD-002", "firmware_image", "image.bin")
	return o
}

// killAtEachMoment times one whole run, and then kills runs at even steps through that time. start makes
// one run's command, and the check of what it has left.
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

// wantOnly fails if the folder has a file with anything in it, but for those whose names begin with kept.
func wantOnly(t *testing.T, dir, kept string) {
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
		if info.Size() > 0 && (kept == "" || !strings.HasPrefix(entry.Name(), kept)) {
			t.Errorf("%s is left behind", entry.Name())
		}
	}
}

func TestAKilledRestoreLeavesNothingAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	o, backups := bulkyOffice(t), t.TempDir()
	backup := filepath.Join(backups, "copy.db")
	o.must("backup", backup)
	killAtEachMoment(t, func() (*exec.Cmd, func()) {
		address, temp := storetest.Address(t), t.TempDir()
		return o.command(address, temp, "restore", backup), func() {
			wantOnly(t, temp, "")
			want(t, "files beside the backup", fmt.Sprint(filepath.Glob(backup+"?*")), "[] <nil>")
			if o.isWhole(address) {
				return
			}
			if !storetest.OnPostgres() {
				wantOnly(t, filepath.Dir(address), "")
			}
			// On PostgreSQL, a commit that was on its way may land only now.
			status, output := o.on(address, "restore", backup)
			if !o.isWhole(address) {
				t.Errorf("a second restore: status %d: %s", status, output)
			}
		}
	})
}

func TestAKilledRestoreAfterInitIsRefusedUntilItIsRunAgain(t *testing.T) {
	t.Parallel()
	o, address := bulkyOffice(t), storetest.Address(t)
	o.must("backup", "copy.db")
	// A backup that another process has locked holds the restore up, just after it has begun.
	locker, err := sql.Open("sqlite", filepath.Join(o.dir, "copy.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = locker.Close() }()
	locker.SetMaxOpenConns(1)
	if _, err := locker.Exec(`BEGIN EXCLUSIVE; DELETE FROM counters`); err != nil {
		t.Fatal(err)
	}
	o.on(address, "init")
	restore := o.command(address, t.TempDir(), "restore", "copy.db")
	if err := restore.Start(); err != nil {
		t.Fatal(err)
	}
	o.waitFor("the restore to begin", func() bool {
		db, err := store.OpenAsItIs(t.Context(), address, time.Now)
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

	status, output := o.on(address, "audit", "verify")
	want(t, "verify is refused", status == cli.ExitError && strings.Contains(output, "run prodsec restore again"), true)
	o.on(address, "restore", "copy.db")
	want(t, "whole after a second restore", o.isWhole(address), true)
}

func TestAFailedRestoreLeavesTheDatabaseAsItWas(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.write("notes.txt", strings.Repeat("not a database\n", 100))
	status, _, _ := o.run("restore", "notes.txt")
	want(t, "a restore of a text", status, cli.ExitError)
	status, _, stderr := o.run("audit", "verify")
	want(t, "verify finds none", status == cli.ExitError && strings.Contains(stderr, "there is no database"), true)
	o.must("init")
	o.run("restore", "notes.txt")
	o.must("audit", "verify")
}

func TestAKilledBackupLeavesNothingOrAWholeOne(t *testing.T) {
	t.Parallel()
	o := bulkyOffice(t)
	killAtEachMoment(t, func() (*exec.Cmd, func()) {
		dir := t.TempDir()
		backup := filepath.Join(dir, "copy.db")
		return o.command(o.address(), dir, "backup", backup), func() {
			wantOnly(t, dir, "copy.db")
			if _, err := os.Stat(backup); err == nil && !o.isWhole(backup) {
				t.Error("the backup is there, and is not whole")
			}
		}
	})
	want(t, "the database is whole", o.isWhole(o.address()), true)
}
