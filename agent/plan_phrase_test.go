package agent_test

import (
	"testing"

	"prodsec/agent"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// phraseTool declares a read that has a topic and sure phrases, and no other cue.
func phraseTool[In any](name, sure string, needs tools.Role) tools.Definition {
	return tools.Define(tools.Tool[In, struct{}]{
		Name:        name,
		Description: "A tool of the test.",
		Class:       tools.Read,
		Needs:       needs,
		Cues:        tools.Cues{Topic: "the " + name, Sure: sure},
		Run:         func(*tools.Context, In) (struct{}, error) { return struct{}{}, nil },
	})
}

// startWithPhraseTools makes an agent with the model off, and with a tool for each way to take a product.
func startWithPhraseTools(t *testing.T) harness {
	type optionalProduct struct {
		ProductID string `json:"product_id,omitempty"`
	}
	f := Sample(t)
	f.Configure(f.Settings,
		countOwners,
		phraseTool[struct{}]("weather", "weather, cancel rate, blockers in orbit", tools.Member),
		phraseTool[optionalProduct]("mascots", "mascots", tools.Member),
		phraseTool[tools.AssessmentRef]("horoscope", "horoscope, evidence horoscope", tools.Member),
		phraseTool[tools.ProductRef]("gossip", "gossip", tools.Admin),
	)
	return startOn(t, f, "", "")
}

func TestAToolWithOnlySurePhrasesIsCalledWithoutTheModel(t *testing.T) {
	h := startWithPhraseTools(t)
	for question, want := range map[string]string{
		"headcount of PROD-002":                     "count_owners" + hub,
		"what is the gateway's number of owners?":   "count_owners" + hub,
		"headcounts for cloudsync and the gateway":  "count_owners" + cloudSync + " count_owners" + hub,
		"what is the celestial headcount of prod 2": "count_owners" + hub,
		"headcount":                  "doubt of 1",
		"headcount of cloudsync 9.9": "doubt of 1",

		"weather":                    "weather{}",
		"please show me the weather": "weather{}",
		"cancel rate":                "weather{}",
		"blockers in orbit":          "weather{}",

		"mascots":                "mascots{}",
		"mascots of the gateway": "mascots" + hub,

		"horoscope of ASM-001":            `horoscope{"assessment_id":"ASM-001"}`,
		"evidence horoscope for PROD-001": `horoscope{"assessment_id":"PROD-001"}`,
		"gossip about PROD-002":           "gossip" + hub + " forbidden",

		// The other tools still get their own questions.
		"blockers":           "list_blockers{}",
		"is PROD-002 ready?": readiness + hub,
	} {
		// Slack tries AskWithoutModel first.
		a, answered := h.AskWithoutModel(h.As(Member), agent.Question{Text: question})
		if got := describe(a); !answered || got != want {
			t.Errorf("%q: got %s, want %s", question, got, want)
		}
	}
}

func TestASurePhraseDoesNotAnswerAnotherQuestion(t *testing.T) {
	h := startWithPhraseTools(t)
	for question, tool := range map[string]string{
		"weather for the gateway":                   "weather", // it would ignore the product
		"what are the mascots of Zephyr?":           "mascots",
		"cancel the horoscope of ASM-001":           "horoscope",
		"we had lovely weather at the team offsite": "weather",
	} {
		for _, call := range h.ask(question).Calls {
			if call.Tool == tool {
				t.Errorf("%q called %s", question, tool)
			}
		}
	}
}

func TestAToolWithOnlySurePhrasesTakesFollowUps(t *testing.T) {
	h := startWithPhraseTools(t)
	for _, c := range []struct{ question, want string }{
		{"headcount", "doubt of 1"},
		{"PROD-002", "count_owners" + hub},
		{"and cloudsync?", "count_owners" + cloudSync},
		{"what is its horoscope?", `horoscope{"assessment_id":"PROD-001"}`},
	} {
		a := h.Ask(h.As(Member), agent.Question{Text: c.question, Conversation: "thread"})
		Same(t, c.question, describe(a), c.want)
	}
}
