package assessment_test

import (
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools/card"
	"prodsec/tools/card/cardtest"
	"prodsec/tools/readiness"
	. "prodsec/tools/toolstest"
)

// A reviewer's card must have the same head as a member's, because only then is the head safe in a channel.
func TestEveryReadDrawsTheSameHeadForEveryone(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	head := func(c card.Card) string {
		return cardtest.Text(card.Card{Mark: c.Mark, Title: c.Title, Subtitle: c.Subtitle, Sections: c.Sections[:1]})
	}
	for _, id := range sampleStates {
		want, wantCard := standingOf(t, f, Member, readOf("check_assessment_readiness", id, ""))
		for tool := range productReads {
			got, drawn := standingOf(t, f, Reviewer, readOf(tool, id, ""))
			Same(t, tool+" of "+id, got, want)
			Same(t, "the head of "+tool, head(drawn), head(wantCard))

			drawn.Sections = withoutButtons(drawn.Sections) // a button's seen has the digest
			if text := cardtest.Text(drawn); strings.Contains(text, "RULE-") || strings.Contains(text, want.Policy) {
				t.Errorf("%s of %s shows a rule's id or the policy's digest:\n%s", tool, id, text)
			}
		}
	}
}

func withoutButtons(sections []card.Section) []card.Section {
	for i := range sections {
		sections[i].Actions = nil
		for j := range sections[i].Lines {
			sections[i].Lines[j].Actions = nil
		}
	}
	return sections
}

func TestStageAndNextStepFromIntakeToALapse(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Settings.Policy = Policy(t, `
scoping_rules:
  - {id: AI-1, condition: {field: has_ai_ml, equals: 1}, services: [SAST, DAST], evidence: [threat_model]}`)
	f.Configure(f.Settings)
	want := func(stage rules.Stage, next string) {
		t.Helper()
		report := f.Readiness("Helper")
		Same(t, "the stage", report.Stage, stage)
		Same(t, "the next step", report.Next, next)
	}
	const helper = `"product_id": "Helper", `
	owner := Alice.Label()

	f.Do(Alice, "save_product", `{"name": "Helper"}`)
	want(rules.StageIntake, owner+" must answer 1 question.")
	f.Do(Alice, "save_product", `{`+helper+`"answers": {"has_ai_ml": true}}`)
	want(rules.StageIntake, owner+" must submit the threat model.")
	f.Do(Alice, "submit_evidence", `{`+helper+`"evidence_type": "threat_model", "url": "https://example.com/tm"}`)
	want(rules.StageIntake, "Security must review the threat model.")

	f.Do(Reviewer, "review_evidence", `{"evidence_id": "EVD-001", "decision": "accept"}`)
	want(rules.StageReady, "Security must start SAST and DAST.")
	f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "Helper"}`, "ready")
	f.Do(Reviewer, "update_service_status", `{`+helper+`"service": "SAST", "status": "complete"}`)
	want(rules.StageTesting, "Security must finish DAST.")
	f.Do(Reviewer, "update_service_status", `{`+helper+`"service": "DAST", "status": "failed", "reason": "XSS"}`)
	want(rules.StageTesting, owner+" must fix what stops DAST.")
	f.Do(Alice, "request_waiver", `{`+helper+`"requirement": "DAST", "reason": "Soon", "expires": "2027-01-20"}`)
	want(rules.StageTesting, "Security must decide on 1 waiver.")

	f.Do(Reviewer, "decide_waiver", `{"waiver_id": "WVR-001", "decision": "grant"}`)
	want(rules.StageSignOffDue, "A reviewer must sign it off.")
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "Helper"}`)
	want(rules.StageSignedOff, "Nobody needs to act until the next version.")
	f.Advance(30 * rules.Day)
	want(rules.StageAtRisk, "Security must decide whether to revoke the sign-off.")
	f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "Helper"}`, "at_risk")
}

func TestWhyNamesOnlyTheAnswersThatTriggerARule(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Settings.Policy = Policy(t, `
scoping_rules:
  - id: NET-1
    condition:
      all:
        - any: [{field: has_web_interface, equals: 1}, {field: has_rest_api, equals: 1}]
        - not: {field: has_ai_ml, equals: 1}
    services: [DAST]
  - {id: AI-1, condition: {field: has_ai_ml, equals: 1}, services: [SAST]}`)
	f.Configure(f.Settings)
	const answers = `{"has_web_interface": false, "has_rest_api": true, "has_ai_ml": false}`
	f.Do(Alice, "save_product", `{"name": "Helper", "answers": `+answers+`}`)

	report := f.Do(Member, "check_assessment_readiness", `{"product_id": "Helper", "why": true}`).(readiness.Report)
	var got []string
	for _, rule := range report.Why.Rules {
		for _, trigger := range rule.Triggers {
			got = append(got, rule.ID+" "+trigger.Field+" "+string(trigger.Answer))
		}
	}
	Same(t, "the triggers", got, []string{"NET-1 has_rest_api yes", "NET-1 has_ai_ml no"})
}

func TestWhyCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "PROD-002", "why": true}`, "why")
	f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "PROD-004", "why": true}`, "why_unanswered")
}
