package release_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/evidence"
	"prodsec/tools/queue"
	"prodsec/tools/readiness"
	"prodsec/tools/release"
	"prodsec/tools/report"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// The sample's Route Planner 6.0, in ASM-009, needs only its signature. Its one test was completed a day ago.
const (
	planner = "PROD-010"
	apiTest = "API Security Testing"
)

var imani = Person("imani", tools.Member)

const (
	oldLogger = "pkg:npm/logger@2.14.1"
	newLogger = "pkg:npm/logger@2.17.1"
	router    = "pkg:npm/router@1.0.0"
)

var (
	loggerFlaw = scatest.Advisory("CVE-2027-0001", "logger", "2.17.1", scatest.Critical)
	parserFlaw = scatest.Advisory("CVE-2027-0002", "parser", "3.0.0", scatest.High)
	routerFlaw = scatest.Advisory("CVE-2027-0009", "router", "2.0.0", scatest.Critical)
)

type fixture struct {
	*Fixture
	t testing.TB
}

// signed returns the sample data, with the planner's 6.0 signed off.
func signed(t testing.TB) fixture {
	f := fixture{Sample(t), t}
	f.signOff()
	return f
}

// signedWithSBOM is [signed] for a planner that needs an SBOM, and has one of these packages.
func signedWithSBOM(t testing.TB, purls ...string) fixture {
	f := fixture{Sample(t), t}
	f.sync(loggerFlaw, parserFlaw)
	f.save(`"answers": {"has_third_party_components": true}`)
	f.setService("SCA", "complete")
	f.setService("SBOM Review", "complete")
	f.review(f.sendSBOM(planner, purls...), "accept")
	f.signOff()
	return f
}

func (f fixture) signOff() {
	f.t.Helper()
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
}

// save changes the planner as an admin. fields are members of a JSON object.
func (f fixture) save(fields string) {
	f.t.Helper()
	f.Do(Admin, "save_product", `{"product_id": "PROD-010", `+fields+`}`)
}

// start moves the planner to a new version, with an open assessment.
func (f fixture) start(version string) {
	f.t.Helper()
	f.save(`"version": "` + version + `", "target_date": "2030-01-01"`)
}

func (f fixture) setService(service, status string) {
	f.t.Helper()
	arguments := fmt.Sprintf(`{"product_id": "PROD-010", "service": %q, "status": %q}`, service, status)
	f.Do(Reviewer, "update_service_status", arguments)
}

func (f fixture) withServices(entries string) {
	f.Settings.Policy = Policy(f.t, string(config.DefaultPolicy)+"\nservices: "+entries)
	f.Configure(f.Settings)
}

func (f fixture) sync(records ...string) {
	f.t.Helper()
	from := config.Advisories{From: scatest.Feeds(f.t, nil, records...)}
	if _, err := (sca.Syncer{DB: f.DB, Gate: f.Gate, Advisories: from}).Sync(f.As(Admin)); err != nil {
		f.t.Fatal(err)
	}
}

// sendSBOM submits an SBOM of the scope app as the owner, and returns the evidence's id.
func (f fixture) sendSBOM(ref string, purls ...string) string {
	f.t.Helper()
	arguments := `{"product_id": "` + ref + `", "evidence_type": "sbom", "scope": "app", "file_id": "FILE_ID"}`
	call := f.TryFile(imani, "submit_evidence", arguments, "bom.json", scatest.SBOM(purls...))
	change, err := tools.Value[evidence.Change](call)
	if err != nil {
		f.t.Fatal(err)
	}
	return change.EvidenceID
}

func (f fixture) review(id, decision string) {
	f.t.Helper()
	f.Do(Reviewer, "review_evidence", fmt.Sprintf(`{"evidence_id": %q, "decision": %q, "reason": "x"}`, id, decision))
}

// scan uploads a trusted SAST report to the current version, with one result for each rule and its level.
func (f fixture) scan(levels map[string]string) {
	f.t.Helper()
	var results []string
	for rule, level := range levels {
		const result = `{"ruleId": %[1]q, "level": %[2]q, "message": {"text": "A case of %[1]s"}}`
		results = append(results, fmt.Sprintf(result, rule, level))
	}
	report := `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [` +
		strings.Join(results, ",") + `]}]}`
	const arguments = `{"product_id": "PROD-010", "service": "SAST", "file_id": "FILE_ID"}`
	if refusal := f.TryFile(Reviewer, "add_results", arguments, "lint.sarif", report).Refusal; refusal != nil {
		f.t.Fatal(refusal)
	}
}

