package main

import (
	"archive/zip"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	"prodsec/rules"
	"prodsec/rules/redact"
	"prodsec/store"
	"prodsec/tools/record"
	"prodsec/tools/sca/scatest"
)

const hostile = `<script>alert(1)</script>`

// signedOffice has PROD-010 signed off as SGN-002, with a file, a triaged finding and a waiver behind it.
func signedOffice(t *testing.T, settings string) *office {
	t.Helper()
	o := scaOffice(t, settings)
	o.write("design <1>.txt", "The design, by Pat Private")
	o.must("sbom", "add", "PROD-010", "bom.json")
	o.must("evidence", "add", "PROD-010", "threat_model", "design <1>.txt", "--as", "imani@example.com")
	for _, call := range [][2]string{
		{"review_evidence", `{"evidence_id": "EVD-022", "decision": "accept", "reason": "` + hostile + `"}`},
		{"review_evidence", `{"evidence_id": "EVD-023", "decision": "accept", "reason": "Asked pat private & co"}`},
		{"triage_vulnerability", `{"product_id": "PROD-010", "id": "CVE-2027-0001", "decision": "accepted", "until": "2027-02-01", "reason": "Pat Private says so"}`},
		{"sign_off_assessment", `{"assessment_id": "PROD-010"}`},
	} {
		o.must("call", call[0], call[1])
	}
	return o
}

// bundle returns the files of an assessment's bundle, by path.
func (o *office) bundle(assessment string) map[string]string {
	o.tb.Helper()
	content, files := o.must("audit", "export", "--assessment", assessment), map[string]string{}
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	for i := 0; err == nil && i < len(archive.File); i++ {
		var text []byte
		text, err = fs.ReadFile(archive, archive.File[i].Name)
		files[archive.File[i].Name] = string(text)
	}
	if err != nil {
		o.tb.Fatal(err)
	}
	return files
}

func (o *office) sql(statements string) {
	o.tb.Helper()
	db, err := sql.Open("sqlite", filepath.Join(o.dir, "prodsec.db"))
	if err == nil {
		_, err = db.ExecContext(o.tb.Context(), statements)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		o.tb.Fatal(err)
	}
}

