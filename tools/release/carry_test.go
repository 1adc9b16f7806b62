package release_test

import (
	"strings"
	"testing"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/rulestest"
	"prodsec/tools"
	"prodsec/tools/readiness"
	. "prodsec/tools/toolstest"
)

func TestACarriedTestAgesFromItsRealCompletion(t *testing.T) {
	t.Parallel()
	f := signed(t)
	f.withServices(`[{name: API Security Testing, valid_days: 30}]`)
	origin := &readiness.CarriedTest{Version: "6.0", CompletedAt: Start.Add(-rules.Day)}

	f.Advance(20 * rules.Day)
	f.patch("6.0.1")
	f.Advance(8 * rules.Day)
	f.patch("6.0.2")
	Same(t, "its origin", f.apiTest().Carried, origin)

	f.start("6.0.3")
	Same(t, "on its last day", f.apiTest().Carried, origin)
	f.Advance(rules.Day)
	Same(t, "after it", f.apiTest().Status, rules.ServiceNotStarted)
	Same(t, "obstacles", f.obstacles("6.0.3"), []string{apiTest + " is not complete; the last one is over 30 days old"})
	Same(t, "the version that it was carried to", f.live(), []string{"6.0.2 signed_off"})

	f.setService(apiTest, "complete")
	Same(t, "once it is done again", f.apiTest().Carried, nil)
	f.patch("6.0.3")
}

func TestAChangedAnswerStopsACarriedTest(t *testing.T) {
	t.Parallel()
	f := signed(t)
	f.start("7")
	f.Do(Admin, "carry_evidence", `{"product_id": "PROD-010"}`)
	f.Do(Reviewer, "accept_carried_evidence", `{"assessment_id": "PROD-010"}`)
	Same(t, "the stage", f.Readiness(planner).Stage, rules.StageSignOffDue)

	f.save(`"answers": {"has_internet_connectivity": false}`)
	Same(t, "why not", f.apiTest().NotCarried, "the answers have changed since the last one")
	refusal := f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	Same(t, "what stands", refusal.Details, []string{apiTest + " is not complete"})
	f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "PROD-010"}`, "not_carried")
}

func TestValidDaysInThePolicy(t *testing.T) {
	t.Parallel()
	defaults := Policy(t, string(config.DefaultPolicy))
	days := map[string]int{"Penetration Testing": 365, "SAST": 0, "DAST": 0, "SCA": 0, "Our own": 0}
	for service, want := range days {
		Same(t, service, defaults.CarryDays(service), want)
	}

	changed := Policy(t, string(config.DefaultPolicy)+"services: [{name: dast, valid_days: 14}]")
	Same(t, "DAST", changed.CarryDays("DAST"), 14)
	Same(t, "the same digest", changed.Digest == defaults.Digest, false)

	negative := string(config.DefaultPolicy) + "services: [{name: DAST, valid_days: -1}]"
	_, err := rulestest.ParsePolicy("policy.yaml", []byte(negative))
	if err == nil || !strings.Contains(err.Error(), "from 0 to") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsNotCarried(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]func(fixture){
		"with valid_days 0": func(f fixture) {
			f.withServices(`[{name: api security testing, valid_days: 0}]`)
			f.start("7")
		},
		"after a year": func(f fixture) {
			f.Advance(364 * rules.Day)
			f.start("7")
		},
		"if the answers were edited after the sign-off": func(f fixture) {
			f.save(`"answers": {"has_internet_connectivity": false}`)
			f.start("7")
		},
		"if it failed in a version that was given up": func(f fixture) {
			f.start("6.1")
			f.setService(apiTest, "failed")
			f.start("7")
		},
		"once the sign-off is revoked": func(f fixture) {
			f.start("7")
			f.Do(Reviewer, "revoke_sign_off", `{"assessment_id": "ASM-009", "reason": "x"}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := signed(t)
			before(f)
			Same(t, "the test", f.apiTest().Status, rules.ServiceNotStarted)
			f.Refused(tools.Conflict, Reviewer, "approve_patch_release", version("7"))
		})
	}
}