func version(name string) string { return `{"product_id": "PROD-010", "version": "` + name + `"}` }

func (f fixture) patch(name string) edit.Change {
	f.t.Helper()
	return f.Do(Reviewer, "approve_patch_release", version(name)).(edit.Change)
}

// obstacles returns why a patch release is refused. The card must give the same reasons.
func (f fixture) obstacles(name string) []string {
	f.t.Helper()
	refusal := f.Refused(tools.Conflict, Reviewer, "approve_patch_release", version(name))
	Same(f.t, "the card's obstacles", f.preview(name).Obstacles, refusal.Details)
	return refusal.Details
}

func (f fixture) preview(name string) release.PatchRelease {
	f.t.Helper()
	return f.Do(Reviewer, "get_patch_release", version(name)).(release.PatchRelease)
}

// live lists the planner's live versions, newest first, each with its stage.
func (f fixture) live() []string {
	f.t.Helper()
	list := f.Do(Member, "list_live_versions", `{"product_id": "PROD-010"}`).(release.LiveVersions)
	return tools.Convert(list.Versions, func(v release.LiveVersion) string { return v.Version + " " + string(v.Stage) })
}

// apiTest returns the line of that test in the current version.
func (f fixture) apiTest() readiness.ServiceLine {
	f.t.Helper()
	for _, s := range f.Readiness(planner).RequiredServices {
		if s.Service == apiTest {
			return s
		}
	}
	f.t.Fatal("the test is not required")
	return readiness.ServiceLine{}
}

// blocked lists the planner's versions that the digest and the list of blockers show.
func (f fixture) blocked() []string {
	f.t.Helper()
	versionsIn := func(blockers []report.PortfolioBlocker) []string {
		var versions []string
		for _, b := range blockers {
			if b.ProductID == planner {
				versions = append(versions, b.Version)
			}
		}
		return slices.Sorted(slices.Values(versions))
	}
	listed := versionsIn(f.Do(Member, "list_blockers", `{"limit": 100}`).(report.BlockerList).Blockers)
	Same(f.t, "in the digest", versionsIn(f.Do(Member, "survey_blockers", `{}`).(report.Survey).Blockers), listed)
	return listed
}

// gather closes a batch of notices, as the Slack door does, and returns the arguments of get_news.
func (f fixture) gather(party rules.Party) string {
	f.t.Helper()
	batch := rand.Text()
	if err := f.DB.Write(f.t.Context(), func(tx *store.Tx) error { return tx.BatchNotices(party, batch) }); err != nil {
		f.t.Fatal(err)
	}
	return fmt.Sprintf(`{"batch": %q, "party": %q}`, batch, party)
}

func (f fixture) news(who tools.Caller, party rules.Party) queue.News {
	f.t.Helper()
	return f.Do(who, "get_news", f.gather(party)).(queue.News)
}

// risksHeard runs the periodic check, and returns what the owner then hears has been found.
func (f fixture) risksHeard() []string {
	f.t.Helper()
	if err := release.CheckRisks(f.t.Context(), f.DB, f.Gate); err != nil {
		f.t.Fatal(err)
	}
	var heard []string
	for _, product := range f.news(imani, rules.Team).Products {
		for _, e := range product.Events {
			if risk, ok := strings.CutPrefix(e.Summary, "found "); ok {
				heard = append(heard, risk)
			}
		}
	}
	return heard
}

// tasks lists the kinds of the reviewer's tasks for the planner.
func (f fixture) tasks() []store.TaskKind {
	f.t.Helper()
	var kinds []store.TaskKind
	for offset := 0; ; {
		list := f.Do(Reviewer, "get_worklist", fmt.Sprintf(`{"offset": %d}`, offset)).(queue.Worklist)
		for _, task := range list.Queue {
			if task.ProductID == planner {
				kinds = append(kinds, task.Kind)
			}
		}
		offset += len(list.Queue)
		if offset >= list.Total {
			return kinds
		}
	}
}
