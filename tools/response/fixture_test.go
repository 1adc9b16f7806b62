package response_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/response"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// The flaw of most tests, and the components that have it, have its fix, and have nothing to do with it.
const (
	cve       = "CVE-2027-0001"
	oldLogger = "pkg:npm/logger@2.14.1"
	newLogger = "pkg:npm/logger@2.17.1"
	parser    = "pkg:npm/parser@1.0.0"
)

var (
	flaw = scatest.Advisory(cve, "logger", "2.17.1", scatest.Critical)
	// otherFlaw is loaded from the start, so that npm has advisories.
	otherFlaw = scatest.Advisory("CVE-2027-0002", "router", "3.0.0", scatest.High)
)

// The arguments of most calls.
const (
	aboutFlaw = `{"id": "` + cve + `"}`
	byFriday  = `{"id": "` + cve + `", "due": "2027-01-08", "note": "It is being exploited"}`
)

type fixture struct {
	*Fixture
	t testing.TB
}

// start has a policy with no base evidence. It has no product, and does not know of the flaw yet.
func start(t testing.TB) fixture {
	f := fixture{Empty(t), t}
	policy, _, _ := strings.Cut(string(config.DefaultPolicy), "\ntests:")
	policy += "\nquestions: [{field: has_third_party_components, signals: {built_in: 0}}]" // no rule asks for its SBOMs
	f.Settings.Policy = Policy(t, strings.Replace(policy, "[architecture_diagram, test_credentials]", "[]", 1))
	f.Configure(f.Settings)
	f.sync()
	return f
}

func (f fixture) sync(records ...string) {
	f.t.Helper()
	from := scatest.Feeds(f.t, nil, append(records, otherFlaw)...)
	syncer := sca.Syncer{DB: f.DB, Gate: f.Gate, Advisories: config.Advisories{From: from}}
	if _, err := syncer.Sync(f.As(Admin)); err != nil {
		f.t.Fatal(err)
	}
}

// do makes a call whose arguments have a format.
func (f fixture) do(who tools.Caller, tool, format string, args ...any) {
	f.t.Helper()
	f.Do(who, tool, fmt.Sprintf(format, args...))
}

// register adds version 1 of a product that needs nothing but a signature.
func (f fixture) register(name, owner string) {
	f.t.Helper()
	var answers []string
	for _, q := range f.Settings.Policy.Questions {
		answers = append(answers, fmt.Sprintf("%q: false", q.Field))
	}
	const format = `{"name": %q, "version": "1", "owners": ["%s@example.com"], "answers": {%s}}`
	f.do(Admin, "save_product", format, name, owner, strings.Join(answers, ", "))
}

// submit submits an SBOM as the team would, so that it awaits review.
func (f fixture) submit(product, scope string, purls ...string) string {
	f.t.Helper()
	return f.submitFile(product, "sbom", scope, scatest.SBOM(purls...))
}

func (f fixture) submitFile(product, kind, scope, content string) string {
	f.t.Helper()
	f.Advance(time.Second)
	team := Admin
	team.Operator = "ci"
	const format = `{"product_id": %q, "evidence_type": %q, "scope": %q, "file_id": "FILE_ID"}`
	call := f.TryFile(team, "submit_evidence", fmt.Sprintf(format, product, kind, scope), "bom.json", content)
	change, err := tools.Value[evidence.Change](call)
	if err != nil {
		f.t.Fatal(err)
	}
	return change.EvidenceID
}

func (f fixture) accept(evidenceID string) {
	f.t.Helper()
	f.do(Reviewer, "review_evidence", `{"evidence_id": %q, "decision": "accept"}`, evidenceID)
}

// release signs off a product's current version, with an SBOM if there are package URLs.
func (f fixture) release(product string, purls ...string) {
	f.t.Helper()
	f.do(Admin, "create_assessment", `{"product_id": %q}`, product)
	if len(purls) > 0 {
		f.accept(f.submit(product, "", purls...))
	}
	f.do(Reviewer, "sign_off_assessment", `{"assessment_id": %q}`, product)
}

func (f fixture) addLive(name, owner string, purls ...string) {
	f.t.Helper()
	f.register(name, owner)
	f.release(name, purls...)
}

func (f fixture) beginAtlas2() {
	f.t.Helper()
	f.Do(Admin, "save_product", `{"product_id": "Atlas", "version": "2"}`)
}

func (f fixture) triage(product, decision, until string) {
	f.t.Helper()
	const format = `{"product_id": %q, "id": %q, "decision": %q, "until": %q, "reason": "Ask the kraken"}`
	f.do(Reviewer, "triage_vulnerability", format, product, cve, decision, until)
}

func (f fixture) tell(arguments string) response.Told {
	f.t.Helper()
	return f.Do(Reviewer, "tell_owners", arguments).(response.Told)
}

// check compares the listed products with a text such as "Atlas overdue, Bolt fixed".
func (f fixture) check(when, want string) {
	f.t.Helper()
	progress := f.Do(Reviewer, "get_response", aboutFlaw).(response.Progress)
	got := tools.Convert(
		progress.Products,
		func(s response.Standing) string { return s.ProductName + " " + string(s.State) },
	)
	Same(f.t, when, strings.Join(got, ", "), want)
}

// toldAtlas has one live product of Alice's, which has been asked to fix the flaw.
func toldAtlas(t testing.TB) fixture {
	f := start(t)
	f.addLive("Atlas", "alice", oldLogger)
	f.sync(flaw)
	f.tell(byFriday)
	return f
}
