package store

import (
	"testing"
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
