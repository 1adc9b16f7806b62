package metrics_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/metrics"
	. "prodsec/tools/toolstest"
)

const (
	simulatedMonths = 4
	firstProducts   = 5
)

// Whatever happens in a month, its report agrees with a count that was kept as it happened.
// And whatever happens afterwards, that report stays the same.
func TestClosedMonthsAreRightAndNeverChange(t *testing.T) {
	t.Parallel()
	succeeded := map[string]int{}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newSimulation(t, seed, succeeded)
			closed := map[metrics.Request]metrics.Report{}
			for range simulatedMonths {
				counted := s.playMonth()
				for request, first := range closed {
					again := s.report(request)
					again.AsOf = first.AsOf
					Same(t, fmt.Sprint(request, " later"), asJSON(again), asJSON(first))
				}
				for label, want := range counted {
					request := metrics.LastWhole("month", s.Now().In(s.Settings.Zone))
					request.Label = label
					closed[request] = s.report(request)
					Same(t, fmt.Sprint(request), countsOf(closed[request].Figures), want)
				}
			}
		})
	}
	for _, a := range actions {
		if succeeded[a.name] == 0 {
			t.Errorf("%s never succeeded, so it was not tested", a.name)
		}
	}
}

// A simulation is a team that acts at random.
type simulation struct {
	team
	*rand.Rand
	observer *observer
	products int
	// touched are the products that have been picked or added since the observer last looked.
	touched   []string
	succeeded map[string]int
}

func newSimulation(tb testing.TB, seed uint64, succeeded map[string]int) *simulation {
	s := &simulation{team: newTeam(tb), Rand: rand.New(rand.NewPCG(seed, 17)), succeeded: succeeded}
	s.observer = newObserver(s.team)
	for range firstProducts {
		s.addProduct(rules.Facts{})
	}
	return s
}

// playMonth stops at the first moment of the next month. It returns the observer's counts, by label.
func (s *simulation) playMonth() map[string]counts {
	year, month, _ := s.Now().In(s.Settings.Zone).Date()
	lastMoment := time.Date(year, month+1, 1, 0, 0, 0, 0, s.Settings.Zone).Add(-time.Millisecond)
	s.act()
	for s.Now().Before(lastMoment) {
		pause := time.Duration(s.IntN(8*60)) * time.Minute
		s.observer.pass(min(pause, lastMoment.Sub(s.Now())))
		s.act()
	}
	counted := s.observer.closeMonth()
	s.observer.pass(time.Millisecond)
	return counted
}

func (s *simulation) act() {
	var drawn []action
	for _, a := range actions {
		for range a.weight {
			drawn = append(drawn, a)
		}
	}
	a := drawn[s.IntN(len(drawn))]
	if a.do(s, s.facts(s.anyProduct())) {
		s.succeeded[a.name]++
	}
	s.observer.look(s.touched)
	s.touched = nil
}

func productID(number int) string { return fmt.Sprintf("PROD-%03d", number) }

func (s *simulation) anyProduct() string {
	id := productID(1 + s.IntN(s.products))
	s.touched = append(s.touched, id)
	return id
}

func (s *simulation) daysAhead() string {
	return s.Now().AddDate(0, 0, 1+s.IntN(60)).Format(time.DateOnly)
}

// try makes a call that is often refused, and reports whether it succeeded.
func (s *simulation) try(who tools.Caller, tool, format string, args ...any) bool {
	_, refusal := s.Try(who, tool, fmt.Sprintf(format, args...))
	return refusal == nil
}

type action struct {
	name   string
	weight int
	do     func(s *simulation, f rules.Facts) (succeeded bool)
}

// onProduct is the action of a tool whose arguments need only a product's id.
func onProduct(who tools.Caller, tool string, weight int, format string) action {
	return action{
		tool,
		weight,
		func(s *simulation, f rules.Facts) bool { return s.try(who, tool, format, f.Product.ID) },
	}
}

