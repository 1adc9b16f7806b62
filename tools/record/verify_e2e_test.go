package record_test

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/rules/redact"
	"prodsec/store"
)

// execSQL changes the SQLite file behind the program's back.
func execSQL(h *Harness, statements string) {
	h.TB.Helper()
	db, err := sql.Open("sqlite", h.DBAddress())
	if err != nil {
		h.TB.Fatal(err)
	}
	if _, err := db.ExecContext(h.TB.Context(), statements); err != nil {
		h.TB.Fatal(err)
	}
	if err := db.Close(); err != nil {
		h.TB.Fatal(err)
	}
}

// rechainLog changes a record, and has the program chain the whole log again when it next opens the database.
const rechainLog = `UPDATE audit SET detail = 'x' WHERE seq = 2; INSERT INTO counters VALUES ('unchained', 1)`

var tamperings = []struct{ statements, fault string }{
	{`UPDATE audit SET actor = '{"email":"x@example.com"}' WHERE seq IN (5, 7)`, "Record 5 ("},
	{`UPDATE audit SET actor = 'nonsense' WHERE seq = 3`, "Record 3 ("},
	{`UPDATE audit SET at = at + 1 WHERE seq = 1`, "Record 1 ("},
	{`UPDATE audit SET detail = 'x', redacted_from = hash WHERE seq = 4`, "Record 4 ("},
	{`DELETE FROM audit WHERE seq = 6`, "Record 6 has been removed"},
	{`DELETE FROM audit WHERE seq = 1`, "Record 1 has been removed"},
	{`DELETE FROM audit WHERE seq > 8`, "cut short: it ends at record 8"},
	{`UPDATE audit SET seq = -seq WHERE seq IN (3, 4); UPDATE audit SET seq = 7 + seq WHERE seq < 0`, "Record 3 ("},
	{rechainLog, "rewritten somewhere from record 1"},
	{
		`UPDATE sign_offs SET facts = replace(facts, '"review":"accepted"', '"review":"submitted"')`,
		"does not replay: Architecture diagram: awaiting review",
	},
	{
		`UPDATE sign_offs SET signed_by = '{"name":"Someone"}' WHERE id = 'SGN-002'`,
		"SGN-002 of ASM-009, or its policy's text, is not as",
	},
	{`DELETE FROM sign_offs WHERE id = 'SGN-002'`, "sign-off SGN-002 has been removed"},
	{`UPDATE sign_offs SET revoked_at = 5`, "SGN-001 of"},
	{`UPDATE assessments SET status = 'complete' WHERE id = 'ASM-001'`, "ASM-001 is marked as complete"},
	{`UPDATE policies SET text = 'base_evidence: [test_credentials]'`, "give other requirements"},
	{`UPDATE policies SET text = text || '# more'`, "The text of policy"},
	{`UPDATE files SET content = 'x' WHERE name = 'bom.json'`, "The file of EVD-022"},
	{`UPDATE files SET content = x'' WHERE name = 'bom.json'`, "The file of EVD-022"},
	{fmt.Sprintf(`UPDATE files SET content = 'x', sha256 = '%x'`, sha256.Sum256([]byte("x"))), "The file of EVD-023"},
}

func TestVerifyNamesWhatWasTamperedWith(t *testing.T) {
	SkipOnPostgres(t)
	t.Parallel()
	h := newSignedOffSample(t, "")
	head := h.Verify().Head
	untouched := ReadFile(t, h.DBAddress())

	for _, c := range tamperings {
		h.WriteFile("prodsec.db", untouched)
		execSQL(h, c.statements)
		faults := h.Verify("--head", "Audit head "+head).Faults
		WantText(t, c.statements, strings.Join(faults, "\n"), c.fault)
	}

	h.WriteFile("prodsec.db", untouched)
	execSQL(h, rechainLog)
	Want(t, "a log that was chained afresh passes without a head", h.Verify().OK, true)
}

func TestForgedRecordCannotSealOverWhatAHeadVouchesFor(t *testing.T) {
	SkipOnPostgres(t)
	t.Parallel()
	h := newSignedOffSample(t, "")
	head := h.Verify().Head

	forgeRedaction(h, "says so", "redact")
	amended := h.Verify("--head", head).Amended
	WantText(t, "as a redaction, it is shown", fmt.Sprint(amended), "redact by", "sign-off SGN-002")

	forgeRedaction(h, "Asked pat", "get_blockers")
	faults := h.Verify("--head", head).Faults
	WantText(t, "as anything else, it is a fault", fmt.Sprint(faults), "afresh, which it may not")
}

// forgeRedaction redacts a text without the gate, and records that as a call of the tool.
func forgeRedaction(h *Harness, text, tool string) {
	h.TB.Helper()
	pattern, err := redact.New(text)
	if err != nil {
		h.TB.Fatal(err)
	}
	err = h.DB().Write(h.TB.Context(), func(tx *store.Tx) error {
		if _, err := tx.Redact(pattern); err != nil {
			return err
		}
		return tx.Audit(store.AuditRecord{Tool: tool})
	})
	if err != nil {
		h.TB.Fatal(err)
	}
}

func TestExportedLogCanBeCheckedByTheManual(t *testing.T) {
	t.Parallel()
	h := newSignedOffSample(t, "")
	runRedact(h, "Pat Private")
	head := h.Verify().Head

	var heads []string
	hash := ""
	for line := range strings.Lines(h.MustRun("audit", "export")) {
		r := Decode[store.AuditRecord](t, line)
		hash = hashByTheManual(hash, r)
		heads = append(heads, fmt.Sprintf("%d-%s", r.Seq, hash))
	}
	if !slices.Contains(heads, head) {
		t.Errorf("the manual's recipe never gives the head %s", head)
	}

	h.Advance(2 * rules.Day)
	h.MustRun("readiness", "PROD-001", "--as", "mo@example.com")
	export := func(flags ...string) string { return h.MustRun(append([]string{"audit", "export"}, flags...)...) }
	for filter, lines := range map[string]int{
		"--person IMANI@example.com":                 1,
		"--product PROD-010 --until 2027-01-04":      7,
		"--person mo@example.com --until 2027-01-05": 0,
	} {
		Want(t, filter, strings.Count(export(strings.Fields(filter)...), "\n"), lines)
	}
	WantText(t, "since", export("--since", "2027-01-06", "--product", "cloudsync pro"), "check_assessment_readiness")
}

// hashByTheManual chains a record by the manual's recipe. It uses none of the program's own code for that.
func hashByTheManual(previous string, r store.AuditRecord) string {
	body := r.RedactedFrom
	if body == "" {
		body = hashNetstrings(
			r.Salt, r.Actor.Name, r.Actor.Email, r.Actor.SlackID, r.Actor.Account,
			r.Operator, r.Tool, r.Arguments, r.Detail,
		)
	}
	return hashNetstrings(
		previous, fmt.Sprint(r.Seq), fmt.Sprint(r.At.UnixMilli()),
		r.Door, r.ProductID, string(r.Outcome), r.Policy, r.Seals, body,
	)
}

func hashNetstrings(texts ...string) string {
	var encoded []byte
	for _, text := range texts {
		encoded = fmt.Appendf(encoded, "%d:%s,", len(text), text)
	}
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}
