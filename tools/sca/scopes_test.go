package sca_test

import (
	"fmt"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/readiness"
	"prodsec/tools/sca"
	. "prodsec/tools/toolstest"
)

func TestAnSBOMReplacesOnlyItsOwnScope(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	first := f.accept(f.submitBuild("backend@1", oldLogger))
	f.accept(f.submitBuild("frontend@1", parser))
	f.checkOutstanding("after another scope", oneBlocking)
	list := f.list(planner)
	Same(t, "components", list.Components, 2)
	Same(t, "scopes", len(list.Scopes), 2)
	Same(t, "open findings", list.Counts.Open, 3)
	Same(t, "earlier SBOMs", len(list.Earlier), 0)

	upgraded := f.submitBuild("backend@2", newLogger)
	f.checkOutstanding("the next build, unreviewed", oneBlocking)
	effect := f.effectOfAccepting()
	Same(t, "replaced", replacedIDs(effect), []string{first})
	Same(t, "findings that would go", effect.GoingTotal, 1)
	Same(t, "their component", effect.Going[0].Name, "logger")
	f.accept(upgraded)
	f.checkOutstanding("and accepted")

	f.accept(f.submitSBOM(evidence.Request{Scope: " Backend"}, sbomOf("other@1", oldLogger)))
	if scopes := f.list(planner).Scopes; len(scopes) != 2 {
		t.Errorf("a scope that is given goes before the subject: %+v", scopes)
	}
}

func TestAFindingStaysWhileAnyScopeHasIt(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	f.accept(f.submitBuild("backend@1", oldLogger))
	f.accept(f.submitBuild("worker@1", oldLogger))
	f.checkOutstanding("one finding in two scopes", oneBlocking)
	upgraded := f.submitBuild("backend@2", newLogger)
	if effect := f.effectOfAccepting(); effect.GoingTotal != 0 || effect.Remaining != 1 {
		t.Errorf("%+v", effect)
	}
	f.accept(upgraded)
	f.checkOutstanding("fixed in one", oneBlocking)
	if scopes := fmt.Sprint(f.list(planner).Findings[0].Scopes); scopes != "[worker]" {
		t.Error(scopes)
	}
}

func TestEveryScopeMustBeAccepted(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	earlier := f.submitBuild("frontend@1", parser)
	f.accept(f.submitBuild("backend@1", newLogger))
	f.checkOutstanding("a scope that awaits review", "SBOM "+earlier+": awaiting review")
	if d := f.assessment(); d.Verdict != readiness.Ready || len(d.Records.Unreviewed) != 1 {
		t.Errorf("%s, with %d to review", d.Verdict, len(d.Records.Unreviewed))
	}
	f.review(earlier, "reject")
	f.checkOutstanding("and is rejected", "SBOM "+earlier+": rejected")
	f.accept(f.submitBuild("backend@2", newLogger, parser))
	f.checkOutstanding("which another scope's next build does not answer", "rejected")
	f.accept(f.submitSBOM(evidence.Request{Expires: "2027-01-06"}, sbomOf("web-ui@1", parser)))
	f.checkOutstanding("but one under a new name does")

	f.Advance(3 * rules.Day)
	f.checkOutstanding("one scope has expired", "expired")
	if f.Readiness(planner).Verdict != readiness.NotReady {
		t.Error("it is READY on an expired SBOM")
	}
}

func TestARejectedScopeThatWasNamedMustBeSentAgain(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	send := func(scope, purl string) string {
		return f.submitSBOM(evidence.Request{Scope: scope}, sbomOf("app@1", purl))
	}
	rejected := send("backend", oldLogger)
	f.review(rejected, "reject")
	f.accept(send("frontend", parser))
	f.accept(f.submitBuild("worker@1", parser))
	f.checkOutstanding("after other parts", "SBOM "+rejected+": rejected")
	if owed := f.assessment().Records.Owed; len(owed) != 1 || owed[0].ID != rejected || !owed[0].Scanned {
		t.Errorf("the assessment should show it, with its scan for secrets: %+v", owed)
	}
	f.accept(send("backend", newLogger))
	f.checkOutstanding("after its own")
}

