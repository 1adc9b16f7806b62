package portfolio_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/intake"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// A simulation is a team that acts at random, on a few of a portfolio's products.
type simulation struct {
	*Fixture
	*rand.Rand
	tb       testing.TB
	products []string
	deck     []action
	// succeeded counts the actions, by name.
	succeeded map[string]int
	// isAffected says whether the last sync gave the SBOMs any findings.
	isAffected bool
}

func newSimulation(tb testing.TB, f *Fixture, seed uint64, products ...string) *simulation {
	random := rand.New(rand.NewPCG(seed, 19))
	return &simulation{Fixture: f, Rand: random, tb: tb, products: products, succeeded: map[string]int{}}
}

func inspect[T any](s *simulation, read func(*tools.Context) (T, error)) T {
	s.tb.Helper()
	readIn := func(tx *store.Tx) (T, error) { return read(s.Gate.Inspect(tx)) }
	value, err := store.ReadValue(s.tb.Context(), s.DB, readIn)
	if err != nil {
		s.tb.Fatal(err)
	}
	return value
}

func (s *simulation) facts(productID string) rules.Facts {
	return inspect(s, func(c *tools.Context) (rules.Facts, error) { return c.Product(productID) })
}

// act takes one action, on any product that allows it, and says what it did.
func (s *simulation) act() string {
	a := s.draw()
	for _, i := range s.Perm(len(s.products)) {
		if a.do(s, s.facts(s.products[i])) {
			s.succeeded[a.name]++
			return a.name + " on " + s.products[i]
		}
	}
	return a.name + ", which was refused"
}

// draw deals the actions from a shuffled deck, so that chance leaves none out.
func (s *simulation) draw() action {
	if len(s.deck) == 0 {
		for _, a := range actions {
			s.deck = append(s.deck, slices.Repeat([]action{a}, a.weight)...)
		}
		s.Shuffle(len(s.deck), reflect.Swapper(s.deck))
	}
	a := s.deck[0]
	s.deck = s.deck[1:]
	return a
}

// try makes a call that is often refused, and reports whether it succeeded.
func (s *simulation) try(who tools.Caller, tool, format string, args ...any) bool {
	_, refusal := s.Try(who, tool, fmt.Sprintf(format, args...))
	return refusal == nil
}

func (s *simulation) daysAhead() string {
	return s.Now().AddDate(0, 0, 1+s.IntN(40)).Format(time.DateOnly)
}

type action struct {
	name   string
	weight int
	do     func(s *simulation, f rules.Facts) (succeeded bool)
}

// onProduct is the action of a tool that takes a product's id, and other arguments that are one of the choices.
func onProduct(tool string, weight int, format string, choices ...string) action {
	return action{tool, weight, func(s *simulation, f rules.Facts) bool {
		if len(choices) == 0 {
			return s.try(Admin, tool, format, f.Product.ID)
		}
		choice := strings.ReplaceAll(pick(s.Rand, choices...), "DAY", s.daysAhead())
		return s.try(Admin, tool, format, f.Product.ID, choice)
	}}
}

