package release_test

import (
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/release"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// atRisk is what the owner hears when 6.0 falls for this reason.
func atRisk(reason string) []string {
	return []string{"that the sign-off of Route Planner 6.0 is at risk: " + reason}
}

// routerAlert is what the owner hears when the router's advisory makes a version fall.
func routerAlert(version string) string {
	return "a new blocking vulnerability in Route Planner " + version +
		": CVE-2027-0009 in router 1.0.0, which puts its sign-off at risk"
}

func TestASignOffEndsTheLastAndItsRevocationBringsThatBack(t *testing.T) {
	t.Parallel()
	f := signed(t)
	first := f.patch("6.0.1").AssessmentID
	second := f.patch("6.0.2").AssessmentID
	Same(t, "live", f.live(), []string{"6.0.2 signed_off"})

	f.Do(Reviewer, "revoke_sign_off", `{"assessment_id": "`+first+`", "reason": "x"}`)
	Same(t, "once an ended one is revoked", f.live(), []string{"6.0.2 signed_off"})
	f.Do(Reviewer, "revoke_sign_off", `{"assessment_id": "`+second+`", "reason": "x"}`)
	Same(t, "once both are revoked", f.live(), []string{"6.0 signed_off"})
}

func TestGoingBackToAnEndedVersionMakesItLive(t *testing.T) {
	t.Parallel()
	f := signed(t)
	f.patch("6.0.1")
	f.save(`"version": "6.0"`)
	Same(t, "live", f.live(), []string{"6.0.1 signed_off", "6.0 signed_off"})
}

func TestEveryLiveVersionIsWatchedAndNoEndedOne(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	f.save(`"keeps_versions": true`)
	for _, name := range []string{"6.1", "6.2", "6.3"} {
		f.start(name)
		f.review(f.sendSBOM(planner, router), "accept")
		f.patch(name)
	}
	f.Do(Reviewer, "end_version", version("6.1"))
	f.Do(Reviewer, "end_version", version("6.3"))
	f.sync(routerFlaw)

	Same(t, "live", f.live(), []string{"6.2 at_risk", "6.0 at_risk"})
	Same(t, "blocked", f.blocked(), []string{"6.0", "6.2"})
	Same(t, "heard", f.risksHeard(), []string{
		routerAlert("6.0"),
		routerAlert("6.2"),
	})

	shipping := f.Do(Reviewer, "find_component", `{"name": "router"}`).(sca.ComponentSearch).Matches
	exposed := f.Do(Reviewer, "get_vulnerability", `{"id": "CVE-2027-0009"}`).(sca.Vulnerability).Matches
	if len(shipping) != 2 || len(exposed) != 2 {
		t.Fatalf("got %+v and %+v", shipping, exposed)
	}
	for i, want := range []string{"6.2", "6.0"} {
		Same(t, "shipping", shipping[i].Version, want)
		Same(t, "exposed", exposed[i].Version, want)
	}
}

func TestEndVersionRefusals(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	f.start("7")
	f.Refused(tools.NotFound, Reviewer, "end_version", version("5"))
	f.Refused(tools.Conflict, Reviewer, "end_version", version("7"))

	f.sync(routerFlaw)
	f.Refused(tools.Forbidden, Reviewer.Within(tools.Read|tools.Write), "end_version", version("6.0"))
	f.Do(Reviewer, "end_version", version("v6"))
	f.Refused(tools.Conflict, Reviewer, "end_version", version("6.0"))

	const sbom = `{"product_id": "ASM-009", "evidence_type": "sbom", "file_id": "FILE_ID"}`
	refusal := f.TryFile(imani, "submit_evidence", sbom, "bom.json", scatest.SBOM(router)).Refusal
	if refusal == nil || refusal.Code != tools.Conflict {
		t.Errorf("an SBOM for an ended version: %v", refusal)
	}
}

func TestAnOwnerCannotHaveSeveralLiveVersionsEnded(t *testing.T) {
	t.Parallel()
	f := signed(t)
	const stop = `{"product_id": "PROD-010", "keeps_versions": false}`
	f.Do(imani, "save_product", `{"product_id": "PROD-010", "keeps_versions": true}`)
	f.patch("6.0.1")
	f.Refused(tools.Forbidden, imani, "save_product", stop)
	f.Do(Reviewer, "save_product", stop)
	f.patch("6.0.2")
	Same(t, "live", f.live(), []string{"6.0.2 signed_off"})
}

func TestANewSBOMPutsALiveVersionAtRiskAndLeavesItsSignOff(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, newLogger)
	frozen := func() string {
		signOff, err := store.ReadValue(t.Context(), f.DB, func(tx *store.Tx) (store.FrozenSignOff, error) {
			return tx.FrozenSignOff("SGN-002")
		})
		if err != nil || signOff.AssessmentID != "ASM-009" {
			t.Fatal(signOff.AssessmentID, err)
		}
		return signOff.Hash
	}
	before := frozen()

	flawed := f.sendSBOM(planner, oldLogger)
	Same(t, "live", f.live(), []string{"6.0 at_risk"})
	Same(t, "heard", f.risksHeard(), atRisk("1 blocking vulnerability"))
	Same(t, "tasks", f.tasks(), []store.TaskKind{store.TaskEvidence})
	f.review(flawed, "accept")

	fixed := f.sendSBOM(planner, newLogger)
	Same(t, "on the owner's word", f.live(), []string{"6.0 at_risk"})
	Same(t, "heard while it stays at risk", f.risksHeard(), nil)
	f.review(fixed, "accept")
	Same(t, "once that is accepted", f.live(), []string{"6.0 signed_off"})
	Same(t, "heard of the recovery", f.risksHeard(), nil)

	f.start("7")
	f.sendSBOM("ASM-009", oldLogger, router)
	Same(t, "heard of the second fall", f.risksHeard(), atRisk("1 blocking vulnerability"))
	Same(t, "the sign-off", frozen(), before)
}

