package rules_test

import (
	"testing"

	"prodsec/rules"
)

func TestStage(t *testing.T) {
	policy := parse(t, `
evidence_types: [{name: sbom, valid_days: 30}]
base_evidence: [sbom]
findings: {require_scan: 0}
scoping_rules:
  - {id: WEB, condition: {field: has_web_interface, equals: 1}, services: [SAST]}`)
	const open, complete = rules.StatusInProgress, rules.StatusComplete
	good := []rules.Evidence{sbom(rules.ReviewAccepted, 5)}
	expired := []rules.Evidence{sbom(rules.ReviewAccepted, 40)}
	passed := sast(rules.ServiceComplete)
	reset := sast(rules.ServiceFailed, rules.ServiceNotStarted)
	signed := &rules.SignOff{Signed: rules.Act{At: ago(4)}}

	for name, c := range map[string]struct {
		record *rules.Assessment
		want   rules.Stage
	}{
		"no assessment":           {nil, rules.StageIntake},
		"tested without evidence": {&rules.Assessment{Status: open, Services: passed}, rules.StageIntake},
		"cancelled": {
			&rules.Assessment{Status: rules.StatusCancelled, Evidence: good, Services: passed},
			rules.StageIntake,
		},
		"nothing begun": {&rules.Assessment{Status: open, Evidence: good}, rules.StageReady},
		"running": {
			&rules.Assessment{Status: open, Evidence: good, Services: sast(rules.ServiceRunning)},
			rules.StageTesting,
		},
		"reset after a failure": {
			&rules.Assessment{Status: open, Evidence: good, Services: reset},
			rules.StageTesting,
		},
		"passed": {&rules.Assessment{Status: open, Evidence: good, Services: passed}, rules.StageSignOffDue},
		"waived": {
			&rules.Assessment{Status: open, Evidence: good, Waivers: waiver("SAST", rules.WaiverGranted, 3)},
			rules.StageSignOffDue,
		},
		"signed": {
			&rules.Assessment{Status: complete, Evidence: good, Services: passed, SignOff: signed},
			rules.StageSignedOff,
		},
		"signed, and its evidence has expired": {
			&rules.Assessment{Status: complete, Evidence: expired, Services: passed, SignOff: signed},
			rules.StageAtRisk,
		},
		"signed before a service was required": {
			&rules.Assessment{Status: complete, Evidence: good, SignOff: signed},
			rules.StageAtRisk,
		},
		"marked complete with no signature": {
			&rules.Assessment{Status: complete, Evidence: good, Services: passed},
			rules.StageReady,
		},
	} {
		facts := rules.Facts{
			Product:    rules.Product{Owners: []rules.Person{{Email: "alice@example.com"}}},
			Version:    rules.Version{Answers: rules.Answers{"has_web_interface": rules.Yes}},
			Assessment: c.record,
		}
		if got := rules.StageOf(facts, policy.Evaluate(facts, now)); got != c.want {
			t.Errorf("%s: the stage is %s, want %s", name, got, c.want)
		}
	}
}

func TestEveryStageHasWords(t *testing.T) {
	for _, stage := range rules.Stages {
		if stage.Words() == "" {
			t.Errorf("%s has no words", stage)
		}
	}
}
