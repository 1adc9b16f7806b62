package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func evidenceRef(id string) string { return `{"evidence_id": "` + id + `"}` }

func submitThreatModel(f *Fixture, who tools.Caller, product, text string) string {
	arguments := fmt.Sprintf(`{"product_id": %q, "evidence_type": "threat_model", "text": %q}`, product, text)
	return f.Do(who, "submit_evidence", arguments).(evidence.Change).EvidenceID
}

func submitScopedSBOM(t *testing.T, f *Fixture, who tools.Caller, product, scope, purl string) string {
	t.Helper()
	const format = `{"product_id": %q, "evidence_type": "sbom", "scope": %q, "file_id": "FILE_ID"}`
	call := f.TryFile(who, "submit_evidence", fmt.Sprintf(format, product, scope), "bom.json", scatest.SBOM(purl))
	change, err := tools.Value[evidence.Change](call)
	if err != nil {
		t.Fatal(err)
	}
	return change.EvidenceID
}

func TestRetractedEvidenceLeavesTheQueueAndTheNotices(t *testing.T) {
	f := Sample(t)
	missing := f.Readiness("PROD-002").Blockers
	id := submitThreatModel(f, Bob, "PROD-002", "Meant for another product")
	isQueued := func() bool {
		call, _ := f.Try(Reviewer, "get_worklist", `{"full": true}`)
		return strings.Contains(string(call.JSON()), id)
	}
	hasNotice := func() bool {
		has, err := store.ReadValue(t.Context(), f.DB, func(tx *store.Tx) (bool, error) {
			oldest, _, err := tx.UnsentNoticeTimes(rules.Security)
			return !oldest.IsZero(), err
		})
		if err != nil {
			t.Fatal(err)
		}
		return has
	}
	Same(t, "a task and a notice", []bool{isQueued(), hasNotice()}, []bool{true, true})

	f.Do(Bob, "retract_evidence", evidenceRef(id))
	Same(t, "a task and a notice afterwards", []bool{isQueued(), hasNotice()}, []bool{false, false})
	Same(t, "blockers", f.Readiness("PROD-002").Blockers, missing)
	f.Refused(tools.Conflict, Bob, "retract_evidence", evidenceRef(id))
	f.Refused(tools.Conflict, Reviewer, "review_evidence", `{"evidence_id": "`+id+`", "decision": "accept"}`)
}

func TestOnlyUndecidedEvidenceIsTakenBack(t *testing.T) {
	f := Sample(t)
	carmen := Person("carmen", tools.Member)
	const accepted, rejected = "EVD-005", "EVD-007"
	for _, id := range []string{accepted, rejected} {
		refusal := f.Refused(tools.Conflict, carmen, "retract_evidence", evidenceRef(id))
		Same(t, "it says how to erase "+id, strings.Contains(refusal.Message, "redact --evidence "+id), true)
	}

	before := f.Readiness("PROD-003").Blockers
	f.Do(carmen, "retract_evidence", evidenceRef(submitThreatModel(f, carmen, "PROD-003", "A second try")))
	Same(t, "the rejection is back", f.Readiness("PROD-003").Blockers, before)
}

func TestARetractionRemovesNoBlocker(t *testing.T) {
	f := Sample(t)
	from := scatest.Feeds(t, nil, scatest.Advisory("CVE-2027-0001", "logger", "2.17.1", scatest.Critical))
	syncer := sca.Syncer{DB: f.DB, Gate: f.Gate, Advisories: config.Advisories{From: from}}
	if _, err := syncer.Sync(f.As(Admin)); err != nil {
		t.Fatal(err)
	}
	const vulnerable, clean = "pkg:npm/logger@2.14.1", "pkg:npm/logger@2.17.1"

	harmless := submitScopedSBOM(t, f, Bob, "PROD-002", "web", clean)
	f.Do(Bob, "retract_evidence", evidenceRef(harmless))
	again := submitScopedSBOM(t, f, Bob, "PROD-002", "web", clean)
	Same(t, "the same file is a new submission", again != harmless, true)

	blocking := submitScopedSBOM(t, f, Bob, "PROD-002", "web", vulnerable)
	before := f.Readiness("PROD-002").Blockers
	f.Refused(tools.Conflict, Bob, "retract_evidence", evidenceRef(blocking))
	Same(t, "blockers", f.Readiness("PROD-002").Blockers, before)

	// A new part of the product blocks the sign-off until it is reviewed, even with no finding.
	first := submitScopedSBOM(t, f, Alice, "PROD-001", "web", clean)
	f.Do(Reviewer, "review_evidence", `{"evidence_id": "`+first+`", "decision": "accept"}`)
	newPart := submitScopedSBOM(t, f, Alice, "PROD-001", "worker", clean)
	f.Refused(tools.Conflict, Alice, "retract_evidence", evidenceRef(newPart))
}

func TestARetractedRevisionLeavesTheSearch(t *testing.T) {
	f := Sample(t)
	submitThreatModel(f, Bob, "PROD-002", "The gateway trusts the kraken")
	mistake := submitThreatModel(f, Bob, "PROD-002", "Salaries of the narwhal team")
	f.Do(Bob, "retract_evidence", evidenceRef(mistake))
	for word, want := range map[string]bool{"kraken": true, "narwhal": false} {
		call, _ := f.Try(Bob, "search_documents", `{"query": "`+word+`"}`)
		Same(t, word+" is found", strings.Contains(string(call.JSON()), "threat_model"), want)
	}
}

func TestRetractionCards(t *testing.T) {
	f := Sample(t)
	mistake := submitThreatModel(f, Bob, "PROD-002", "Meant for another product")
	submitThreatModel(f, Bob, "PROD-002", "The right one")
	f.GoldenForm(Bob, tools.FormRequest{Form: "retract", About: []string{"PROD-002"}})
	f.GoldenProposal(Bob, "retract_evidence", evidenceRef(mistake))
	f.GoldenCall(Bob, "retract_evidence", evidenceRef(mistake))
	f.GoldenCall(Bob, "get_evidence_status", `{"assessment_id": "PROD-002"}`, "retracted")
}
