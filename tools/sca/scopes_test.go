package sca_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/evidence"
	"prodsec/tools/readiness"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
	"prodsec/tools/waiver"
)

// planner is a sample product that needs only its signature.
const planner = "PROD-010"

// sbomOf is an SBOM whose subject is an application, given as name@version.
func sbomOf(subject string, purls ...string) string {
	name, version, _ := strings.Cut(subject, "@")
	metadata := fmt.Sprintf(`{"metadata": {"component": {"type": "application", "name": %q, "version": %q}}, `, name, version)
	return metadata + scatest.SBOM(purls...)[1:]
}

// withRequiredSBOM has advisories, and a planner whose testing is done but which needs an SBOM.
func withRequiredSBOM(t *testing.T) fixture {
	f := synced(t)
	f.Do(Admin, "save_product", `{"product_id": "PROD-010", "answers": {"has_third_party_components": true}}`)
	for _, service := range []string{"SCA", "SBOM Review"} {
		f.Do(Reviewer, "update_service_status", `{"product_id": "PROD-010", "status": "complete", "service": "`+service+`"}`)
	}
	return f
}

// send submits a file for the planner, and returns its id.
func (f fixture) send(in evidence.Request, content string) string {
	f.t.Helper()
	f.Advance(time.Minute)
	ctx, id := tools.Attach(f.As(Admin), "bom.json", []byte(content))
	in.ProductID, in.Type, in.FileID = planner, rules.SBOMType, id
	change, err := tools.Value[evidence.Change](f.Gate.Call(ctx, card.NewRequest("submit_evidence", in)))
	if err != nil {
		f.t.Fatal(err)
	}
	f.Advance(time.Minute)
	return change.EvidenceID
}

func (f fixture) build(subject string, purls ...string) string {
	f.t.Helper()
	return f.send(evidence.Request{}, sbomOf(subject, purls...))
}

func (f fixture) accepted(id string) string {
	f.t.Helper()
	f.review(id, "accept")
	return id
}

func (f fixture) link(scope string) string {
	f.t.Helper()
	arguments := `{"product_id": "PROD-010", "evidence_type": "sbom", "url": "https://example.com/bom", "scope": "` + scope + `"}`
	return f.Do(Admin, "submit_evidence", arguments).(evidence.Change).EvidenceID
}

func (f fixture) desk() assessment.Assessment {
	f.t.Helper()
	return f.Do(Reviewer, "get_assessment", `{"assessment_id": "PROD-010"}`).(assessment.Assessment)
}

// stands checks all that is in the way of the planner's sign-off, each by a part of its text.
func (f fixture) stands(when string, want ...string) {
	f.t.Helper()
	got := f.desk().Outstanding
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		ok = strings.Contains(got[i], want[i])
	}
	if !ok {
		f.t.Errorf("%s: got %q, want %q", when, got, want)
	}
}

func (f fixture) waiveSBOM() {
	f.t.Helper()
	request := `{"product_id": "PROD-010", "requirement": "SBOM", "reason": "x", "expires": "2027-02-01"}`
	id := f.Do(Admin, "request_waiver", request).(waiver.Change).WaiverID
	f.Do(Reviewer, "decide_waiver", `{"waiver_id": "`+id+`", "decision": "grant"}`)
}

func TestAnSBOMReplacesOnlyItsOwnScope(t *testing.T) {
	f := withRequiredSBOM(t)
	first := f.accepted(f.build("backend@1", oldLogger))
	f.accepted(f.build("frontend@1", parser))
	f.stands("after another scope", one)
	if list := f.list(planner); list.Components != 2 || len(list.Scopes) != 2 || list.Counts.Open != 3 || len(list.Earlier) > 0 {
		t.Errorf("%+v", list.Report)
	}

	mended := f.build("backend@2", newLogger)
	f.stands("the next build, unreviewed", one)
	effect := f.desk().Records.Unreviewed[0].SBOM.Accepting
	if len(effect.Replaces) != 1 || effect.Replaces[0].EvidenceID != first || effect.GoingTotal != 1 || effect.Going[0].Name != "logger" {
		t.Errorf("%+v", effect)
	}
	f.accepted(mended)
	f.stands("and accepted")

	f.accepted(f.send(evidence.Request{Scope: " Backend"}, sbomOf("other@1", oldLogger)))
	if scopes := f.list(planner).Scopes; len(scopes) != 2 {
		t.Errorf("a scope that is given goes before the subject: %+v", scopes)
	}
}

