package agent_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/agent"
	"prodsec/agent/modeltest"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestWhatIsWhollyUnderstoodNeedsNoModel(t *testing.T) {
	const (
		ledgerOwner    = `get_product_info{"product_id":"PROD-005"}`
		ledgerBlockers = `get_blockers{"assessment_id":"PROD-005"}`
	)
	h, _ := scripted(t)
	for question, want := range map[string]string{
		"is PROD-002 ready?": readiness + hub,
		"Is product PROD-002 ready for a security assessment?": readiness + hub,
		"hi, is “IoT Gateway Hub” 2.0 ready yet?":              readiness + hub,
		"is the gatway ready?":                                 readiness + hub,
		"prod 2":                                               readiness + hub,
		"are prod 1 and the hub ready?":                        readiness + cloudSync + " " + readiness + hub,
		"What products are available?":                         "list_products{}",
		"status of asm1":                                       `get_assessment_status{"assessment_id":"ASM-001"}`,
		"status of Status Beacon":                              `get_assessment_status{"assessment_id":"PROD-007"}`,
		"who owns ledger and what’s blokcing it?":              ledgerOwner + " " + ledgerBlockers,
		"is anything blocked?":                                 "list_blockers{}",
		"portfolio by owner":                                   `summarize_portfolio{"group_by":"owner"}`,
		"is PROD-999 ready?":                                   readiness + `{"product_id":"PROD-999"} not_found`,
		"please accept the payflow sbom":                       "doubt of 1",
	} {
		if got := describe(h.ask(question)); got != want {
			t.Errorf("%q: got %s, want %s", question, got, want)
		}
	}
}

func TestOneUnknownWordGoesToTheModelAndThePlannerFillsIn(t *testing.T) {
	h, model := scripted(t, modeltest.Says("Hard to say."))
	if got := describe(h.ask("is the gateway ready for Mars?")); got != readiness+hub+" “Hard to say.”" {
		t.Errorf("got %s", got)
	}
	if asked := model.Requests()[0].Messages[1].Content; !strings.Contains(asked, "“gateway” is PROD-002") {
		t.Errorf("the model was asked %q", asked)
	}
}

func TestWithNoModelThePlannerDoesItsBestOnReadsAlone(t *testing.T) {
	h := start(t, "", "")
	h.Do(Admin, "save_product", `{"name": "Payment Gateway"}`)
	for question, want := range map[string]string{
		"my landlord keeps asking, is cloudsync ready?":          readiness + cloudSync,
		"which tests are pencilled in for cloudsync? not ledger": readiness + cloudSync,
		"is the gateway ready?":                                  "doubt of 2",
		"is Quantum Ledger ready?":                               "doubt of 1",
		"is cloudsync 9.9 ready?":                                "doubt of 1",
		"is cloudsync lite ready?":                               "doubt of 1",
		"is the customer portal ready?":                          "doubt of 1",
		"is PROD-001 5.0 ready?":                                 "doubt of 1",
		"are all but cloudsync ready?":                           "doubt of 1",
		"is Quantum Wallet ready?":                               "model_off",
		"cancel ASM-001":                                         "doubt of 3 model_off",
		"what if we cancelled ASM-001?":                          "doubt of 3 model_off",
		"is it ready?":                                           "doubt of 1",
		"tell me a joke":                                         "model_off",
	} {
		a := h.ask(question)
		const note = "I took that as asking for the readiness of CloudSync Pro."
		if got := describe(a); got != want || len(a.Calls) > 0 && a.Note != note {
			t.Errorf("%q: got %s and %q, want %s", question, got, a.Note, want)
		}
	}
}

func TestFollowUps(t *testing.T) {
	h := start(t, "", "")
	h.Do(Admin, "save_product", `{"name": "Payment Gateway"}`)
	for _, c := range []struct{ question, want string }{
		{"who owns the gateway?", "doubt of 2"},
		{"the first one", "get_product_info" + hub},
		{"and the other one?", `get_product_info{"product_id":"PROD-011"}`},
		{"is ledger ready?", readiness + `{"product_id":"PROD-005"}`},
		{"what about cloudsync?", readiness + cloudSync},
		{"what's blocking it?", `get_blockers{"assessment_id":"PROD-001"}`},
		{"and the other one?", `get_blockers{"assessment_id":"PROD-005"}`},
		{"what is blocked?", "list_blockers{}"},
	} {
		a := h.Ask(h.As(Member), agent.Question{Text: c.question, Conversation: "thread"})
		if got := describe(a); got != c.want {
			t.Errorf("%q: got %s, want %s", c.question, got, c.want)
		}
	}
}

func TestContextIsBoundedAndHoldsNobodysRestrictedData(t *testing.T) {
	h, model := scripted(
		t,
		modeltest.Calls("get_evidence_status", `{"assessment_id": "ASM-001"}`),
		modeltest.Says("It is at https://vault.example.com/cloudsync-pro/test_credentials"),
	)
	say := func(who tools.Caller, text string) string {
		h.Ask(h.As(who), agent.Question{Text: text, Conversation: "thread"})
		requests := model.Requests()
		return requests[len(requests)-1].Messages[1].Content
	}
	say(Alice, "ponder my private matter")
	for who, sees := range map[tools.Caller]bool{Bob: false, Alice: true} {
		model.Then(modeltest.Says("Hm."))
		prompt := say(who, "ponder further")
		if strings.Contains(prompt, "vault") || strings.Contains(prompt, "private matter") != sees {
			t.Errorf("%s's prompt is %q", who.Email, prompt)
		}
	}
	var prompt string
	for range 12 {
		model.Then(modeltest.Says("Hm."))
		prompt = say(Bob, strings.Repeat("ponder ", 500))
	}
	if len(prompt) > 3500+2000 {
		t.Errorf("the prompt has grown to %d bytes", len(prompt))
	}
}

func TestAProductMayBeCalledByACommonWord(t *testing.T) {
	h := start(t, "", "")
	h.Do(Admin, "save_product", `{"name": "Inventory"}`)
	for question, want := range map[string]string{
		"is inventory ready?": readiness + `{"product_id":"PROD-011"}`,
		"inventory":           "list_products{}",
	} {
		if got := describe(h.ask(question)); got != want {
			t.Errorf("%q: got %s, want %s", question, got, want)
		}
	}
}

// The classifier is trained on the tools' examples, and its weights depend on their order.
func TestAnswersDoNotDependOnTheOrderOfTheTools(t *testing.T) {
	questions := []string{
		"how many assessments have been completed",
		"Is anyone blocked by expired evidence?",
		"have the pentesters begun on cloud sync yet",
		"anything sitting in scoping at the moment? any team",
		"how are we doing on audit logging, controls wise",
	}
	answersWith := func(reorder func([]tools.Definition)) []string {
		f := Sample(t)
		all := slices.Clone(f.Gate.Definitions())
		reorder(all)
		f.Gate = tools.NewGate(f.DB, f.Settings, f.Log(), all)
		h := startOn(t, f, "", "")
		return tools.Convert(questions, func(question string) string { return describe(h.ask(question)) })
	}
	Same(t, "the answers", answersWith(slices.Reverse), answersWith(func([]tools.Definition) {}))
}
