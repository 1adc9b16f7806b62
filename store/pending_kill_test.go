package store

import (
	"bufio"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

var recorderKills = flag.Int("crash.recorders", 12, "how many processes are killed while they add records")

// recorderAddress is the variable that makes the test binary a process that adds records to that database.
const recorderAddress = "PRODSEC_TEST_RECORDER"

func TestKillsLoseNoRecordAndDoubleNone(t *testing.T) {
	if address := os.Getenv(recorderAddress); address != "" {
		recordUntilKilled(t, address)
	}
	t.Parallel()
	f := open(t)

	const replicas = 3
	confirmed := make([][]string, replicas)
	var running sync.WaitGroup
	for replica := range replicas {
		running.Go(func() {
			for range *recorderKills / replicas {
				ids, err := runAndKillRecorder(f.address, 1+mathrand.IntN(150))
				if err != nil {
					t.Error(err)
					return
				}
				confirmed[replica] = append(confirmed[replica], ids...)
			}
		})
	}
	running.Wait()

	must(t, f.FoldPending(t.Context()))
	head := checkChain(t, f.DB)
	stored := map[string]bool{}
	for _, id := range readColumn[string](t, f.DB, `SELECT detail FROM audit`) {
		if stored[id] || strings.HasPrefix(id, "undone") {
			t.Errorf("%s is doubled, or was rolled back", id)
		}
		stored[id] = true
	}
	for _, ids := range confirmed {
		for _, id := range ids {
			if !stored[id] {
				t.Errorf("%s is lost", id)
			}
		}
	}
	if read(t, f.DB, (*Tx).mark) == 0 {
		t.Error("no record was ever pending")
	}
	t.Logf("%d kills, %d records", *recorderKills, head.Seq)
}

// runAndKillRecorder kills a process once it has confirmed so many records. It returns all that it has confirmed.
func runAndKillRecorder(address string, after int) ([]string, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, "-test.run=^TestKillsLoseNoRecordAndDoubleNone$")
	cmd.Env = append(os.Environ(), recorderAddress+"="+address)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}

	var ids []string
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		ids = append(ids, lines.Text())
		if len(ids) == after {
			_ = cmd.Process.Kill() // if it has ended already, it has said why
		}
	}
	_ = cmd.Wait()
	if len(ids) < after || stderr.Len() > 0 {
		return nil, fmt.Errorf("the recorder has failed: %q %s", ids, stderr.String())
	}
	return ids, nil
}

// recordUntilKilled reads and writes at once, and prints each record's id when it has been told that it is on disk.
func recordUntilKilled(t *testing.T, address string) {
	t.Helper()
	ctx := t.Context()
	db, err := Open(ctx, address, time.Now)
	must(t, err)

	record := func(id string) error { return db.Audit(ctx, AuditRecord{Detail: id}) }
	confirm := func(add func(id string) error) {
		id := rand.Text()
		if err := add(id); err != nil {
			panic(err)
		}
		fmt.Println(id)
	}
	write := func(id string, ending error) error {
		return db.Write(ctx, func(tx *Tx) error {
			if err := tx.Audit(AuditRecord{Detail: id}); err != nil {
				return err
			}
			return ending
		})
	}

	for range 2 {
		go func() {
			for {
				confirm(record)
			}
		}()
	}
	for {
		confirm(func(id string) error { return write(id, nil) })
		if err := write("undone "+rand.Text(), errUndo); !errors.Is(err, errUndo) {
			panic(err)
		}
		confirm(record)
	}
}
