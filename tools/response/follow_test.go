package response_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/bot/blockkit"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/queue"
	"prodsec/tools/response"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

const claimsFix = `{"id": "` + cve + `", "answer": "fixed", "note": "Deployed at noon"}`

func TestAProductIsNeverFixedOnItsOwnWord(t *testing.T) {
	t.Parallel()
	f := toldAtlas(t)
	f.check("told", "Atlas unanswered")
	f.Do(Alice, "answer_fix_request", claimsFix)
	f.check("after its answer", "Atlas answered")

	newer := f.submit("Atlas", "", newLogger)
	f.check("while its SBOM awaits review", "Atlas answered")
	f.Advance(5 * rules.Day)
	f.check("after the date", "Atlas overdue")
	f.accept(newer)
	f.check("once the SBOM is accepted", "Atlas fixed")

	f.submit("Atlas", "", oldLogger, parser)
	f.check("if the flaw comes back", "Atlas overdue")
}

func TestTriageSettlesAProductWhileItHolds(t *testing.T) {
	t.Parallel()
	f := toldAtlas(t)
	f.triage("Atlas", "not_affected", "")
	f.check("not affected", "Atlas fixed")
	f.triage("Atlas", "accepted", "2027-01-10")
	f.check("accepted", "Atlas accepted")
	f.Advance(8 * rules.Day)
	f.check("once that has expired", "Atlas overdue")
}

func TestLosingInformationIsNoFix(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(fixture){
		"the package loses its version": func(f fixture) {
			f.accept(f.submit("Atlas", "", "pkg:npm/logger", parser, "pkg:npm/a@1.0.0"))
		},
		"nothing can be assessed": func(f fixture) { f.accept(f.submit("Atlas", "", "pkg:generic/a@1")) },
		"the advisory is gone":    func(f fixture) { f.sync(strings.ReplaceAll(flaw, cve, "CVE-2027-0009")) },
		"the next version has no SBOM": func(f fixture) {
			f.beginAtlas2()
			f.release("Atlas")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := toldAtlas(t)
			lose(f)
			f.check("before the date", "Atlas unknown")
			f.Advance(5 * rules.Day)
			f.check("after the date", "Atlas overdue")
		})
	}
}