func TestAFindingStaysWhileAnyScopeHasIt(t *testing.T) {
	f := withRequiredSBOM(t)
	f.accepted(f.build("backend@1", oldLogger))
	f.accepted(f.build("worker@1", oldLogger))
	f.stands("one finding in two scopes", one)
	mended := f.build("backend@2", newLogger)
	if effect := f.desk().Records.Unreviewed[0].SBOM.Accepting; effect.GoingTotal != 0 || effect.Remaining != 1 {
		t.Errorf("%+v", effect)
	}
	f.accepted(mended)
	f.stands("mended in one", one)
	if scopes := fmt.Sprint(f.list(planner).Findings[0].Scopes); scopes != "[worker]" {
		t.Error(scopes)
	}
}

func TestEveryScopeMustBeAccepted(t *testing.T) {
	f := withRequiredSBOM(t)
	earlier := f.build("frontend@1", parser)
	f.accepted(f.build("backend@1", newLogger))
	f.stands("a scope that awaits review", "SBOM "+earlier+": awaiting review")
	if d := f.desk(); d.Verdict != readiness.Ready || len(d.Records.Unreviewed) != 1 {
		t.Errorf("%s, with %d to review", d.Verdict, len(d.Records.Unreviewed))
	}
	f.review(earlier, "reject")
	f.stands("and is rejected", "SBOM "+earlier+": rejected")
	f.accepted(f.build("backend@2", newLogger, parser))
	f.stands("which another scope's next build does not answer", "rejected")
	f.accepted(f.send(evidence.Request{Expires: "2027-01-06"}, sbomOf("web-ui@1", parser)))
	f.stands("but one under a new name does")

	f.Advance(3 * rules.Day)
	f.stands("one scope has expired", "expired")
	if f.Readiness(planner).Verdict != readiness.NotReady {
		t.Error("it is READY on an expired SBOM")
	}
}

func TestARejectedScopeThatWasNamedMustBeSentAgain(t *testing.T) {
	f := withRequiredSBOM(t)
	send := func(scope, purl string) string {
		return f.send(evidence.Request{Scope: scope}, sbomOf("app@1", purl))
	}
	rejected := send("backend", oldLogger)
	f.review(rejected, "reject")
	f.accepted(send("frontend", parser))
	f.accepted(f.build("worker@1", parser))
	f.stands("after other parts", "SBOM "+rejected+": rejected")
	if owed := f.desk().Records.Owed; len(owed) != 1 || owed[0].ID != rejected || !owed[0].Scanned {
		t.Errorf("the desk should show it, with its scan for secrets: %+v", owed)
	}
	f.accepted(send("backend", newLogger))
	f.stands("after its own")
}

func TestTheReviewSaysWhichRejectedSBOMANewSubjectReplaces(t *testing.T) {
	f := withRequiredSBOM(t)
	rejected := f.build("checkout@1", oldLogger)
	f.review(rejected, "reject")
	answer := f.build("backend@1", newLogger)
	if got := f.desk().Records.Unreviewed[0].SBOM.Accepting.Replaces; len(got) != 1 || got[0].EvidenceID != rejected {
		t.Errorf("the first SBOM after the rejection: %+v", got)
	}
	f.accepted(answer)
	f.build("backend@2", newLogger, parser)
	if got := f.desk().Records.Unreviewed[0].SBOM.Accepting.Replaces; len(got) != 1 || got[0].EvidenceID != answer {
		t.Errorf("its next build: %+v", got)
	}
}