func TestTheReviewSaysWhichRejectedSBOMANewSubjectReplaces(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	rejected := f.submitBuild("checkout@1", oldLogger)
	f.review(rejected, "reject")
	answer := f.submitBuild("backend@1", newLogger)
	Same(t, "replaced by the first SBOM after it", replacedIDs(f.effectOfAccepting()), []string{rejected})

	f.accept(answer)
	f.submitBuild("backend@2", newLogger, parser)
	Same(t, "replaced by the next build", replacedIDs(f.effectOfAccepting()), []string{answer})
}

func TestALinkDisplacesNoFile(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	f.accept(f.submitLink(""))
	f.checkOutstanding("a link", "not submitted as a file")
	f.accept(f.submitBuild("backend@1", oldLogger))
	f.checkOutstanding("a file takes the place of a link for the whole product", oneBlocking)
	f.review(f.submitLink(""), "reject")
	f.checkOutstanding("a rejected link", oneBlocking)

	f.submitBuild("backend@2", oldLogger, parser)
	f.accept(f.submitLink("backend"))
	f.checkOutstanding("a link in the file's scope", "not submitted as a file", oneBlocking)
	if len(f.assessment().Records.Unreviewed) != 1 {
		t.Error("the link has taken a file out of the queue")
	}
}

func TestOnlyAReviewerRetiresAScope(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	misnamed := f.accept(f.submitBuild("bakend@1", oldLogger))
	f.submitBuild("bakend@2", oldLogger, parser)
	f.accept(f.submitBuild("backend@3", newLogger))
	retire := `{"evidence_id": "` + misnamed + `", "decision": "retire", "reason": "misnamed"}`
	f.Refused(tools.Forbidden, Person("imani", tools.Reviewer), "review_evidence", retire)
	f.checkOutstanding("before", oneBlocking)
	f.Do(Reviewer, "review_evidence", retire)
	f.checkOutstanding("after")
	f.Refused(tools.Conflict, Reviewer, "review_evidence", `{"evidence_id": "`+misnamed+`", "decision": "accept"}`)
	if found := f.Do(Reviewer, "find_component", `{"name": "parser"}`).(sca.ComponentSearch); found.Total != 0 {
		t.Errorf("%+v", found.Matches)
	}

	const retireOtherEvidence = `{"evidence_id": "EVD-020", "decision": "retire", "reason": "x"}`
	f.Refused(tools.Invalid, Reviewer, "review_evidence", retireOtherEvidence)
}

func TestEveryScopeIsCarriedToTheNextVersion(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	f.accept(f.submitBuild("backend@1", newLogger))
	f.accept(f.submitBuild("frontend@1", oldLogger))
	f.Do(Admin, "save_product", `{"product_id": "PROD-010", "version": "7"}`)
	f.accept(f.submitBuild("backend@2", newLogger))
	if left := fmt.Sprint(f.assessment().Records.ScopesLeftOut); left != "[frontend]" {
		t.Error(left)
	}
	f.Do(Admin, "carry_evidence", `{"product_id": "PROD-010"}`)
	f.Do(Reviewer, "accept_carried_evidence", `{"assessment_id": "PROD-010"}`)
	f.checkFindings("the frontend's finding", planner, oneBlocking)
	if list := f.list(planner); len(list.Scopes) != 2 || len(list.Earlier) > 0 {
		t.Errorf("%+v", list.Scopes)
	}
}

func TestAnExclusionInOneSBOMHidesNothingInAnother(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	excluded := func(subject string) string { return excludeFirst(sbomOf(subject, oldLogger, parser)) }

	f.accept(f.submitSBOM(evidence.Request{}, excluded("tools@1")))
	f.checkOutstanding("excluded")
	f.accept(f.submitBuild("backend@1", oldLogger))
	f.checkOutstanding("shipped in another scope", oneBlocking)
	f.submitSBOM(evidence.Request{}, excluded("backend@2"))
	f.checkOutstanding("excluded by a build that awaits review", oneBlocking)
}
