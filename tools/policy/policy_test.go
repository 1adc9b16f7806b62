package policy_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/rulestest"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/evidence"
	"prodsec/tools/policy"
	"prodsec/tools/readiness"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func start(t *testing.T, f *Fixture) *Fixture {
	t.Helper()
	f.Configure(f.Settings)
	return f
}

// populate gives products random answers, evidence, testing, waivers and SBOMs, by the tools
// themselves. Some of the calls do not apply, and are refused.
func populate(t *testing.T, f *Fixture, random rulestest.Random) (ids []string) {
	t.Helper()
	_, err := sca.Syncer{DB: f.DB, Gate: f.Gate, Advisories: config.Advisories{From: scatest.Feeds(t, nil, scatest.Advisory("CVE-1", "a", "2.0.0", scatest.High))}}.Sync(f.As(Admin))
	for i := 0; i < 12 && err == nil; i++ {
		answers, _ := json.Marshal(random.Answers())
		id := f.Do(Alice, "save_product", fmt.Sprintf(`{"name": "P%d", "answers": %s}`, i, answers)).(edit.Change).ProductID
		ids = append(ids, id)
		for range random.IntN(6) {
			ctx, file := tools.Attach(f.As(Alice), "f", []byte(scatest.SBOM("pkg:npm/a@1.0.0")))
			var sent evidence.Change
			sent, err = tools.Value[evidence.Change](f.Gate.Call(ctx, card.NewRequest("submit_evidence", evidence.Request{ProductRef: tools.ProductRef{ProductID: id}, Type: random.Pick(rulestest.Evidence...), FileID: file})))
			_, _ = f.Try(Reviewer, "review_evidence", `{"evidence_id": "`+sent.EvidenceID+`", "decision": "accept"}`)
			_, _ = f.Try(Reviewer, "update_service_status", `{"product_id": "`+id+`", "service": "`+random.Pick(rulestest.Services...)+`", "status": "complete"}`)
		}
		_, _ = f.Try(Alice, "request_waiver", `{"product_id": "`+id+`", "requirement": "`+random.Pick(rulestest.Evidence...)+`", "reason": "x", "expires": "2027-02-01"}`)
		_, _ = f.Try(Reviewer, "decide_waiver", fmt.Sprintf(`{"waiver_id": "WVR-%03d", "decision": "grant"}`, i+1))
	}
	if err != nil {
		t.Fatal(err)
	}
	return ids
}

// observe is all that a person can see of a product's verdict, as a set of lines.
func observe(f *Fixture, id string) map[string]bool {
	a := f.Do(Member, "get_assessment", `{"assessment_id": "`+id+`"}`).(assessment.Assessment)
	seen := map[string]bool{fmt.Sprint("ready ", a.Verdict == readiness.Ready): true, fmt.Sprint("sign ", len(a.Outstanding) == 0): true}
	for _, s := range a.RequiredServices {
		seen[fmt.Sprint(s.Service, rules.Terms{Unwaivable: s.Unwaivable}, false)] = true
	}
	for _, e := range a.Evidence {
		seen[fmt.Sprint(e.Type, e.Terms, false)] = true
	}
	for _, advice := range a.Advisory {
		seen[fmt.Sprint(advice.Name, advice.Terms, true)] = true
	}
	for _, text := range a.Blockers {
		seen[text] = true
	}
	return seen
}

func predict(seen map[string]bool, s policy.Shift) {
	need := func(n policy.Need) string { return fmt.Sprint(n.Name, n.Terms, n.Advisory) }
	for _, gone := range slices.Concat(tools.Convert(s.Removed, need), s.ClearedBlockers, []string{fmt.Sprint("ready ", s.WasReady), fmt.Sprint("sign ", s.CouldSignOff)}) {
		delete(seen, gone)
	}
	for _, added := range slices.Concat(tools.Convert(s.Added, need), s.NewBlockers, []string{fmt.Sprint("ready ", s.Ready), fmt.Sprint("sign ", s.CanSignOff)}) {
		seen[added] = true
	}
}

