package policy_test

import (
	"testing"

	. "prodsec/cmd/bot/clitest"
)

func TestQuestionsOfEveryTypeInSlack(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, Roles)
	h.WriteFile("policy.yaml", `questions:
  - {field: zone, text: "Who can reach it?", choices: [staff_only, none, public]}
  - {field: users, text: "How many users?", type: number, when: {field: zone, equals: public}}
scoping_rules:
  - id: BIG
    condition: {field: users, at_least: 1000}
    services: [Load Testing]
    citation: "Handbook <!channel> 4"
    waivable: 0
  - {id: NICE, evidence: [threat_model], advisory: 1}
  - {id: LAST, evidence: [sbom], due: sign_off}`)
	h.WriteFile("products.csv", `Name,Owner,Zone,Users
Shop,alice@example.com,,
Wiki,,Staff only,"1,500"
Vault,,None,2.50
`)
	report := h.MustRun("import", "products.csv")
	WantText(t, "an unclear number", report, "3 created", `"1,500" under "Users" is not a number`)
	WantText(t, "the export", h.MustRun("export"), "staff_only,", "none,2.5")

	h.Serve()
	h.Command(Alice, General, "/readiness", "Shop")
	h.Click(Alice, h.Expect("NOT READY", "Who can reach it?"), "Answer the questions")
	h.SubmitForm(Alice, "Who can reach it?", Fields{"Who can reach it?": "public"})
	h.Click(Alice, h.Expect("NOT READY", "How many users?"), "Answer the questions")
	Want(t, "errors", len(h.TryForm(Alice, "How many users?", Fields{"How many users?": "lots"})), 1)
	h.SubmitForm(Alice, "How many users?", Fields{"How many users?": "2000"})
	verdict := h.Expect(
		"This is not a sign-off", "Load Testing", "cannot be waived", "Due at sign-off", "Recommended, not required",
	)
	Want(t, "live tokens", len(verdict.Live()), 0)

	h.Command(Member, General, "/prodsec", "policy")
	h.Expect("The rules in force", "users is at least 1000", "Handbook")
}

func TestWhatIfNeedsNoModel(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	for question, title := range map[string]string{
		"what would we need if we added AI?":                          "What if · IoT Gateway Hub",
		"what if PayFlow added machine learning":                      "What if · PayFlow",
		"if we were to add AI to Ledger Core, what would it require?": "What if · Ledger Core",
	} {
		out := h.MustRun("ask", "--as", "bob@example.com", question)
		WantText(t, question, out, title, "AI Security Assessment", "Nothing has been changed")
	}

	for question, effect := range map[string]string{
		"what if CloudSync Pro got rid of AI?":                 "no longer need",
		"what if CloudSync Pro had no web interface?":          "no longer need",
		"what if CloudSync Pro dropped AI and added firmware?": "also need",
	} {
		_, out, _ := h.Run("ask", "--as", "bob@example.com", question)
		WantText(t, question, out, "What if ·", effect)
	}

	_, out, _ := h.Run("ask", "--as", "bob@example.com", "what if Zephyr added AI?")
	WantNoText(t, "an unknown product", out, "What if ·")
}
