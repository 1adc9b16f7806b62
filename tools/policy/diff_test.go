package policy_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/rulestest"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/edit"
	"prodsec/tools/evidence"
	"prodsec/tools/policy"
	"prodsec/tools/readiness"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func TestDiffPredictsExactlyWhatHappens(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	random := rulestest.New(1)
	questions, _, _ := strings.Cut(random.Policy(), "scoping_rules")
	const rule = "scoping_rules: [{services: [SAST, DAST, SCA], evidence: [sbom, threat_model, firmware_image]}]"
	f.Gate.SetPolicy(Policy(t, questions+rule))
	ids := addRandomProducts(t, f, random)

	var flips, unchanged int
	for range 30 {
		text := random.Policy()
		next := Policy(t, text)
		diff, err := tools.Value[policy.Comparison](callDiff(f, next))
		if err != nil {
			t.Fatal(err)
		}

		predicted := observeAll(f, ids)
		for _, change := range diff.Changes {
			before := predicted[change.ProductID]
			after := before.shifted(*change.Shift)
			if maps.Equal(before, after) {
				t.Errorf("%s is listed with no change", change.ProductID)
			}
			predicted[change.ProductID] = after
			if change.Ready != change.WasReady {
				flips++
			}
		}
		unchanged += len(ids) - len(diff.Changes)

		f.Gate.SetPolicy(next)
		if d := cmp.Diff(predicted, observeAll(f, ids)); d != "" {
			t.Fatalf("under\n%s(-predicted +got):\n%s", text, d)
		}
	}
	if flips < 30 || unchanged < 10 {
		t.Errorf("%d verdicts flipped and %d products stayed the same, too few to show much", flips, unchanged)
	}
}

// Many of these products have the same answers and no assessment, and some of those have test findings.
func TestDiffTellsApartProductsWithTheSameAnswers(t *testing.T) {
	t.Parallel()
	f, portfolio := Varied(t, 300, 7)
	var ids []string
	for _, p := range portfolio.Products {
		if !p.IsRetired() {
			ids = append(ids, p.ID)
		}
		if !p.IsRetired() && p.AssessmentID == "" && len(ids)%5 == 0 {
			const finding = `{"product_id": %q, "service": "DAST", "title": "XSS", "severity": "medium"}`
			f.Do(Reviewer, "add_finding", fmt.Sprintf(finding, p.ID))
		}
	}
	next := Policy(t, strings.Replace(string(config.DefaultPolicy), "block_tests: [high]", "block_tests: [low]", 1))
	diff, err := tools.Value[policy.Comparison](callDiff(f, next))
	if err != nil {
		t.Fatal(err)
	}

	predicted := observeAll(f, ids)
	isCurrent := map[string]bool{} // a product's current version comes before its others
	for _, change := range diff.Changes {
		if !change.Superseded && !isCurrent[change.ProductID] {
			isCurrent[change.ProductID] = true
			predicted[change.ProductID] = predicted[change.ProductID].shifted(*change.Shift)
		}
	}
	f.Gate.SetPolicy(next)
	if d := cmp.Diff(predicted, observeAll(f, ids)); d != "" {
		t.Errorf("(-predicted +got):\n%s", d)
	}

	const cardOnly = `{"file_id": "FILE_ID", "card_only": true}`
	first := Policy(t, string(config.DefaultPolicy))
	brief := f.TryFile(Reviewer, "diff_policy", cardOnly, "policy.yaml", string(first.Frozen()))
	Same(t, "the card alone", brief.Card(f.Layout()), callDiff(f, first).Card(f.Layout()))
}

func callDiff(f *Fixture, next *rules.Policy) tools.Call {
	return f.TryFile(Reviewer, "diff_policy", `{"file_id": "FILE_ID"}`, "policy.yaml", string(next.Frozen()))
}