var actions = []action{
	onProduct("create_assessment", 4, `{"product_id": %q, "target_date": %q}`, "DAY"),
	onProduct("save_product", 6, `{"product_id": %q, %s}`,
		`"version": "7.1"`, `"version": "7.2"`, `"labels": {"Tier": "1"}`, `"labels": {"Tier": "2"}`,
		`"owners": ["bob@example.com"]`, `"owners": ["Al <alice@example.com>", "U0ZED"]`, `"environment": "GCP"`,
		`"type": "Backend Service"`, `"answers": {"has_ai_ml": false, "has_third_party_components": false}`,
		`"answers": {"has_rest_api": true, "has_third_party_components": true}`),
	onProduct("update_assessment_status", 1, `{"assessment_id": %q, "status": "cancelled", "reason": "Dropped"}`),
	onProduct("update_service_status", 4,
		`{"product_id": %q, "service": "API Security Testing", "status": %q, "reason": "So"}`,
		"running", "running", "failed", "blocked"),
	onProduct("retire_product", 1, `{"product_id": %q, "reason": "Sold"}`),
	onProduct("restore_product", 6, `{"product_id": %q}`),
	onProduct("assign_assessment", 2, `{"assessment_id": %q, "to": %q}`, "riley@example.com", "carol@example.com"),
	onProduct("add_comment", 2, `{"product_id": %q, "text": "Which port?"}`),
	onProduct("carry_evidence", 2, `{"product_id": %q}`),
	onProduct("add_finding", 2,
		`{"product_id": %q, "service": "DAST", "title": "XSS", "severity": %q}`, "high", "medium"),
	{"triage", 4, (*simulation).triage},
	{"submit and review", 4, (*simulation).submitLink},
	{"submit an SBOM", 4, (*simulation).submitSBOM},
	{"waive", 3, (*simulation).waive},
	{"accept a finding", 3, (*simulation).acceptFinding},
	{"sign off and move on", 5, (*simulation).signOff},
	{"revoke", 1, (*simulation).revoke},
	{"sync", 3, (*simulation).sync},
	{"change the policy", 1, (*simulation).changePolicy},
	{"merge", 1, func(s *simulation, f rules.Facts) bool {
		name := fmt.Sprint("Twin ", s.Uint32())
		return !f.Product.IsRetired() &&
			s.try(Admin, "save_product", `{"name": %q, "owners": ["bob@example.com"]}`, name) &&
			s.try(Admin, "merge_products", `{"from": %q, "into": %q}`, name, f.Product.ID)
	}},
	{"redact", 1, func(s *simulation, _ rules.Facts) bool {
		text := pick(s.Rand, "wiki.example.com/old", "Bob Martinez")
		return s.TryFile(Admin, "redact", `{"reason": "Asked for"}`, "text", text).Refusal == nil
	}},
	{"erase evidence", 1, func(s *simulation, f rules.Facts) bool {
		return f.Assessment != nil && len(f.Assessment.Evidence) > 0 &&
			s.try(Admin, "redact", `{"reason": "Wrong", "evidence_id": %q}`, pick(s.Rand, f.Assessment.Evidence...).ID)
	}},
	{"prune", 1, func(s *simulation, _ rules.Facts) bool { return s.DB.Prune(s.tb.Context()) == nil }},
	{"let time pass", 12, func(s *simulation, _ rules.Facts) bool {
		s.Advance(pick(s.Rand, time.Millisecond, time.Hour, -2*rules.Day, 3*rules.Day, 14*rules.Day, 45*rules.Day))
		return true
	}},
}

func (s *simulation) submitLink(f rules.Facts) bool {
	const format = `{"product_id": %q, "evidence_type": %q, "url": "https://wiki.example.com/%s%d"}`
	kind := pick(s.Rand, "architecture_diagram", "threat_model")
	if !s.try(Admin, "submit_evidence", format, f.Product.ID, kind, pick(s.Rand, "old", "new"), s.Uint32()) {
		return false
	}
	s.review(f.Product.ID, pick(s.Rand, "accept", "reject", ""))
	return true
}

// review decides all that awaits review. The empty decision is refused.
func (s *simulation) review(productID, decision string) {
	for _, e := range s.facts(productID).Assessment.Unreviewed() {
		s.try(Reviewer, "review_evidence", `{"evidence_id": %q, "decision": %q, "reason": "So"}`, e.ID, decision)
	}
}

func (s *simulation) submitSBOM(f rules.Facts) bool {
	arguments := fmt.Sprintf(`{"product_id": %q, "evidence_type": "sbom", "file_id": "FILE_ID"}`, f.Product.ID)
	sbom := scatest.SBOM(pick(s.Rand, "pkg:npm/logger@2.14.1", "pkg:npm/parser@1.0.0"), "pkg:pypi/torch@2.0.0")
	if s.TryFile(Admin, "submit_evidence", arguments, "bom.json", sbom).Refusal != nil {
		return false
	}
	s.review(f.Product.ID, "accept")
	return true
}

func (s *simulation) triage(f rules.Facts) bool {
	blocking := s.Gate.Policy().Blocking(f, s.Now())
	const format = `{"product_id": %q, "id": %q, "decision": "accepted", "until": %q, "reason": "So"}`
	return len(blocking) > 0 &&
		s.try(Reviewer, "triage_vulnerability", format, f.Product.ID, blocking[0].IDs[0], s.daysAhead())
}