func TestAFixCountsOnceEveryLiveVersionHasIt(t *testing.T) {
	t.Parallel()
	f := toldAtlas(t)
	f.beginAtlas2()
	f.accept(f.submit("Atlas", "", newLogger))
	f.check("before the next version is signed off", "Atlas unanswered")
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "Atlas"}`)
	f.check("once it has replaced the first", "Atlas fixed")

	f = toldAtlas(t)
	f.Do(Admin, "save_product", `{"product_id": "Atlas", "keeps_versions": true}`)
	f.beginAtlas2()
	f.release("Atlas", newLogger)
	f.check("while customers still run the first", "Atlas unanswered")
	f.Do(Reviewer, "end_version", `{"product_id": "Atlas", "version": "1"}`)
	f.check("once the first has ended", "Atlas fixed")
	f.Do(Reviewer, "end_version", `{"product_id": "Atlas", "version": "2"}`)
	f.check("once both have ended", "Atlas ended")
}

func TestAProductThatIsNotSignedOff(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.register("Atlas", "alice")
	f.submit("Atlas", "backend", oldLogger)
	f.sync(flaw)
	Same(t, "told by default", f.tell(byFriday).Products, 0)
	f.check("at first", "Atlas not_live")
	Same(t, "told on request", f.tell(`{"id": "`+cve+`", "due": "2027-01-08", "products": "all"}`).Products, 1)

	f.beginAtlas2()
	f.check("in a version with no SBOM", "Atlas unanswered")
	f.accept(f.submit("Atlas", "frontend", parser))
	f.check("without the affected part", "Atlas unknown")
	excluded := strings.Replace(scatest.SBOM(oldLogger), `"library"`, `"library", "scope": "excluded"`, 1)
	f.submitFile("Atlas", "sbom", "backend", excluded)
	f.check("if it says that the package is not shipped", "Atlas unknown")
	backend := f.submit("Atlas", "backend", newLogger)
	f.check("on its own word", "Atlas unknown")
	f.accept(backend)
	f.check("after review", "Atlas fixed")
}

func TestOnlyThoseWhoHaveNotBeenToldAreTold(t *testing.T) {
	t.Parallel()
	f := toldAtlas(t)
	again := f.tell(`{"id": "ghsa-` + cve + `", "due": "2027-02-01"}`)
	Same(t, "told again under an alias", fmt.Sprint(again.ID, again.Products, again.Opened), cve+"0 false")

	f.addLive("Bolt", "bob", parser)
	f.submit("Bolt", "", parser, oldLogger)
	f.check("affected since", "Atlas unanswered, Bolt not_told")
	Same(t, "told later", f.tell(`{"id": "`+cve+`", "due": "2027-02-01"}`).Products, 1)
	f.Advance(5 * rules.Day)
	f.check("each keeps its date", "Atlas overdue, Bolt unanswered")

	f.Refused(tools.Invalid, Reviewer, "tell_owners", byFriday)
	f.Refused(tools.NotFound, Reviewer, "tell_owners", `{"id": "CVE-2027-9999", "due": "2027-02-01"}`)
}

func TestAnOwnerSeesAndAnswersForOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.addLive("Atlas", "alice", oldLogger)
	f.addLive("Bolt", "bob", oldLogger)
	f.sync(flaw)
	f.tell(byFriday)

	for tool, arguments := range map[string]string{
		"get_response":       aboutFlaw,
		"get_vulnerability":  aboutFlaw,
		"get_worklist":       `{}`,
		"get_fix_request":    `{"id": "` + cve + `", "round": 1}`,
		"answer_fix_request": claimsFix,
	} {
		call, refusal := f.Try(Alice, tool, arguments)
		result := string(call.JSON())
		if refusal != nil || !call.Private() || strings.Contains(result, "Bolt") ||
			strings.Contains(result, "opened_at") {
			t.Errorf("%s: %v, %s", tool, refusal, result)
		}
	}
	f.Refused(
		tools.Forbidden,
		Alice,
		"answer_fix_request",
		`{"id": "`+cve+`", "product_id": "Bolt", "answer": "fixed"}`,
	)
	f.check("after Alice's answer", "Bolt unanswered, Atlas answered")
}

func TestAClosedResponseLeavesTheQueue(t *testing.T) {
	t.Parallel()
	f := toldAtlas(t)
	queued := func() int { return len(f.Do(Reviewer, "get_worklist", `{}`).(queue.Worklist).Responses) }
	Same(t, "open", queued(), 1)
	f.Do(Reviewer, "close_response", aboutFlaw)
	Same(t, "closed", queued(), 0)
	f.check("closed", "Atlas unanswered")
	f.Refused(tools.Conflict, Reviewer, "close_response", aboutFlaw)
	Same(t, "told again", f.tell(byFriday).Products, 0)
	Same(t, "opened again", queued(), 1)
}

func TestCards(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.addLive("Atlas", "alice", oldLogger)
	// A button's form is checked as the admin, and only an owner can open the one that answers.
	f.Do(Admin, "save_product", `{"product_id": "Atlas", "owners": ["alice@example.com", "admin@example.com"]}`)
	f.addLive("Anvil", "alice", oldLogger)
	f.addLive("Bolt", "bob", oldLogger)
	f.addLive("Comet", "carmen", oldLogger)
	f.addLive("Delta", "dana", parser)
	f.addLive("Echo", "eli")
	f.addLive("Fjord", "fay", parser)
	f.register("Gale", "gus")
	f.submit("Gale", "", oldLogger)
	f.sync(flaw)

	f.GoldenForm(Reviewer, tools.FormRequest{Form: "tell_owners", Topic: cve})
	f.GoldenProposal(Reviewer, "tell_owners", byFriday)
	f.GoldenCall(Reviewer, "tell_owners", byFriday)
	f.GoldenCall(Alice, "get_fix_request", `{"id": "`+cve+`", "round": 1}`)
	f.GoldenForm(Alice, tools.FormRequest{Form: "answer_fix_request", Topic: cve})
	f.GoldenProposal(Bob, "answer_fix_request", claimsFix)
	f.GoldenCall(Bob, "answer_fix_request", claimsFix)

	f.submit("Bolt", "", newLogger)
	f.accept(f.submit("Comet", "", newLogger))
	f.triage("Anvil", "accepted", "2027-02-01")
	f.submit("Delta", "", oldLogger)
	f.GoldenCall(Reviewer, "get_response", aboutFlaw)
	f.GoldenCall(Reviewer, "get_vulnerability", `{"id": "`+cve+`", "limit": 1}`)
	f.Advance(5 * rules.Day)
	f.GoldenCall(Alice, "get_response", aboutFlaw, "owner")
	f.GoldenCall(Reviewer, "get_response", `{"id": "`+cve+`", "state": "overdue"}`, "overdue")
	f.GoldenProposal(Reviewer, "close_response", aboutFlaw)
	f.GoldenCall(Reviewer, "close_response", aboutFlaw)
}

// crowd has n affected live products with long names, which belong to one owner and have all been told.
func crowd(t testing.TB, n int) fixture {
	f := start(t)
	for i := range n {
		f.addLive(fmt.Sprint(i, strings.Repeat(" long", 15)), "alice", oldLogger)
	}
	f.sync(flaw)
	note := strings.Repeat("note ", 100)
	f.tell(fmt.Sprintf(`{"id": %q, "due": "2027-01-08", "note": %q}`, cve, note))
	f.do(Alice, "answer_fix_request", `{"id": %q, "answer": "not_affected", "note": %q}`, cve, note)
	return f
}

func checkOneMessage(t testing.TB, f fixture, who tools.Caller, tool, arguments string) {
	t.Helper()
	call, refusal := f.Try(who, tool, arguments)
	if refusal != nil {
		t.Fatal(refusal)
	}
	Same(t, "messages of "+tool, len(blockkit.Messages(call.Card(f.Layout()))), 1)
}

func TestManyProductsFitOneMessage(t *testing.T) {
	t.Parallel()
	f := crowd(t, 30)
	checkOneMessage(t, f, Reviewer, "get_response", aboutFlaw)
	checkOneMessage(t, f, Alice, "get_fix_request", `{"id": "`+cve+`", "round": 1}`)
	last := f.Do(Reviewer, "get_response", `{"id": "`+cve+`", "offset": 24}`).(response.Progress)
	Same(t, "the last page", []int{len(last.Products), last.Total}, []int{6, 30})
}

func BenchmarkFollow1000Products(b *testing.B) {
	f := crowd(b, 1000)
	checkOneMessage(b, f, Alice, "get_fix_request", `{"id": "`+cve+`", "round": 1}`)
	for b.Loop() {
		checkOneMessage(b, f, Reviewer, "get_response", aboutFlaw)
	}
}