var actions = []action{
	onProduct(Alice, "create_assessment", 3, `{"product_id": %q}`),
	onProduct(Reviewer, "sign_off_assessment", 14, `{"assessment_id": %q}`),
	onProduct(Reviewer, "revoke_sign_off", 3, `{"assessment_id": %q, "reason": "A mistake"}`),
	onProduct(
		Reviewer,
		"update_assessment_status",
		1,
		`{"assessment_id": %q, "status": "cancelled", "reason": "Dropped"}`,
	),
	onProduct(Reviewer, "retire_product", 1, `{"product_id": %q, "reason": "Sold"}`),
	onProduct(Reviewer, "restore_product", 6, `{"product_id": %q}`),
	{"merge", 1, func(s *simulation, f rules.Facts) bool {
		return s.try(Reviewer, "merge_products", `{"from": %q, "into": %q}`, f.Product.ID, s.anyProduct())
	}},
	{"submit", 8, func(s *simulation, f rules.Facts) bool {
		return s.try(Alice, "submit_evidence", diagramFormat, f.Product.ID, s.Now().Unix())
	}},
	{"change the version", 6, func(s *simulation, f rules.Facts) bool {
		return s.try(Reviewer, "save_product", `{"product_id": %q, "version": "%d"}`, f.Product.ID, 1+s.IntN(6))
	}},
	{"end the version", 2, func(s *simulation, f rules.Facts) bool {
		return s.try(Reviewer, "end_version", `{"product_id": %q, "version": %q}`, f.Product.ID, f.Version.Name)
	}},
	{"relabel", 1, func(s *simulation, f rules.Facts) bool {
		return s.try(
			Reviewer,
			"save_product",
			`{"product_id": %q, "labels": {"Tier": "%d"}}`,
			f.Product.ID,
			1+s.IntN(2),
		)
	}},
	{"change the policy", 1, func(s *simulation, _ rules.Facts) bool {
		s.adopt(1 + s.IntN(40))
		return true
	}},
	{"prune", 2, func(s *simulation, _ rules.Facts) bool { return s.DB.Prune(s.tb.Context()) == nil }},
	{"redact", 1, func(s *simulation, _ rules.Facts) bool {
		text := []string{"alice@example.com/", "granted a waiver", "Weak cipher", "signed off"}[s.IntN(4)]
		return s.TryFile(Admin, "redact", `{"reason": "Asked for"}`, "text", text).Refusal == nil
	}},
	{"register", 1, (*simulation).addProduct},
	{"review", 12, (*simulation).review},
	{"grant a waiver", 5, (*simulation).grantWaiver},
	{"revoke a waiver", 3, (*simulation).revokeWaiver},
	{"add a finding", 2, (*simulation).addFinding},
	{"scan", 5, (*simulation).scan},
	{"decide on a finding", 6, (*simulation).decideFinding},
}

func (s *simulation) addProduct(rules.Facts) bool {
	s.products++
	s.touched = append(s.touched, productID(s.products))
	s.register(fmt.Sprint("Product ", s.products), fmt.Sprint(1+s.products%2))
	return true
}

func (s *simulation) review(f rules.Facts) bool {
	if f.Assessment == nil || len(f.Assessment.Unreviewed()) == 0 {
		return false
	}
	decision := []string{"accept", "accept", "reject"}[s.IntN(3)]
	const format = `{"evidence_id": %q, "decision": %q, "reason": "I looked"}`
	return s.try(Reviewer, "review_evidence", format, f.Assessment.Unreviewed()[0].ID, decision)
}

func (s *simulation) grantWaiver(f rules.Facts) bool {
	const format = `{"product_id": %q, "requirement": "diagram", "reason": "Later", "expires": %q}`
	return s.try(Alice, "request_waiver", format, f.Product.ID, s.daysAhead()) &&
		s.decideLastWaiver(s.facts(f.Product.ID), "grant")
}

func (s *simulation) revokeWaiver(f rules.Facts) bool { return s.decideLastWaiver(f, "revoke") }

func (s *simulation) decideLastWaiver(f rules.Facts, decision string) bool {
	if f.Assessment == nil || len(f.Assessment.Waivers) == 0 {
		return false
	}
	last := f.Assessment.Waivers[len(f.Assessment.Waivers)-1]
	return s.try(Reviewer, "decide_waiver", `{"waiver_id": %q, "decision": %q, "reason": "So"}`, last.ID, decision)
}

func (s *simulation) addFinding(f rules.Facts) bool {
	const format = `{"product_id": %q, "service": "SAST", "title": "Weak cipher", "severity": "low"}`
	if !s.try(Reviewer, "add_finding", format, f.Product.ID) {
		return false
	}
	s.observer.month(f.Product.ID).FindingsOpened++
	return true
}

// scan finds some of four faults, so it opens, fixes and reopens findings.
func (s *simulation) scan(f rules.Facts) bool {
	const (
		report = `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [%s]}]}`
		result = `{"ruleId": "R%d", "level": "note", "message": {"text": "Unsafe"}}`
	)
	var results []string
	for rule := range 4 {
		if s.IntN(2) == 0 {
			results = append(results, fmt.Sprintf(result, rule))
		}
	}
	arguments := asJSON(card.Args{"product_id": f.Product.ID, "service": "SAST", "scope": "app", "file_id": "FILE_ID"})
	content := fmt.Sprintf(report, strings.Join(results, ","))
	call := s.TryFile(Pipeline(f.Product.ID), "add_results", arguments, "scan.sarif", content)
	if call.Refusal != nil {
		return false
	}
	s.observer.month(f.Product.ID).FindingsOpened += clitest.Decode[struct{ New int }](s.tb, asJSON(call.Value)).New
	return true
}

func (s *simulation) decideFinding(f rules.Facts) bool {
	filter := store.TestFindingFilter{ProductID: f.Product.ID}
	all := read(s.team, func(tx *store.Tx) ([]rules.TestFinding, error) { return tx.TestFindings(filter) })
	if len(all) == 0 {
		return false
	}
	picked := all[s.IntN(len(all))]
	arguments := card.Args{"finding_id": picked.ID(), "version": picked.Version, "reason": "I looked"}
	maps.Copy(arguments, []card.Args{
		{"decision": "fixed"},
		{"decision": "open"},
		{"decision": "false_positive"},
		{"decision": "accepted", "until": s.daysAhead()},
	}[s.IntN(4)])
	return s.try(Reviewer, "decide_finding", "%s", asJSON(arguments))
}