func TestRejectingAnSBOMThatCameAfterTheSignOff(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, newLogger)
	mistaken := f.sendSBOM(planner, oldLogger)
	Same(t, "while it awaits review", f.live(), []string{"6.0 at_risk"})
	f.review(mistaken, "reject")
	Same(t, "once it is rejected", f.live(), []string{"6.0 signed_off"})
}

func TestAVEXFileClearsALiveVersion(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	f.sync(routerFlaw)
	const vex = `{"@context": "https://openvex.dev/ns/v0.2.0", "statements": [{
		"vulnerability": {"name": "CVE-2027-0009"}, "products": [{"@id": "pkg:npm/router@1.0.0"}],
		"status": "not_affected", "justification": "vulnerable_code_not_present"}]}`
	const arguments = `{"product_id": "PROD-010", "evidence_type": "vex", "file_id": "FILE_ID"}`
	sent, err := tools.Value[evidence.Change](f.TryFile(imani, "submit_evidence", arguments, "vex.json", vex))
	if err != nil {
		t.Fatal(err)
	}
	Same(t, "before its review", f.live(), []string{"6.0 at_risk"})
	f.review(sent.EvidenceID, "accept")
	Same(t, "after it", f.live(), []string{"6.0 signed_off"})
}

func TestOwnersHearOnceWhenAnAcceptanceRunsOut(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	f.sync(routerFlaw)
	Same(t, "heard of the advisory", f.risksHeard(), []string{routerAlert("6.0")})

	f.Do(Reviewer, "triage_vulnerability", `{
		"product_id": "PROD-010", "id": "CVE-2027-0009", "decision": "accepted", "reason": "x", "until": "2027-01-10"}`)
	Same(t, "live", f.live(), []string{"6.0 signed_off"})
	f.Advance(7 * rules.Day)
	Same(t, "heard of the lapse", f.risksHeard(), atRisk("1 blocking vulnerability"))

	records := len(f.Audit())
	f.Advance(time.Hour)
	if err := release.CheckRisks(t.Context(), f.DB, f.Gate); err != nil {
		t.Fatal(err)
	}
	Same(t, "audit records after a quiet check", len(f.Audit()), records)
	Same(t, "heard later", f.risksHeard(), nil)
}

func TestAnOverdueFindingPutsALiveVersionAtRisk(t *testing.T) {
	t.Parallel()
	f := signed(t)
	f.scan(map[string]string{"weak-hash": "warning"})
	f.Advance(90 * rules.Day)
	Same(t, "heard on the last day", f.risksHeard(), nil)
	f.Advance(rules.Day)
	Same(t, "heard", f.risksHeard(), atRisk("1 overdue test finding"))
	Same(t, "blocked", f.blocked(), []string{"6.0"})
}