func TestDiffPredictsExactlyWhatHappens(t *testing.T) {
	random, f := rulestest.New(1), start(t, Empty(t))
	questions, _, _ := strings.Cut(random.Policy(), "scoping_rules")
	f.Gate.SetPolicy(Policy(t, questions+"scoping_rules: [{services: [SAST, DAST, SCA], evidence: [sbom, threat_model, firmware_image]}]"))
	ids, flips, unchanged := populate(t, f, random), 0, 0
	for range 30 {
		text := random.Policy()
		next := Policy(t, text)
		ctx, file := tools.Attach(f.As(Reviewer), "p", next.Frozen())
		diff, err := tools.Value[policy.Comparison](f.Gate.Call(ctx, card.NewRequest("diff_policy", policy.DiffRequest{FileID: file})))
		if err != nil {
			t.Fatal(err)
		}
		want, got := map[string]map[string]bool{}, map[string]map[string]bool{}
		for _, id := range ids {
			want[id] = observe(f, id)
		}
		for _, change := range diff.Changes {
			before := fmt.Sprint(want[change.ProductID])
			if predict(want[change.ProductID], change.Shift); fmt.Sprint(want[change.ProductID]) == before {
				t.Errorf("%s is listed with no change", change.ProductID)
			}
			if change.Ready != change.WasReady {
				flips++
			}
		}
		f.Gate.SetPolicy(next)
		for _, id := range ids {
			got[id] = observe(f, id)
		}
		if d := cmp.Diff(want, got); d != "" {
			t.Fatalf("under\n%s(-predicted +got):\n%s", text, d)
		}
		unchanged += len(ids) - len(diff.Changes)
	}
	if flips < 30 || unchanged < 10 {
		t.Errorf("%d verdicts flipped and %d products stayed the same, too few to show much", flips, unchanged)
	}
}

func TestWhatIf(t *testing.T) {
	f := start(t, Sample(t))
	titles := func(all []policy.Need) string {
		return strings.Join(tools.Convert(all, func(n policy.Need) string { return n.Title }), ",")
	}
	for _, c := range []struct {
		who             tools.Caller
		arguments, want string
	}{
		{Member, `"product_id": "PROD-002", "add": "an LLM chatbot"`, "PROD-002 +AI Security Assessment - =Threat model"},
		{Bob, `"add": "machine learning", "remove": "the REST API and firmware"`, "PROD-002 +AI Security Assessment -API Security Testing,Firmware Security Testing,Firmware image =Threat model"},
		{Member, `"answers": {"has_ai_ml": true}`, " +AI Security Assessment,Threat model - ="},
		{Alice, `"add": "AI"`, "PROD-001 + - =AI Security Assessment,Threat model"},
	} {
		p := f.Do(c.who, "preview_requirements", "{"+c.arguments+"}").(policy.Preview)
		if got := fmt.Sprintf("%s +%s -%s =%s", p.ProductID, titles(p.Added), titles(p.Removed), titles(p.Already)); got != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.arguments, got, c.want)
		}
	}
	if n := len(f.Readiness("PROD-002").RequiredServices); n != 7 {
		t.Errorf("it now has %d services", n)
	}
	for _, arguments := range []string{`{"add": "a SOAP interface"}`, `{"add": "third-party AI"}`, `{}`, `{"answers": {"has_ai": true}}`} {
		f.Refused(tools.Invalid, Member, "preview_requirements", arguments)
	}
}

func TestTermsHoldAgainstATeam(t *testing.T) {
	f := start(t, Sample(t))
	f.Do(Alice, "request_waiver", `{"product_id": "PROD-001", "requirement": "DAST", "reason": "x", "expires": "2027-02-01"}`)
	f.Gate.SetPolicy(Policy(t, `questions: [{field: users, text: x, type: number}]
scoping_rules: [{services: [DAST]}, {services: [DAST], condition: {field: users, above: 100}, basis: law, citation: Act 1}]`))
	answer := func(value string) string { return `{"product_id": "PROD-001", "answers": {"users": ` + value + `}}` }
	f.Refused(tools.Invalid, Alice, "save_product", answer("true"))
	f.Do(Alice, "save_product", answer("1e3"))
	if refusal := f.Refused(tools.Forbidden, Alice, "save_product", answer(`"5"`)); refusal.Field != "answers.users" {
		t.Error("easing the terms:", refusal)
	}
	waiver := f.Do(Reviewer, "get_assessment", `{"assessment_id": "PROD-001"}`).(assessment.Assessment).Records.Waivers[0].ID
	if refusal := f.Refused(tools.Invalid, Reviewer, "decide_waiver", `{"waiver_id": "`+waiver+`", "decision": "grant"}`); !strings.Contains(refusal.Message, "Act 1 (law)") {
		t.Error(refusal)
	}
}
