package record_test

import (
	"testing"

	"prodsec/tools/record"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func TestVerificationCards(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	call, _ := f.Try(Admin, "verify_audit_log", `{}`)
	f.Golden("verify_audit_log.empty", call.Card(f.Layout()))

	// The results are given, because a real head changes with every record before it.
	for name, result := range map[string]record.Verification{
		"verify_audit_log": {OK: true, Records: 1200, Redacted: 2, SignOffs: 1, Files: 3, Erased: 1, Anchored: 1100},
		"verify_audit_log.no_head": {
			OK:      true,
			Records: 9,
			Amended: []string{"Record 8, redact by admin@example.com: record 5"},
		},
		"verify_audit_log.tampered": {Records: 9, Faults: []string{"Record 6 has been removed."}},
	} {
		result.Head = "HEAD"
		call.Value = result
		f.Golden(name, call.Card(f.Layout()))
	}
}

func TestRedactionCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	golden := func(name, arguments, text string) {
		t.Helper()
		f.Golden(name, f.TryFile(Admin, "redact", arguments, "", text).Card(f.Layout()))
	}
	golden("redact.nothing", `{"reason": "A name"}`, "Pat Private")

	const typed = `{"product_id": "PROD-002", "evidence_type": "threat_model", "text": "Ask Pat Private"}`
	f.Do(Bob, "submit_evidence", typed)
	const threatModel = `{"product_id": "PROD-001", "evidence_type": "threat_model", "file_id": "FILE_ID"}`
	f.TryFile(Alice, "submit_evidence", threatModel, "notes.md", "By Pat Private")
	golden("redact.dry_run", `{"reason": "A name", "dry_run": true}`, "Pat Private")
	golden("redact", `{"reason": "A name"}`, "Pat Private")

	const sbom = `{"product_id": "PROD-001", "evidence_type": "sbom", "file_id": "FILE_ID"}`
	f.TryFile(Alice, "submit_evidence", sbom, "bom.json", scatest.SBOM("pkg:npm/a@1.0.0"))
	golden("redact.sbom", `{"reason": "Sent by mistake", "evidence_id": "EVD-024"}`, "")
}