func (s *simulation) waive(f rules.Facts) bool {
	const format = `{"product_id": %q, "requirement": %q, "reason": "Later", "expires": %q}`
	requirement := pick(s.Rand, "architecture_diagram", "test_credentials", "API Security Testing")
	if !s.try(Admin, "request_waiver", format, f.Product.ID, requirement, s.daysAhead()) {
		return false
	}
	waivers := s.facts(f.Product.ID).Assessment.Waivers
	return s.IntN(3) == 0 ||
		s.try(Reviewer, "decide_waiver", `{"waiver_id": %q, "decision": "grant"}`, waivers[len(waivers)-1].ID)
}

func (s *simulation) acceptFinding(f rules.Facts) bool {
	all := inspect(s, func(c *tools.Context) ([]rules.TestFinding, error) {
		return c.TestFindings(store.TestFindingFilter{ProductID: f.Product.ID})
	})
	const format = `{"finding_id": %q, "version": %q, "decision": "accepted", "until": %q, "reason": "So"}`
	accepted := false
	for _, found := range all {
		accepted = s.try(Reviewer, "decide_finding", format, found.ID(), found.Version, s.daysAhead()) || accepted
	}
	return accepted
}

// signOff supplies what the version needs. It then often opens the next one, which may be a patch release.
func (s *simulation) signOff(f rules.Facts) bool {
	id := f.Product.ID
	if f.Assessment == nil || !f.Assessment.Status.Open() {
		return false
	}
	verdict := s.Gate.Policy().Evaluate(f, s.Now())
	for _, q := range verdict.Unanswered {
		s.try(Admin, "save_product", `{"product_id": %q, "answers": {%q: false}}`, id, q.Field)
	}
	for _, e := range verdict.Evidence {
		const format = `{"product_id": %q, "evidence_type": %q, "url": "https://vault.example.com/%d"}`
		if !e.State.Met() {
			s.try(Admin, "submit_evidence", format, id, e.Name, s.Uint32())
		}
	}
	s.review(id, "accept")
	const complete = `{"product_id": %q, "service": %q, "status": "complete"}`
	for _, service := range verdict.Services {
		s.try(Reviewer, "update_service_status", complete, id, service.Name)
	}
	if !s.try(Reviewer, "sign_off_assessment", `{"assessment_id": %q}`, id) {
		return false
	}
	if s.IntN(3) > 0 {
		s.try(Admin, "save_product", `{"product_id": %q, "version": "8.%d"}`, id, s.Uint32())
		s.try(Admin, "create_assessment", `{"product_id": %q}`, id)
	}
	return true
}

// revoke revokes the oldest sign-off, which may be that of an earlier version.
func (s *simulation) revoke(f rules.Facts) bool {
	all := inspect(s, func(c *tools.Context) ([]rules.Facts, error) { return c.AssessmentsOf(f.Product.ID) })
	return slices.ContainsFunc(all, func(f rules.Facts) bool {
		return s.try(Reviewer, "revoke_sign_off", `{"assessment_id": %q, "reason": "A mistake"}`, f.Assessment.ID)
	})
}

// sync publishes the advisories, or corrects them so that they affect no SBOM, in turns.
func (s *simulation) sync(rules.Facts) bool {
	s.isAffected = !s.isAffected
	fixed := "0.1.0"
	if s.isAffected {
		fixed = "3.0.0"
	}
	feeds := scatest.Feeds(s.tb, nil,
		scatest.Advisory("CVE-2027-0001", "logger", fixed, scatest.Critical),
		scatest.Advisory("CVE-2027-0002", "parser", fixed, pick(s.Rand, scatest.High, scatest.Critical)))
	syncer := sca.Syncer{DB: s.DB, Gate: s.Gate, Advisories: config.Advisories{From: feeds}, Force: true}
	synced, err := syncer.Sync(s.As(Admin))
	return err == nil && len(synced.Failed) == 0
}

func (s *simulation) changePolicy(rules.Facts) bool {
	text := strings.NewReplacer(
		"valid_days: 365", fmt.Sprint("valid_days: ", pick(s.Rand, 30, 365)),
		"stalled_after_days: 14", fmt.Sprint("stalled_after_days: ", pick(s.Rand, 2, 14)),
	).Replace(string(config.DefaultPolicy))
	s.Gate.SetPolicy(Policy(s.tb, text))
	call := s.Gate.Call(s.As(Admin), card.NewRequest("adopt_policy", struct{}{}))
	return call.Refusal == nil && intake.FollowSignals(s.tb.Context(), s.DB, s.Gate) == nil
}