func TestALinkDisplacesNoFile(t *testing.T) {
	f := withRequiredSBOM(t)
	f.accepted(f.link(""))
	f.stands("a link", "not submitted as a file")
	f.accepted(f.build("backend@1", oldLogger))
	f.stands("a file takes the place of a link for the whole product", one)
	f.review(f.link(""), "reject")
	f.stands("a rejected link", one)

	f.build("backend@2", oldLogger, parser)
	f.accepted(f.link("backend"))
	f.stands("a link in the file's scope", "not submitted as a file", one)
	if len(f.desk().Records.Unreviewed) != 1 {
		t.Error("the link has taken a file out of the queue")
	}
}

func TestOnlyAReviewerRetiresAScope(t *testing.T) {
	f := withRequiredSBOM(t)
	misnamed := f.accepted(f.build("bakend@1", oldLogger))
	f.build("bakend@2", oldLogger, parser)
	f.accepted(f.build("backend@3", newLogger))
	retire := `{"evidence_id": "` + misnamed + `", "decision": "retire", "reason": "misnamed"}`
	f.Refused(tools.Forbidden, Person("imani", tools.Reviewer), "review_evidence", retire)
	f.stands("before", one)
	f.Do(Reviewer, "review_evidence", retire)
	f.stands("after")
	f.Refused(tools.Conflict, Reviewer, "review_evidence", `{"evidence_id": "`+misnamed+`", "decision": "accept"}`)
	if found := f.Do(Reviewer, "find_component", `{"name": "parser"}`).(sca.ComponentSearch); found.Total != 0 {
		t.Errorf("%+v", found.Matches)
	}
	f.Refused(tools.Invalid, Reviewer, "review_evidence", `{"evidence_id": "EVD-020", "decision": "retire", "reason": "x"}`)
}

func TestEveryScopeIsCarriedToTheNextVersion(t *testing.T) {
	f := withRequiredSBOM(t)
	f.accepted(f.build("backend@1", newLogger))
	f.accepted(f.build("frontend@1", oldLogger))
	f.Do(Admin, "save_product", `{"product_id": "PROD-010", "version": "7"}`)
	f.accepted(f.build("backend@2", newLogger))
	if left := fmt.Sprint(f.desk().Records.ScopesLeftOut); left != "[frontend]" {
		t.Error(left)
	}
	f.Do(Admin, "carry_evidence", `{"product_id": "PROD-010"}`)
	f.Do(Reviewer, "accept_carried_evidence", `{"assessment_id": "PROD-010"}`)
	f.blocks("the frontend's finding", planner, one)
	if list := f.list(planner); len(list.Scopes) != 2 || len(list.Earlier) > 0 {
		t.Errorf("%+v", list.Scopes)
	}
}

