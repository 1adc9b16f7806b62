package policy_test

import (
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/policy"
	. "prodsec/tools/toolstest"
)

func needTitles(needs []policy.Need) string {
	return strings.Join(tools.Convert(needs, func(n policy.Need) string { return n.Title }), ", ")
}

func TestWhatIf(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for _, c := range []struct {
		who                              tools.Caller
		arguments                        string
		product, added, removed, already string
	}{
		{
			who:       Member,
			arguments: `{"product_id": "PROD-002", "add": "an LLM chatbot"}`,
			product:   "PROD-002",
			added:     "AI Security Assessment",
			already:   "Threat model",
		},
		{
			who:       Bob,
			arguments: `{"add": "machine learning", "remove": "the REST API and firmware"}`,
			product:   "PROD-002",
			added:     "AI Security Assessment",
			removed:   "API Security Testing, Firmware Security Testing, Firmware image",
			already:   "Threat model",
		},
		{
			who:       Member,
			arguments: `{"answers": {"has_ai_ml": true}}`,
			added:     "AI Security Assessment, Threat model",
		},
		{
			who:       Alice,
			arguments: `{"add": "AI"}`,
			product:   "PROD-001",
			already:   "AI Security Assessment, Threat model",
		},
	} {
		p := f.Do(c.who, "preview_requirements", c.arguments).(policy.Preview)
		Same(t, c.arguments+": product", p.ProductID, c.product)
		Same(t, c.arguments+": added", needTitles(p.Added), c.added)
		Same(t, c.arguments+": removed", needTitles(p.Removed), c.removed)
		Same(t, c.arguments+": needed already", needTitles(p.Already), c.already)
	}
	Same(t, "the services that it really needs", len(f.Readiness("PROD-002").RequiredServices), 7)

	for _, arguments := range []string{
		`{"add": "a SOAP interface"}`,
		`{"add": "third-party AI"}`,
		`{}`,
		`{"answers": {"has_ai": true}}`,
	} {
		f.Refused(tools.Invalid, Member, "preview_requirements", arguments)
	}
}

func TestTermsHoldAgainstATeam(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const request = `{"product_id": "PROD-001", "requirement": "DAST", "reason": "x", "expires": "2027-02-01"}`
	f.Do(Alice, "request_waiver", request)
	f.Gate.SetPolicy(Policy(t, `
questions: [{field: users, text: x, type: number}]
scoping_rules:
  - {services: [DAST]}
  - {services: [DAST], condition: {field: users, above: 100}, basis: law, citation: Act 1}
`))

	answer := func(value string) string { return `{"product_id": "PROD-001", "answers": {"users": ` + value + `}}` }
	f.Refused(tools.Invalid, Alice, "save_product", answer("true"))
	f.Do(Alice, "save_product", answer("1e3"))
	easing := f.Refused(tools.Forbidden, Alice, "save_product", answer(`"5"`))
	Same(t, "the answer that would ease the terms", easing.Field, "answers.users")

	review := f.Do(Reviewer, "get_assessment", `{"assessment_id": "PROD-001"}`).(assessment.Assessment).Records
	grant := `{"waiver_id": "` + review.Waivers[0].ID + `", "decision": "grant"}`
	refusal := f.Refused(tools.Invalid, Reviewer, "decide_waiver", grant)
	if !strings.Contains(refusal.Message, "Act 1 (law)") {
		t.Errorf("the refusal does not cite the law: %s", refusal.Message)
	}
}
