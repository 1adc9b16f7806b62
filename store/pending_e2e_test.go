package store_test

import (
	"net/http"
	"strings"
	"testing"

	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
	"prodsec/store"
)

// duringWrite runs fn while another process holds the write lock. What fn records is still pending afterwards.
func duringWrite(h *Harness, fn func()) {
	h.TB.Helper()
	err := h.DB().Write(h.TB.Context(), func(*store.Tx) error {
		fn()
		return nil
	})
	if err != nil {
		h.TB.Fatal(err)
	}
}

func TestEveryDoorAnswersAReadDuringAWrite(t *testing.T) {
	t.Parallel()
	const tool = "check_assessment_readiness"
	h := NewSample(t, HTTPSettings)
	token := h.NewToken("ci")
	api := h.ServeAPI()
	before := len(h.AuditRecords(tool))

	duringWrite(h, func() {
		slash := func(command, text string) string { return string(h.Command(Member, General, command, text).Ack()) }
		WantText(t, "a command", slash("/readiness", "PROD-002"), "NOT READY", "PROD-002")
		WantText(t, "a refusal", slash("/readiness", "PROD-999"), "PROD-999")
		WantText(t, "a question", slash("/prodsec", "is PROD-003 ready?"), "PROD-003")
		WantText(t, "a follow-up", slash("/prodsec", "is it ready?"), "PROD-003")
		api.Request(token, "GET /v1/products/PROD-002/readiness", "").Want(http.StatusOK, "", "PROD-002")
		WantText(t, "the command line", h.Readiness("PROD-002"), "PROD-002")
	})

	Want(t, "records", len(h.AuditRecords(tool))-before, 6)
	Want(t, "the log verifies", h.Verify().OK, true)
}

func TestTheLogsReadersSeePendingRecords(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	leavePending := func() { duringWrite(h, func() { h.Run("readiness", "kraken") }) }
	start := h.Verify().Records + 1

	leavePending()
	verified := h.Verify()
	added := verified.Records - start
	if added == 0 || !verified.OK {
		t.Fatalf("verify: %+v", verified)
	}

	leavePending()
	Want(t, "exported", CountFunc(strings.Split(h.MustRun("audit", "export"), "\n"), hasKraken), 2*added)

	leavePending()
	bundled := h.Bundle("ASM-001")["record.json"]
	records := h.AuditRecords("check_assessment_readiness")
	WantText(t, "the bundle's head", bundled, records[len(records)-1].Hash)

	leavePending()
	status, _, stderr := h.RunWithInput("kraken", "audit", "redact", "--reason", "A secret")
	Want(t, "redact: "+stderr, status, cli.ExitOK)
	WantNoText(t, "after a redaction", h.MustRun("audit", "export")+h.DBBytes(), "kraken")
	Want(t, "redacted", h.Verify().Redacted, 4*added)
}

func hasKraken(line string) bool { return strings.Contains(line, "kraken") }

func TestTheLogsReadersDoNotWaitForAWrite(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	duringWrite(h, func() {
		h.Run("readiness", "kraken")
		verified := h.Verify()
		Want(t, "the log verifies, and is behind", verified.OK && verified.Behind, true)
		WantText(t, "the bundle", h.Bundle("ASM-001")["record.json"], verified.Head)

		status, _, stderr := h.Run("audit", "export")
		Want(t, "the export's status", status, cli.ExitOK)
		WantText(t, "the export", stderr, "A long write is under way")
		h.MustRun("backup", "backup.db")
	})
	Want(t, "behind afterwards", h.Verify().Behind, false)
	WantText(t, "the log afterwards", h.MustRun("audit", "export"), "kraken")
}