func (o *office) verify(args ...string) record.Verification {
	o.tb.Helper()
	var v record.Verification
	status, stdout, stderr := o.run(append([]string{"audit", "verify", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &v); err != nil || v.OK != (status == cli.ExitOK) {
		o.tb.Fatal(status, stderr, err)
	}
	return v
}

func TestSignedOffPartOfTheExportNeverChanges(t *testing.T) {
	t.Parallel()
	o := signedOffice(t, "")
	section := regexp.MustCompile(`(?s)<section id="SGN-002">.*?</section>`)
	signedPart := func(files map[string]string) string {
		return files["sign-offs/SGN-002.json"] + section.FindString(files["report.html"]) + files["files/EVD-023-design_1_.txt"]
	}
	before := o.bundle("PROD-010")
	report := before["report.html"]
	if !hasAll(signedPart(before), `"sign_off": {`, "Signed off", "The design", "RULE-API-001", "CVE-2027-0001", "no advisories for its ecosystem", "&lt;script&gt;",
		fmt.Sprintf("%x", sha256.Sum256([]byte("The design, by Pat Private")))) || strings.Contains(report, "<script") || strings.Contains(report, "by &lt;&gt;") {
		t.Fatal(report)
	}
	id := regexp.MustCompile(`ASM-\d+`).FindString(report)

	o.Advance(400 * rules.Day)
	o.write("policy.yaml", "include: [extended, eu-cra]\nevidence_types: [{name: threat_model, title: Another title}]")
	o.write("prodsec.yaml", "timezone: Asia/Tokyo")
	o.must("call", "save_product", `{"product_id": "PROD-010", "name": "Renamed", "owners": ["bob@example.com"], "answers": {"has_ai_ml": true}}`)
	o.must("call", "save_product", `{"product_id": "PROD-010", "version": "99"}`)
	o.must("advisories", "sync", "--from", scatest.Feeds(t, []string{"CVE-2027-0002"}, parserFlaw))
	after := o.bundle(id)
	want(t, "the signed-off part", signedPart(after), signedPart(before))
	want(t, "what came since", hasAll(after["report.html"], "Since the sign-off", "moved to version 99"), true)

	o.must("call", "revoke_sign_off", `{"assessment_id": "`+id+`", "reason": "Too old"}`)
	after = o.bundle(id)
	want(t, "once it is revoked", signedPart(after), signedPart(before))
	want(t, "the revocation", hasAll(after["report.html"], "Not signed off", "was revoked", "not from EUR-Lex"), true)
	want(t, "faults", fmt.Sprint(o.verify().Faults), "[]")
}

func TestVerifyNamesWhatWasTamperedWith(t *testing.T) {
	onlyOnSQLite(t)
	t.Parallel()
	o := signedOffice(t, "")
	head := o.verify().Head
	path := filepath.Join(o.dir, "prodsec.db")
	whole, _ := os.ReadFile(path)
	for statements, fault := range map[string]string{
		`UPDATE audit SET actor = '{"email":"x@example.com"}' WHERE seq IN (5, 7)`:                      "Record 5 (",
		`UPDATE audit SET actor = 'nonsense' WHERE seq = 3`:                                             "Record 3 (",
		`UPDATE audit SET at = at + 1 WHERE seq = 1`:                                                    "Record 1 (",
		`UPDATE audit SET detail = 'x', redacted_from = hash WHERE seq = 4`:                             "Record 4 (",
		`DELETE FROM audit WHERE seq = 6`:                                                               "Record 6 has been removed",
		`DELETE FROM audit WHERE seq = 1`:                                                               "Record 1 has been removed",
		`DELETE FROM audit WHERE seq > 8`:                                                               "cut short: it ends at record 8",
		`UPDATE audit SET seq = -seq WHERE seq IN (3, 4); UPDATE audit SET seq = 7 + seq WHERE seq < 0`: "Record 3 (",
		`UPDATE sign_offs SET facts = replace(facts, '"review":"accepted"', '"review":"submitted"')`:    "does not replay: Architecture diagram: awaiting review",
		`UPDATE sign_offs SET signed_by = '{"name":"Someone"}' WHERE id = 'SGN-002'`:                    "SGN-002 of ASM-009, or its policy's text, is not as",
		`UPDATE policies SET text = 'base_evidence: [test_credentials]'`:                                "give other requirements",
		`DELETE FROM sign_offs WHERE id = 'SGN-002'`:                                                    "sign-off SGN-002 has been removed",
		`UPDATE assessments SET status = 'complete' WHERE id = 'ASM-001'`:                               "ASM-001 is marked as complete",
		`UPDATE files SET content = 'x' WHERE name = 'bom.json'`:                                        "The file of EVD-022",
		`UPDATE policies SET text = text || '# more'`:                                                   "The text of policy",
		`UPDATE sign_offs SET revoked_at = 5`:                                                           "SGN-001 of",
		`UPDATE files SET content = x'' WHERE name = 'bom.json'`:                                        "The file of EVD-022",
		fmt.Sprintf(`UPDATE files SET content = 'x', sha256 = '%x'`, sha256.Sum256([]byte("x"))):        "The file of EVD-023",
		`UPDATE audit SET detail = 'x' WHERE seq = 2; INSERT INTO counters VALUES ('unchained', 1)`:     "rewritten somewhere from record 1",
	} {
		o.write("prodsec.db", string(whole))
		o.sql(statements)
		if v := o.verify("--head", "Audit head "+head); !strings.Contains(strings.Join(v.Faults, "\n"), fault) {
			t.Errorf("%s\ngot %q, want %q", statements, v.Faults, fault)
		}
	}
	o.write("prodsec.db", string(whole))
	o.sql(`UPDATE audit SET detail = 'x' WHERE seq = 2; INSERT INTO counters VALUES ('unchained', 1)`)
	want(t, "a log that was chained afresh passes without a head", o.verify().OK, true)
}

func TestForgedRecordCannotSealOverWhatAHeadVouchesFor(t *testing.T) {
	onlyOnSQLite(t)
	t.Parallel()
	o := signedOffice(t, "")
	head := o.verify().Head
	forge := func(tool string) record.Verification {
		db, err := store.Open(t.Context(), filepath.Join(o.dir, "prodsec.db"), o.Now)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := redact.New(map[bool]string{true: "says so", false: "Asked pat"}[tool == "redact"])
		err = db.Write(t.Context(), func(tx *store.Tx) error {
			_, err := tx.Redact(text)
			return errors.Join(err, tx.Audit(store.AuditRecord{Tool: tool}))
		})
		if err := errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
		return o.verify("--head", head)
	}
	want(t, "as a redaction, it is shown", hasAll(fmt.Sprint(forge("redact").Amended), "redact by", "sign-off SGN-002"), true)
	want(t, "as anything else, it is a fault", hasAll(fmt.Sprint(forge("get_blockers").Faults), "afresh, which it may not"), true)
}

func TestRedactionTakesWhatIsMeantAndNoMore(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.must("init", "--demo")
	submit := func(kind, content string) {
		encoded, _ := json.Marshal(content)
		o.must("call", "submit_evidence", fmt.Sprintf(`{"product_id": "PROD-001", "evidence_type": "threat_model", %q: %s}`, kind, encoded))
	}
	submit("url", "https://example.com/page/12")
	submit("url", "https://example.com/page/123")
	submit("text", `{"jane@corp.example": 48291736, "said": "Zq8hunter"}`)
	submit("url", "https://example.com/?who=jane%40corp.example")
	o.redact("", "--evidence", "EVD-022")
	o.redact("jane@corp.example")
	o.redact("48291736")
	want(t, "the erased link", o.must("evidence", "get", "EVD-022"), "[redacted]")
	want(t, "a longer link", o.must("evidence", "get", "EVD-023"), "https://example.com/page/123")
	want(t, "keys and numbers", o.stored("corp.example") || o.stored("48291736"), false)
	o.redact("", "--evidence", "EVD-024")
	want(t, "a text that is JSON", o.stored("Zq8hunter") || !o.verify().OK, false)

	o.must("call", "request_waiver", `{"product_id": "PROD-001", "requirement": "DAST", "reason": "x", "expires": "2027-02-01"}`, "--as", "alice@example.com")
	o.must("call", "reassign_owner", `{"from": "alice@example.com", "to": "bob@example.com"}`)
	status, out := o.redact("alice@example.com")
	want(t, "someone who must not approve", status == cli.ExitError && hasAll(out, "open assessment"), true)
}

// TestExportedLogCanBeCheckedByTheManual follows the manual's recipe, and uses none of the program's own code for it.
func TestExportedLogCanBeCheckedByTheManual(t *testing.T) {
	t.Parallel()
	o := signedOffice(t, "")
	o.redact("Pat Private")
	hash := func(texts ...string) (text string) {
		for _, part := range texts {
			text += fmt.Sprintf("%d:%s,", len(part), part)
		}
		return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	}
	head, previous, seq := o.verify().Head, "", 0
	for line := range strings.Lines(o.must("audit", "export")) {
		var r store.AuditRecord
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		body := r.RedactedFrom
		if body == "" {
			body = hash(r.Salt, r.Actor.Name, r.Actor.Email, r.Actor.SlackID, r.Actor.Account, r.Operator, r.Tool, r.Arguments, r.Detail)
		}
		previous, seq = hash(previous, fmt.Sprint(r.Seq), fmt.Sprint(r.At.UnixMilli()), r.Door, r.ProductID, string(r.Outcome), r.Policy, r.Seals, body), r.Seq
		if head == fmt.Sprint(seq, "-", previous) {
			head = "found"
		}
	}
	want(t, "the head", head, "found")

	o.Advance(2 * rules.Day)
	o.must("readiness", "PROD-001", "--as", "mo@example.com")
	for lines, filter := range map[int]string{
		1: "--person IMANI@example.com", 5 + 1: "--product PROD-010 --until 2027-01-04", 0: "--person mo@example.com --until 2027-01-05",
	} {
		want(t, filter, strings.Count(o.must(append([]string{"audit", "export"}, strings.Fields(filter)...)...), "\n"), lines)
	}
	want(t, "since", hasAll(o.must("audit", "export", "--since", "2027-01-06", "--product", "cloudsync pro"), "check_assessment_readiness"), true)
}

func (o *office) redact(text string, args ...string) (status int, output string) {
	var out syncBuffer
	w := o.world(&out, &out)
	w.Stdin = strings.NewReader(text + "\n")
	return cli.Run(o.tb.Context(), w, append([]string{"audit", "redact", "--reason", "Asked for"}, args...)), out.String()
}

// stored reports whether the bytes of the database or of its journal have the text, in any letter case.
func (o *office) stored(text string) bool {
	paths, _ := filepath.Glob(filepath.Join(o.dir, "prodsec.db*"))
	for _, path := range paths {
		if content, _ := os.ReadFile(path); strings.Contains(strings.ToLower(string(content)), strings.ToLower(text)) {
			return true
		}
	}
	return false
}

func TestRedactionLeavesNoCopyAndAWholeChain(t *testing.T) {
	onlyOnSQLite(t)
	t.Parallel()
	o := signedOffice(t, "digests: [{channel: CSECURITY}]")
	o.must("call", "update_service_status", `{"product_id": "PROD-001", "service": "DAST", "status": "blocked", "reason": "Pat Private is away"}`)
	stop := o.serve()
	o.DirectMessage(alice, "Threat model for PROD-001: ask Pat Private")
	o.Click(alice, o.hears("Please confirm"), "Confirm")
	o.hears("You submitted")
	o.DirectMessage(alice, "is PROD-001 ready? Pat Private wants to know")
	o.hears("Sources")
	o.must("digest", "--post")
	head := regexp.MustCompile(`\d+-[0-9a-f]{64}`).FindString(o.hears("Audit head").Content())
	stop()

	status, out := o.redact("pat private", "--dry-run")
	want(t, "after a dry run", status == cli.ExitOK && hasAll(out, "Dry run") && o.stored("pat private") && o.verify().OK, true)
	if status, out = o.redact("pat private"); status != cli.ExitOK || !hasAll(out, "sign offs: 1 row", "the whole file of EVD-023") {
		t.Fatal(out)
	}
	want(t, "a copy is left", o.stored("pat private") || o.stored(`"pat"`), false)
	status, _ = o.redact("is away")
	v := o.verify("--head", head)
	want(t, "after a second redaction of one record", status == cli.ExitOK && v.OK && v.Redacted > 3 && v.Erased == 1 && v.Anchored > 0, true)
	want(t, "the report", hasAll(o.bundle("PROD-010")["report.html"], "[redacted] says so", "erased the files of EVD-023", "Signed off"), true)
	want(t, "the verdict", hasAll(o.must("readiness", "PROD-010"), "SIGNED OFF"), true)
	want(t, "its own record", hasAll(o.must("audit", "export"), `"tool":"redact"`, "Asked for"), true)
	status, _, stderr := o.run("evidence", "add", "PROD-001", "threat_model", "design <1>.txt")
	want(t, "sending the file again", status == cli.ExitError && hasAll(stderr, "erased"), true)

	for text, refusal := range map[string]string{"imani@example.com": "present owner", "Route Planner": "product's name", "threat_model": "in a policy", "abc": "4 to", "asked": "The reason"} {
		if status, out := o.redact(text); status != cli.ExitError || !strings.Contains(out, refusal) {
			t.Errorf("%s: %s", text, out)
		}
	}
	o.must("call", "reassign_owner", `{"from": "imani@example.com", "to": "bob@example.com"}`)
	o.redact("imani@example.com")
	o.redact("", "--evidence", "EVD-022")
	want(t, "a leaver and a file", !o.stored("imani@") && !o.stored("bomFormat") && o.verify("--head", head).OK, true)

	o.sql(`UPDATE audit SET detail = 'forged alibi' WHERE seq = (SELECT min(seq) FROM audit WHERE redacted_from <> '')`)
	status, out = o.redact("alibi")
	want(t, "tampering cannot be sealed over", status == cli.ExitError && hasAll(out, "tampered") && !o.verify().OK, true)
}

func TestBundleInSlack(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.Mention(alice, general, "export the audit bundle for PROD-001")
	want(t, "the refusal's audience", o.hears("Only reviewers may").OnlyFor, alice)
	file := func() slacktest.Message { return o.Next(func(m slacktest.Message) bool { return len(m.Files) > 0 }) }
	o.Command(reviewer, general, "/prodsec", "bundle CloudSync Pro")
	want(t, "where it went", file().Channel, o.DM(reviewer))
	o.hears("I have sent you ASM-001.zip")
	o.Command(reviewer, general, "/prodsec", "review PROD-007")
	o.Click(reviewer, o.hears("SIGNED OFF"), "Export for an auditor")
	want(t, "where it went", file().Channel, o.DM(reviewer))
}

// BenchmarkVerify runs the built binary over a million records, as a whole process.
func BenchmarkVerify(b *testing.B) {
	o := newOffice(b, "")
	o.must("init", "--demo")
	db, err := store.Open(b.Context(), filepath.Join(o.dir, "prodsec.db"), time.Now)
	if err != nil {
		b.Fatal(err)
	}
	err = db.Write(b.Context(), func(tx *store.Tx) (err error) {
		for i := 0; i < 1_000_000 && err == nil; i++ {
			err = tx.Audit(store.AuditRecord{
				Actor: rules.Person{Name: "Some One", Email: fmt.Sprint("owner", i%500, "@example.com"), SlackID: "U012AB3CD"}, Door: "slack", Policy: "0123456789ab",
				Tool: "check_assessment_readiness", Arguments: fmt.Sprintf(`{"product_id":"Product %d"}`, i), ProductID: "PROD-001", Outcome: store.OutcomeOK,
			})
		}
		return err
	})
	if err := errors.Join(err, db.Close()); err != nil || o.verify().Records < 1_000_000 {
		b.Fatal(err)
	}
	binary, spent := o.build(), cost{}
	for b.Loop() {
		spent.add(b, o.dir, nil, binary, "audit", "verify")
	}
	b.ReportMetric(spent.megabytes, "MB-peak")
}

// BenchmarkPolicyDiff is the whole command over 10,000 products, every one of which changes.
func BenchmarkPolicyDiff(b *testing.B) {
	o := portfolio(b, 10_000, "")
	o.write("next.yaml", "include: [extended, eu-cra, fda-524b]")
	for b.Loop() {
		if out := o.must("policy", "diff", "next.yaml"); !strings.Contains(out, "10,000 products would change") {
			b.Fatal(out)
		}
	}
}
