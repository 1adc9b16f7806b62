package assessment_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	. "prodsec/tools/toolstest"
)

const smallPolicy = `
evidence_types: [{name: sbom, valid_days: 40}]
base_evidence: [sbom]
findings: {require_scan: 0}
scoping_rules:
  - {condition: {field: has_web_interface, equals: 1}, services: [DAST]}
  - {condition: {field: has_ai_ml, equals: 1}, evidence: [threat_model]}`

// Whatever is called and in whatever order, a sign-off has every requirement met, and the owner approves nothing.
func TestRandomHistoriesKeepTheInvariants(t *testing.T) {
	t.Parallel()
	var signOffs, refusedShrinks int
	for seed := range uint64(8) {
		h := newRandomHistory(t, seed)
		for step := range 300 {
			if err := h.step(step); err != nil {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
		}
		signOffs += h.signOffs
		refusedShrinks += h.refusedShrinks
	}
	if signOffs < 10 || refusedShrinks < 10 {
		t.Errorf("there were only %d sign-offs and %d attempts to shrink the scope", signOffs, refusedShrinks)
	}
}

// A randomHistory makes random calls about the product P, which Alice owns.
type randomHistory struct {
	*rand.Rand
	*Fixture
	t *testing.T
	// facts are the product's after the last step.
	facts rules.Facts

	signOffs       int
	refusedShrinks int
}

func newRandomHistory(t *testing.T, seed uint64) *randomHistory {
	t.Helper()
	h := &randomHistory{Rand: rand.New(rand.NewPCG(seed, 7)), Fixture: Empty(t), t: t}
	h.Settings.Policy = Policy(t, smallPolicy)
	h.Configure(h.Settings)
	h.Do(Alice, "save_product", `{"name": "P", "version": "1", "target_date": "2027-06-01",
		"answers": {"has_web_interface": true, "has_ai_ml": true}}`)
	h.loadFacts()
	return h
}

func (h *randomHistory) loadFacts() {
	h.t.Helper()
	err := h.DB.Read(h.t.Context(), func(tx *store.Tx) error {
		var err error
		h.facts, err = tx.Product("P")
		return err
	})
	if err != nil {
		h.t.Fatal(err)
	}
}

// step makes one call, and returns an error if it broke an invariant.
func (h *randomHistory) step(n int) error {
	h.Advance(time.Duration(h.IntN(20)) * time.Hour)
	aliceAsAdmin := Person("alice", tools.Admin)
	who := oneOf(h.Rand, Alice, aliceAsAdmin, Reviewer, Reviewer, Admin)
	request := h.randomRequest()
	if n%50 == 49 { // Bob owns the product for one step, which must not let Alice shrink its scope
		h.Do(Admin, "save_product", `{"product_id": "P", "owners": ["bob@example.com"]}`)
		who = aliceAsAdmin
		request = card.NewRequest("save_product", object{"product_id": "P", "answers": object{"has_ai_ml": false}})
	}

	_, refusal := h.Try(who, request.Tool, string(request.Arguments))
	if refusal != nil && refusal.Code == tools.Forbidden && request.Tool == "save_product" {
		h.refusedShrinks++
	}
	h.Do(Admin, "save_product", `{"product_id": "P", "owners": ["alice@example.com"]}`)

	before := h.facts
	h.loadFacts()
	if err := h.checkInvariants(who, before, h.facts); err != nil {
		return fmt.Errorf("%s %s by %s: %w", request.Tool, request.Arguments, who.Email, err)
	}
	return nil
}

func (h *randomHistory) checkInvariants(who tools.Caller, before, after rules.Facts) error {
	isOwner := who.Person == Alice.Person
	isComplete := after.Assessment != nil && after.Assessment.Status == rules.StatusComplete
	if isComplete != hasSignOff(after) {
		return errors.New("the status and the sign-off disagree")
	}

	if hasSignOff(after) && !hasSignOff(before) && after.Version.Name == before.Version.Name {
		h.signOffs++
		if unmet := unmetRequirements(after, h.Now()); len(unmet) > 0 {
			return fmt.Errorf("it was signed off without %v", unmet)
		}
		if isOwner {
			return errors.New("the owner signed off")
		}
	}

	stillRequired := requiredBySmallPolicy(after)
	for _, name := range requiredBySmallPolicy(before) {
		if isOwner && !slices.Contains(stillRequired, name) {
			return fmt.Errorf("the owner dropped %s", name)
		}
	}
	return nil
}

func hasSignOff(f rules.Facts) bool { return f.Assessment != nil && f.Assessment.SignOff != nil }

// requiredBySmallPolicy repeats the rules of smallPolicy, so that the check does not depend on the evaluator.
func requiredBySmallPolicy(f rules.Facts) []string {
	required := []string{"sbom"}
	if f.Version.Answers["has_web_interface"] == rules.Yes {
		required = append(required, "DAST")
	}
	if f.Version.Answers["has_ai_ml"] == rules.Yes {
		required = append(required, "threat_model")
	}
	return required
}

func unmetRequirements(f rules.Facts, now time.Time) []string {
	var unmet []string
	if len(f.Version.Answers) < 2 {
		unmet = append(unmet, "an answer")
	}
	required := requiredBySmallPolicy(f)
	if !f.Assessment.Service("DAST").FailedAt.IsZero() {
		required = append(required, "DAST")
	}
	for _, name := range required {
		if !isRequirementMet(f.Assessment, name, now) {
			unmet = append(unmet, name)
		}
	}
	return unmet
}

// isRequirementMet does not count what Alice approved, or a waiver that its requester granted.
func isRequirementMet(a *rules.Assessment, name string, now time.Time) bool {
	for _, e := range a.Evidence {
		isAccepted := e.Review == rules.ReviewAccepted && e.Reviewed.By != Alice.Person
		isExpired := name == "sbom" && now.Sub(e.DatedAt) >= 40*rules.Day
		if e.Type == name && isAccepted && !isExpired {
			return true
		}
	}
	for _, w := range a.Waivers {
		isInForce := w.State == rules.WaiverGranted && w.ExpiresAt.After(now)
		isIndependent := w.Decided.By != w.Requested.By && w.Decided.By != Alice.Person
		if w.Requirement == name && isInForce && isIndependent {
			return true
		}
	}
	return a.Service(name).Status == rules.ServiceComplete
}

// An object is a JSON object.
type object = map[string]any

func oneOf[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// recentIDs returns the id of one of the last two pieces of evidence, and the id of the last waiver.
func (h *randomHistory) recentIDs() (evidenceID, waiverID string) {
	evidenceID = "EVD-0"
	waiverID = "WVR-0"
	a := h.facts.Assessment
	if a != nil && len(a.Evidence) > 0 {
		evidenceID = a.Evidence[max(0, len(a.Evidence)-1-h.IntN(2))].ID
	}
	if a != nil && len(a.Waivers) > 0 {
		waiverID = a.Waivers[len(a.Waivers)-1].ID
	}
	return evidenceID, waiverID
}

// randomRequest repeats the choices that lead to a sign-off, to make them more likely.
func (h *randomHistory) randomRequest() card.Request {
	r := h.Rand
	evidenceID, waiverID := h.recentIDs()
	question := oneOf(r, "has_web_interface", "has_ai_ml")
	answer := oneOf[any](r, true, true, false, false, nil)

	switch r.IntN(20) {
	case 0, 1, 2:
		return card.NewRequest("save_product", object{
			"product_id": "P",
			"answers":    object{question: answer},
			"version":    oneOf(r, "", "", "", "", "1", "2", "3"),
		})
	case 3, 4:
		return card.NewRequest("submit_evidence", card.Args{
			"product_id":    "P",
			"evidence_type": oneOf(r, "sbom", "threat_model"),
			"text":          fmt.Sprint(r.Int()),
		})
	case 5, 6, 7, 8:
		return card.NewRequest("review_evidence", card.Args{
			"evidence_id": evidenceID,
			"decision":    oneOf(r, "accept", "accept", "accept", "accept", "reject", "withdraw"),
			"reason":      "x",
		})
	case 9, 10:
		return card.NewRequest("update_service_status", card.Args{
			"product_id": "P",
			"service":    "DAST",
			"status":     oneOf(r, "running", "blocked", "failed", "complete", "complete"),
			"reason":     "x",
		})
	case 11:
		expires := h.Now().Add(time.Duration(1+r.IntN(30)) * rules.Day)
		return card.NewRequest("request_waiver", card.Args{
			"product_id":  "P",
			"requirement": oneOf(r, "sbom", "threat_model", "DAST"),
			"reason":      "x",
			"expires":     expires.Format(time.DateOnly),
		})
	case 12, 13:
		decision := oneOf(r, "grant", "grant", "grant", "deny", "revoke")
		return card.NewRequest("decide_waiver", card.Args{"waiver_id": waiverID, "decision": decision})
	case 14:
		return card.NewRequest(oneOf(r, "carry_evidence", "create_assessment"), card.Args{"product_id": "P"})
	case 15:
		if r.IntN(8) == 0 {
			return card.NewRequest("update_assessment_status", card.Args{"assessment_id": "P", "status": "cancelled"})
		}
		return card.NewRequest("accept_carried_evidence", card.Args{"assessment_id": "P"})
	case 16:
		return card.NewRequest("revoke_sign_off", card.Args{"assessment_id": "P", "reason": "x"})
	default:
		return card.NewRequest("sign_off_assessment", card.Args{"assessment_id": "P"})
	}
}
