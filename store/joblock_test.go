package store

import (
	"testing"
	"time"

	"prodsec/rules/redact"
)

func TestJobsDoNotWaitForAWriteOnPostgres(t *testing.T) {
	needPostgres(t)
	const queue = Queue[string]("test")
	f := open(t)
	whileWriting(t, f, func() {
		for i, want := range []bool{true, false} {
			added, err := queue.PutOnce(t.Context(), f.DB, "button", time.Minute, string(rune('a'+i)), "click")
			must(t, err)
			if added != want {
				t.Errorf("click %d was added: %v", i, added)
			}
		}
		_, err := queue.Put(t.Context(), f.DB, "c", "mention")
		must(t, err)

		for range 2 {
			l, err := f.claim(t.Context(), string(queue))
			must(t, err)
			must(t, f.reschedule(t.Context(), l, leaseLength))
			must(t, f.finish(t.Context(), l, nil))
		}
	})
	isIdle, err := ReadValue(t.Context(), f.DB, queue.IsIdle)
	must(t, err)
	if !isIdle {
		t.Error("a job is left")
	}
}

func TestJobsWaitForARedactionAndAMigration(t *testing.T) {
	needPostgres(t)
	f := open(t)
	text, err := redact.New("a secret")
	must(t, err)
	writes := map[string]func(*Tx) error{
		"migration": (*Tx).migrate,
		"redaction": func(tx *Tx) error {
			_, err := tx.Redact(text)
			return err
		},
	}
	for name, write := range writes {
		must(t, f.Write(t.Context(), func(tx *Tx) error {
			must(t, write(tx))
			isFree := readColumn[bool](t, f.DB, `SELECT pg_try_advisory_xact_lock(`+jobLock+`)`)
			if isFree[0] {
				t.Errorf("a job can change during a %s", name)
			}
			return nil
		}))
	}
}
