package store

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/store/storetest"
)

// readAndAudit does what the gate does for a read.
func (f *fixture) readAndAudit(t *testing.T, tool string) {
	t.Helper()
	must(t, f.ReadInTurn(t.Context(), func(tx *Tx) error {
		_, err := tx.Tokens()
		return err
	}))
	must(t, f.Audit(t.Context(), AuditRecord{Tool: tool}))
}

func TestReadIsAuditedInOneRoundTripAfterAnotherProcessWrote(t *testing.T) {
	f, proxy := openBehindProxy(t)
	other := openAt(t, f.address)
	for range 3 {
		other.readAndAudit(t, "other")
		proxy.WantAtMost(t, 2, "a read and its record", func() { f.readAndAudit(t, "own") })
	}
	if head := checkChain(t, f.DB); head.Seq != 6 {
		t.Errorf("the log has %d records", head.Seq)
	}
}

func TestRememberedHeadNeverBreaksTheChainOrItsOrder(t *testing.T) {
	f := open(t)
	other := openAt(t, f.address)
	ctx := t.Context()
	audit := func(db *fixture, tool string) { must(t, db.Audit(ctx, AuditRecord{Tool: tool})) }

	audit(f, "1")
	audit(other, "2")
	audit(f, "3") // its head is out of date
	must(t, other.Write(ctx, func(*Tx) error {
		audit(f, "4") // its head is right, but the lock is taken
		return nil
	}))
	audit(f, "5") // its head is right, but a record is pending
	f.lastHead.set(Head{Seq: 5, Hash: "of a database that has since been restored"})
	audit(f, "6")

	checkChain(t, f.DB)
	order := ""
	for _, tool := range readColumn[string](t, f.DB, `SELECT tool FROM audit ORDER BY seq`) {
		order += tool
	}
	if order != "123456" {
		t.Errorf("the log has %s", order)
	}
}

// The server may still be at work on a record when its connection breaks, and the record is sent a second time.
func TestRecordThatIsSentAgainIsStoredOnce(t *testing.T) {
	for _, isolation := range []string{"read committed", "repeatable read"} {
		t.Run(isolation, func(t *testing.T) {
			proxy := storetest.NewProxy(t, storetest.Address(t))
			f := openAt(t, proxy.Address+"&default_transaction_isolation="+url.PathEscape(isolation))
			must(t, f.Audit(t.Context(), AuditRecord{Tool: "first"}))
			f.exec(t, `CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$
				BEGIN
					PERFORM pg_sleep(0.3);
					RETURN NEW;
				EXCEPTION WHEN query_canceled THEN -- a commit cannot be cancelled either
					PERFORM pg_sleep(0.3);
					RETURN NEW;
				END $$`)
			f.exec(t, `CREATE TRIGGER stall BEFORE INSERT ON audit FOR EACH ROW EXECUTE FUNCTION stall()`)

			stored := make(chan error, 1)
			go func() { stored <- f.Audit(t.Context(), AuditRecord{Tool: "second"}) }()
			const isStalled = `SELECT EXISTS (
				SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid)
				WHERE relation = to_regclass('audit') AND wait_event = 'PgSleep')`
			for len(stored) == 0 && !readColumn[bool](t, f.DB, isStalled)[0] {
				time.Sleep(time.Millisecond)
			}
			proxy.Disconnect()
			must(t, <-stored)

			must(t, f.FoldPending(t.Context()))
			checkChain(t, f.DB)
			got := readColumn[string](t, f.DB, `SELECT tool FROM audit ORDER BY seq`)
			if !slices.Equal(got, []string{"first", "second"}) {
				t.Errorf("the log has %q", got)
			}
		})
	}
}

func TestBatchThatTakesSeveralRoundTripsIsStoredOnce(t *testing.T) {
	needPostgres(t)
	f := open(t)
	must(t, f.Audit(t.Context(), AuditRecord{Tool: "first"}))
	large := AuditRecord{Tool: "large", Detail: strings.Repeat("x", maxQueuedBytes)}
	must(t, f.record(t.Context(), batch{Audit: []AuditRecord{large, {Tool: "last"}}}))

	must(t, f.FoldPending(t.Context()))
	if head := checkChain(t, f.DB); head.Seq != 3 {
		t.Errorf("the log has %d records", head.Seq)
	}
}