func TestAThinSBOMBlocksUntilItIsWaived(t *testing.T) {
	for name, c := range map[string]struct {
		purls []string
		want  []string
		party rules.Party
	}{
		"most":          {[]string{newLogger, parser, ""}, nil, ""},
		"half":          {[]string{newLogger, ""}, []string{"only 1 of its 2 components"}, rules.Team},
		"none":          {[]string{"", "pkg:npm/secret-name"}, []string{"none of its components"}, rules.Team},
		"one ecosystem": {[]string{newLogger, parser, "pkg:cargo/secret-name@1.0.0"}, []string{"a whole ecosystem"}, rules.Security},
	} {
		t.Run(name, func(t *testing.T) {
			f := withRequiredSBOM(t)
			f.accepted(f.build("large@1", "pkg:npm/a@1.0.0", "pkg:npm/b@1.0.0", "pkg:npm/c@1.0.0", "pkg:npm/d@1.0.0"))
			f.accepted(f.build("secret-scope@1", c.purls...))
			f.stands("beside a whole one", c.want...)
			r := f.Readiness(planner)
			if public, _ := json.Marshal(r); strings.Contains(string(public), "secret-") || strings.Contains(string(public), "crates") {
				t.Errorf("it tells everyone what is shipped: %s", public)
			}
			if c.want == nil {
				return
			}
			if b := r.BlockerDetails[0]; b.WaitingOn != c.party || r.Verdict != readiness.Ready {
				t.Errorf("%s, %+v", r.Verdict, b)
			}
			f.waiveSBOM()
			f.stands("waived")
			done := f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`).(edit.Change).Done
			if !strings.Contains(done[0], "SBOM components") {
				t.Error("the record does not say what was not assessed:", done)
			}
			f.Advance(40 * rules.Day)
			f.stands("the waiver lapses", "the waiver behind the sign-off has lapsed")
		})
	}
}

func TestAWaiverExcusesNoFinding(t *testing.T) {
	f := withRequiredSBOM(t)
	f.accepted(f.build("app@1", oldLogger, ""))
	f.waiveSBOM()
	f.stands("waived", one)
}

func TestAThinScanCanBeWaivedWhereTheSBOMCannot(t *testing.T) {
	f := withRequiredSBOM(t)
	f.Settings.Policy = Policy(t, `evidence_rules: [{evidence: [sbom], basis: law}]`)
	f.Configure(f.Settings)
	f.Refused(tools.Invalid, Admin, "request_waiver", `{"product_id": "PROD-010", "requirement": "sbom", "reason": "x", "expires": "2027-02-01"}`)
	thin := f.accepted(f.build("firmware@1", ""))
	f.waiveSBOM()
	f.stands("waived")
	f.review(thin, "withdraw")
	f.stands("the SBOM itself is still needed", "rejected")
}

func TestUnratedFindingBlocksOnlyIfItHasAFix(t *testing.T) {
	f := start(t)
	unrated := func(cve, name string) string {
		return strings.Replace(scatest.Advisory(cve, name, "9.0.0", scatest.High), "CVSS:3.1", "?", 1)
	}
	unfixed := strings.Replace(unrated("CVE-2027-0008", "parser"), `, {"fixed": "9.0.0"}`, "", 1)
	f.sync(nil, unrated("CVE-2027-0007", "logger"), unfixed)
	f.submit(planner, parser)
	f.blocks("with no fix", planner, "")
	f.submit(planner, parser, oldLogger)
	f.blocks("with a fix", planner, one)
	f.withPolicy("{block: [known_exploited, critical]}")
	f.blocks("under a policy that does not name it", planner, "")
	f.withPolicy("{block: [unrated]}")
	f.blocks("under one that blocks on all", planner, "2 blocking")
}

func TestVEXHoldsInTheScopeThatItNames(t *testing.T) {
	f := withRequiredSBOM(t)
	acceptVEX := func(product string) {
		t.Helper()
		change, err := f.trySubmit(planner, rules.VEXType, `{"@context": "https://openvex.dev/ns/v0.2.0", "statements": [
			{"vulnerability": {"name": "CVE-2027-0001"}, "products": [{"@id": "`+product+`"}], "status": "fixed"}]}`)
		if err != nil {
			t.Fatal(err)
		}
		f.accepted(change.EvidenceID)
	}
	f.accepted(f.build("backend@1", oldLogger))
	acceptVEX("backend")
	f.stands("in its only scope")
	f.accepted(f.build("worker@1", oldLogger))
	f.stands("in a scope that comes later", one)
	acceptVEX("worker")
	f.stands("with a statement for each")
	f.accepted(f.build("agent@1", oldLogger))
	acceptVEX("pkg:generic/route-planner")
	f.accepted(f.build("console@1", oldLogger))
	f.stands("after a statement on the whole product")
}

func TestAnExclusionInOneSBOMHidesNothingInAnother(t *testing.T) {
	f := withRequiredSBOM(t)
	excluded := func(subject string) string {
		return strings.Replace(sbomOf(subject, oldLogger, parser), `"type": "library"`, `"type": "library", "scope": "excluded"`, 1)
	}
	f.accepted(f.send(evidence.Request{}, excluded("tools@1")))
	f.stands("excluded")
	f.accepted(f.build("backend@1", oldLogger))
	f.stands("shipped in another scope", one)
	f.send(evidence.Request{}, excluded("backend@2"))
	f.stands("excluded by a build that awaits review", one)
}
