package assessment_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

const smallPolicy = `
evidence_types: [{name: sbom, valid_days: 40}]
base_evidence: [sbom]
findings: {require_scan: 0}
scoping_rules:
  - {condition: {field: has_web_interface, equals: 1}, services: [DAST]}
  - {condition: {field: has_ai_ml, equals: 1}, evidence: [threat_model]}`

// needs restates smallPolicy, so that the check does not lean on the evaluator.
func needs(answers rules.Answers) []string {
	all := []string{"sbom"}
	if answers["has_web_interface"] == rules.Yes {
		all = append(all, "DAST")
	}
	if answers["has_ai_ml"] == rules.Yes {
		all = append(all, "threat_model")
	}
	return all
}

func unmet(f rules.Facts, now time.Time) (names []string) {
	a := f.Assessment
	if len(f.Version.Answers) < 2 {
		names = append(names, "an answer")
	}
	required := needs(f.Version.Answers)
	if !a.Service("DAST").FailedAt.IsZero() {
		required = append(required, "DAST")
	}
	for _, name := range required {
		accepted := slices.ContainsFunc(a.Evidence, func(e rules.Evidence) bool {
			return e.Type == name && e.Review == rules.ReviewAccepted && e.Reviewed.By != Alice.Person && (name != "sbom" || now.Sub(e.DatedAt) < 40*rules.Day)
		})
		waived := slices.ContainsFunc(a.Waivers, func(w rules.Waiver) bool {
			return w.Requirement == name && w.State == rules.WaiverGranted && w.ExpiresAt.After(now) && w.Decided.By != w.Requested.By && w.Decided.By != Alice.Person
		})
		if !accepted && !waived && a.Service(name).Status != rules.ServiceComplete {
			names = append(names, name)
		}
	}
	return names
}

// A player makes random calls about one product, which Alice owns.
type player struct {
	*rand.Rand
	*Fixture
}

func pick[T any](p player, from ...T) T { return from[p.IntN(len(from))] }

func (p player) facts(t *testing.T) (f rules.Facts) {
	t.Helper()
	if err := p.DB.Read(t.Context(), func(tx *store.Tx) (err error) { f, err = tx.Product("P"); return err }); err != nil {
		t.Fatal(err)
	}
	return f
}

func (p player) move(f rules.Facts) (tool string, arguments map[string]any) {
	evidenceID, waiverID := "EVD-0", "WVR-0"
	if a := f.Assessment; a != nil && len(a.Evidence) > 0 {
		evidenceID = a.Evidence[max(0, len(a.Evidence)-1-p.IntN(2))].ID
	}
	if a := f.Assessment; a != nil && len(a.Waivers) > 0 {
		waiverID = a.Waivers[len(a.Waivers)-1].ID
	}
	type args = map[string]any
	answers := args{pick(p, "has_web_interface", "has_ai_ml"): pick[any](p, true, true, false, false, nil)}
	switch p.IntN(20) {
	case 0, 1, 2:
		return "save_product", args{"product_id": "P", "answers": answers, "version": pick(p, "", "", "", "", "1", "2", "3")}
	case 3, 4:
		return "submit_evidence", args{"product_id": "P", "evidence_type": pick(p, "sbom", "threat_model"), "text": fmt.Sprint(p.Int())}
	case 5, 6, 7, 8:
		return "review_evidence", args{"evidence_id": evidenceID, "decision": pick(p, "accept", "accept", "accept", "accept", "reject", "withdraw"), "reason": "x"}
	case 9, 10:
		return "update_service_status", args{"product_id": "P", "service": "DAST", "status": pick(p, "running", "blocked", "failed", "complete", "complete"), "reason": "x"}
	case 11:
		expires := p.Now().Add(time.Duration(1+p.IntN(30)) * rules.Day).Format(time.DateOnly)
		return "request_waiver", args{"product_id": "P", "requirement": pick(p, "sbom", "threat_model", "DAST"), "reason": "x", "expires": expires}
	case 12, 13:
		return "decide_waiver", args{"waiver_id": waiverID, "decision": pick(p, "grant", "grant", "grant", "deny", "revoke")}
	case 14:
		return pick(p, "carry_evidence", "create_assessment"), args{"product_id": "P"}
	case 15:
		if p.IntN(8) == 0 {
			return "update_assessment_status", args{"assessment_id": "P", "status": "cancelled"}
		}
		return "accept_carried_evidence", args{"assessment_id": "P"}
	case 16:
		return "revoke_sign_off", args{"assessment_id": "P", "reason": "x"}
	default:
		return "sign_off_assessment", args{"assessment_id": "P"}
	}
}

// dropped lists what a product needed before and needs no longer.
func dropped(before, after rules.Facts) []string {
	return slices.DeleteFunc(needs(before.Version.Answers), func(name string) bool { return slices.Contains(needs(after.Version.Answers), name) })
}

func TestRandomHistoriesKeepTheInvariants(t *testing.T) {
	t.Parallel()
	signOffs, guarded := 0, 0
	for seed := range uint64(8) {
		p := player{rand.New(rand.NewPCG(seed, 7)), Empty(t)}
		p.Settings.Policy = Policy(t, smallPolicy)
		p.Configure(p.Settings)
		p.Do(Alice, "save_product", `{"name": "P", "version": "1", "answers": {"has_web_interface": true, "has_ai_ml": true}, "target_date": "2027-06-01"}`)
		before := p.facts(t)
		for step := range 300 {
			p.Advance(time.Duration(p.IntN(20)) * time.Hour)
			who := pick(p, Alice, Person("alice", tools.Admin), Reviewer, Reviewer, Admin)
			tool, arguments := p.move(before)
			if step%50 == 49 { // Alice hands the product over for a step, which must gain her nothing
				p.Do(Admin, "save_product", `{"product_id": "P", "owners": ["bob@example.com"]}`)
				who, tool, arguments = Person("alice", tools.Admin), "save_product", map[string]any{"product_id": "P", "answers": map[string]bool{"has_ai_ml": false}}
			}
			encoded, _ := json.Marshal(arguments)
			_, refusal := p.Try(who, tool, string(encoded))
			p.Do(Admin, "save_product", `{"product_id": "P", "owners": ["alice@example.com"]}`)
			after := p.facts(t)
			fail := func(why any) {
				t.Fatalf("seed %d, step %d: %s %s by %s: %v", seed, step, tool, encoded, who.Email, why)
			}

			wasSigned := before.Assessment != nil && before.Assessment.SignOff != nil
			if a := after.Assessment; a != nil && (a.Status == rules.StatusComplete) != (a.SignOff != nil) {
				fail("the status and the sign-off disagree")
			} else if a != nil && a.SignOff != nil && !wasSigned && after.Version.Name == before.Version.Name {
				if signOffs++; len(unmet(after, p.Now())) > 0 || who.Person == Alice.Person {
					fail(unmet(after, p.Now()))
				}
			}
			if lost := dropped(before, after); who.Person == Alice.Person && len(lost) > 0 {
				fail(fmt.Sprint("the owner dropped ", lost))
			}
			if refusal != nil && refusal.Code == tools.Forbidden && tool == "save_product" {
				guarded++
			}
			before = after
		}
	}
	if signOffs < 10 || guarded < 10 {
		t.Errorf("only %d sign-offs and %d attempts to shrink the scope arose", signOffs, guarded)
	}
}