// addRandomProducts uses the tools to give products random answers, evidence, testing, waivers and SBOMs.
// Some of the calls do not apply, and are refused.
func addRandomProducts(t *testing.T, f *Fixture, random rulestest.Random) []string {
	t.Helper()
	feeds := scatest.Feeds(t, nil, scatest.Advisory("CVE-1", "a", "2.0.0", scatest.High))
	syncer := sca.Syncer{DB: f.DB, Gate: f.Gate, Advisories: config.Advisories{From: feeds}}
	if _, err := syncer.Sync(f.As(Admin)); err != nil {
		t.Fatal(err)
	}

	var ids []string
	for i := range 12 {
		answers, err := json.Marshal(random.Answers())
		if err != nil {
			t.Fatal(err)
		}
		saved := f.Do(Alice, "save_product", fmt.Sprintf(`{"name": "P%d", "answers": %s}`, i, answers))
		id := saved.(edit.Change).ProductID
		ids = append(ids, id)

		for range random.IntN(6) {
			acceptEvidence(t, f, id, random.Pick(rulestest.Evidence...))
			const complete = `{"product_id": %q, "service": %q, "status": "complete"}`
			_, _ = f.Try(
				Reviewer,
				"update_service_status",
				fmt.Sprintf(complete, id, random.Pick(rulestest.Services...)),
			)
		}

		const request = `{"product_id": %q, "requirement": %q, "reason": "x", "expires": "2027-02-01"}`
		_, _ = f.Try(Alice, "request_waiver", fmt.Sprintf(request, id, random.Pick(rulestest.Evidence...)))
		_, _ = f.Try(Reviewer, "decide_waiver", fmt.Sprintf(`{"waiver_id": "WVR-%03d", "decision": "grant"}`, i+1))
	}
	return ids
}

// acceptEvidence submits an SBOM as evidence of any type, and tries to accept it.
func acceptEvidence(t *testing.T, f *Fixture, product, evidenceType string) {
	t.Helper()
	arguments := fmt.Sprintf(`{"product_id": %q, "evidence_type": %q, "file_id": "FILE_ID"}`, product, evidenceType)
	call := f.TryFile(Alice, "submit_evidence", arguments, "f", scatest.SBOM("pkg:npm/a@1.0.0"))
	sent, err := tools.Value[evidence.Change](call)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = f.Try(Reviewer, "review_evidence", `{"evidence_id": "`+sent.EvidenceID+`", "decision": "accept"}`)
}

// An observation is all that a person can see of a product's verdict, as a set of lines.
type observation map[string]bool

// observeAll returns an observation for each product, by id.
func observeAll(f *Fixture, ids []string) map[string]observation {
	all := map[string]observation{}
	for _, id := range ids {
		a := f.Do(Member, "get_assessment", `{"assessment_id": "`+id+`"}`).(assessment.Assessment)
		lines := slices.Concat(verdictLines(a.Verdict == readiness.Ready, len(a.Outstanding) == 0), a.Blockers)
		for _, s := range a.RequiredServices {
			lines = append(lines, fmt.Sprint(s.Service, rules.Terms{Unwaivable: s.Unwaivable}, false))
		}
		for _, e := range a.Evidence {
			lines = append(lines, fmt.Sprint(e.Type, e.Terms, false))
		}
		for _, advice := range a.Advisory {
			lines = append(lines, fmt.Sprint(advice.Name, advice.Terms, true))
		}

		all[id] = observation{}
		all[id].add(lines)
	}
	return all
}

func (o observation) add(lines []string) {
	for _, line := range lines {
		o[line] = true
	}
}

// shifted returns what a person would see after the shift.
func (o observation) shifted(s policy.Shift) observation {
	after := maps.Clone(o)
	removed := slices.Concat(needLines(s.Removed), s.ClearedBlockers, verdictLines(s.WasReady, s.CouldSignOff))
	for _, line := range removed {
		delete(after, line)
	}
	after.add(slices.Concat(needLines(s.Added), s.NewBlockers, verdictLines(s.Ready, s.CanSignOff)))
	return after
}

func verdictLines(ready, canSignOff bool) []string {
	return []string{fmt.Sprint("ready ", ready), fmt.Sprint("sign ", canSignOff)}
}

func needLines(needs []policy.Need) []string {
	return tools.Convert(needs, func(n policy.Need) string { return fmt.Sprint(n.Name, n.Terms, n.Advisory) })
}
