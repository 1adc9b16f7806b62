package rules_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"prodsec/rules"
	"prodsec/rules/rulestest"
)

var now = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func ago(days int) time.Time { return now.Add(-time.Duration(days) * rules.Day) }

func sbom(review rules.Review, age int) rules.Evidence {
	act := rules.Act{At: ago(age)}
	return rules.Evidence{
		ID:        fmt.Sprint(review, age),
		Type:      "sbom",
		Review:    review,
		Submitted: act,
		Reviewed:  act,
		DatedAt:   act.At,
	}
}

func sast(steps ...rules.ServiceStatus) []rules.Service {
	s := rules.Service{Name: "SAST"}
	for _, status := range steps {
		s.Update(status, rules.Security, rules.Act{At: ago(2)})
	}
	return []rules.Service{s}
}

func waiver(requirement string, state rules.WaiverState, daysLeft int) []rules.Waiver {
	return []rules.Waiver{
		{Requirement: requirement, State: state, Requested: rules.Act{At: ago(9)}, ExpiresAt: ago(-daysLeft)},
	}
}

func TestEvaluate(t *testing.T) {
	policy := parse(t, `
evidence_types: [{name: sbom, valid_days: 30}]
base_evidence: [sbom]
findings: {require_scan: 0}
scoping_rules:
  - {id: WEB, condition: {field: has_web_interface, equals: 1}, services: [SAST]}
  - {id: API, condition: {field: has_rest_api, equals: 1}, services: [SAST]}`)
	const accepted, pending, rejected = rules.ReviewAccepted, rules.ReviewPending, rules.ReviewRejected
	type evidence = []rules.Evidence
	web := rules.Answers{"has_web_interface": rules.Yes}
	neither := rules.Answers{"has_web_interface": rules.No, "has_rest_api": rules.No}
	good := evidence{sbom(accepted, 5)}
	signed := &rules.SignOff{Signed: rules.Act{At: ago(4)}}
	stalled := []rules.Service{{Name: "SAST", Status: rules.ServiceRunning, Changed: rules.Act{At: ago(15)}}}

	for name, c := range map[string]struct {
		answers rules.Answers
		record  rules.Assessment
		want    string // the verdict, then each blocker's kind, party and age in days
	}{
		"an unknown that could add nothing": {
			answers: web,
			record:  rules.Assessment{Evidence: good},
			want:    "ready",
		},
		"an unknown that could add a service": {
			answers: rules.Answers{"has_web_interface": rules.No},
			record:  rules.Assessment{Evidence: good},
			want:    "not, unanswered team 50",
		},
		"nothing sent": {
			answers: web,
			record:  rules.Assessment{},
			want:    "not, evidence_missing team 50",
		},
		"submitted is not accepted": {
			answers: web,
			record:  rules.Assessment{Evidence: evidence{sbom(pending, 3)}},
			want:    "not, evidence_awaiting_review security 3",
		},
		"rejected": {
			answers: web,
			record:  rules.Assessment{Evidence: evidence{sbom(rejected, 3)}},
			want:    "not, evidence_rejected team 3",
		},
		"sent again after a rejection": {
			answers: web,
			record:  rules.Assessment{Evidence: evidence{sbom(rejected, 3), sbom(pending, 1)}},
			want:    "not, evidence_awaiting_review security 1",
		},
		"only accepted evidence supersedes": {
			answers: web,
			record:  rules.Assessment{Evidence: evidence{sbom(accepted, 5), sbom(rejected, 3), sbom(pending, 1)}},
			want:    "ready",
		},
		"expired at the very moment": {
			answers: web,
			record:  rules.Assessment{Evidence: evidence{sbom(accepted, 30)}},
			want:    "not, evidence_expired team 0",
		},
		"superseded evidence does not return": {
			answers: web,
			record:  rules.Assessment{Evidence: evidence{sbom(accepted, 5), sbom(accepted, 40)}},
			want:    "not, evidence_expired team 10",
		},
		"a cancelled assessment does not count": {
			answers: web,
			record:  rules.Assessment{Status: rules.StatusCancelled, Evidence: good},
			want:    "not, evidence_missing team 60",
		},
		"waived": {
			answers: web,
			record:  rules.Assessment{Waivers: waiver("sbom", rules.WaiverGranted, 1)},
			want:    "ready",
		},
		"a waiver lapses at the very moment": {
			answers: web,
			record:  rules.Assessment{Waivers: waiver("sbom", rules.WaiverGranted, 0)},
			want:    "not, evidence_missing team 0",
		},
		"a waiver asked for is security's": {
			answers: web,
			record:  rules.Assessment{Waivers: waiver("sbom", rules.WaiverRequested, 5)},
			want:    "not, evidence_missing security 9",
		},
		"a revoked waiver": {
			answers: web,
			record:  rules.Assessment{Waivers: waiver("sbom", rules.WaiverRevoked, 5)},
			want:    "not, evidence_missing team 50",
		},
		"blocked, by whoever must act": {
			answers: web,
			record:  rules.Assessment{Evidence: good, Services: sast(rules.ServiceBlocked)},
			want:    "ready, service_blocked security 2",
		},
		"a failure outlives the answers": {
			answers: neither,
			record:  rules.Assessment{Evidence: good, Services: sast(rules.ServiceFailed)},
			want:    "ready, service_failed team 2",
		},
		"a failure outlives a restart": {
			answers: web,
			record:  rules.Assessment{Evidence: good, Services: sast(rules.ServiceFailed, rules.ServiceRunning)},
			want:    "ready, service_failed security 2",
		},
		"completion clears a failure": {
			answers: web,
			record:  rules.Assessment{Evidence: good, Services: sast(rules.ServiceFailed, rules.ServiceComplete)},
			want:    "ready",
		},
		"a waiver excuses a failure": {
			answers: neither,
			record: rules.Assessment{
				Evidence: good,
				Services: sast(rules.ServiceFailed),
				Waivers:  waiver("SAST", rules.WaiverGranted, 1),
			},
			want: "ready",
		},
		"stalled": {
			answers: web,
			record:  rules.Assessment{Evidence: good, Services: stalled},
			want:    "ready, service_stalled security 15",
		},
		"a waiver lapses under a sign-off": {
			answers: web,
			record: rules.Assessment{
				Status:   rules.StatusComplete,
				SignOff:  signed,
				Evidence: good,
				Waivers:  waiver("SAST", rules.WaiverGranted, -1),
			},
			want: "ready, waiver_lapsed security 1",
		},
	} {
		c.record.OpenedAt = ago(50)
		facts := rules.Facts{
			Product:    rules.Product{Owners: []rules.Person{{Email: "a@example.com"}}},
			Version:    rules.Version{Answers: c.answers, CreatedAt: ago(60)},
			Assessment: &c.record,
		}
		if got := summarize(policy.Evaluate(facts, now)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func summarize(v rules.Verdict) string {
	summary := "not"
	if v.Ready {
		summary = "ready"
	}
	for _, b := range v.Blockers {
		summary += fmt.Sprintf(", %s %s %d", b.Kind, b.WaitingOn, now.Sub(b.Since)/rules.Day)
	}
	return summary
}

func TestRequirementsNameEveryRule(t *testing.T) {
	policy := parse(t, `scoping_rules:
  - id: WEB
    description: web
    condition: {field: has_web_interface, equals: 1}
    services: [SAST, DAST]
    evidence: [threat_model]
  - id: OFF
    description: offline
    condition: {field: has_internet_connectivity, equals: 0}
    services: [sast]
    evidence: [threat_model]`)
	want := rules.Scope{
		Services: []rules.Requirement{
			{Name: "SAST", Reason: "web", Rules: []string{"WEB", "OFF"}},
			{Name: "DAST", Reason: "web", Rules: []string{"WEB"}},
		},
		Evidence: []rules.Requirement{{Name: "threat_model", Reason: "web", Rules: []string{"WEB", "OFF"}}},
	}
	got := policy.Scope(rules.Answers{"has_web_interface": rules.Yes, "has_internet_connectivity": rules.No})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoProgressWithoutServices(t *testing.T) {
	verdict := parse(t, "base_evidence: [sbom]").Evaluate(rules.Facts{}, now)
	if _, applies := verdict.Progress(); applies {
		t.Error("progress applies with no service required")
	}
}

func randomAssessment(random rulestest.Random) *rules.Assessment {
	a := &rules.Assessment{}
	for range 3 {
		evidenceType := random.Pick(rulestest.Evidence...)
		review := rules.Review(random.Pick("accepted", "accepted", "submitted"))
		a.Evidence = append(a.Evidence, rules.Evidence{Type: evidenceType, Review: review})

		service := random.Pick(rulestest.Services...)
		a.Services = append(a.Services, rules.Service{Name: service, Status: rules.ServiceComplete})
	}
	waived := random.Pick(slices.Concat(rulestest.Evidence, rulestest.Services)...)
	a.Waivers = waiver(waived, rules.WaiverGranted, random.IntN(2))
	return a
}

// For random policies and facts: forgetting an answer never opens either gate.
func TestLosingAnAnswerNeverImprovesAVerdict(t *testing.T) {
	random := rulestest.New(1)
	notReady := 0
	for range 400 {
		text := random.Policy()
		policy := parse(t, text)
		for range 20 {
			answers := random.Answers()
			facts := rules.Facts{
				Product:    rules.Product{Owners: make([]rules.Person, 1)},
				Version:    rules.Version{Answers: answers},
				Assessment: randomAssessment(random),
			}
			before := policy.Evaluate(facts, now)
			for _, field := range rulestest.Fields {
				facts.Version.Answers = maps.Clone(answers)
				delete(facts.Version.Answers, field)
				after := policy.Evaluate(facts, now)
				becameReady := after.Ready && !before.Ready
				becameSignable := len(after.Outstanding()) == 0 && len(before.Outstanding()) > 0
				if becameReady || becameSignable {
					cleared := strings.Join(before.Outstanding(), "; ")
					t.Fatalf("forgetting %s of %v cleared %s, under\n%s", field, answers, cleared, text)
				}
			}
			if !before.Ready {
				notReady++
			}
		}
	}
	if notReady < 2000 || notReady > 6000 {
		t.Errorf("%d of 8000 cases were NOT READY, too lopsided to show much", notReady)
	}
}
