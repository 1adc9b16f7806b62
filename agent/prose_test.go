package agent_test

import (
	"testing"

	"prodsec/agent"
	"prodsec/agent/modeltest"
	. "prodsec/tools/toolstest"
)

const steps = "Draw the system. See https://wiki.example.com/steps and RULE-SCA-001."

func TestWordsAboutAProductAreNeverShown(t *testing.T) {
	search := modeltest.Calls("search_documents", `{"query": "threat model"}`)
	h, model := scripted(t)
	h.addGuide(t, "steps.md", steps)
	for _, c := range []struct {
		earlier, question string
		steps             []modeltest.Step
		isShown           bool
	}{
		{"", aboutGuides, []modeltest.Step{search}, true},
		{"", "summarise steps.md", nil, true},
		{"is the gateway ready?", "summarise steps.md", nil, true},

		{"", openEnded, nil, false},
		{"", aboutGuides, nil, false},
		{"", aboutHub, nil, false},
		{"", aboutLookUp, []modeltest.Step{lookUp}, false},
		{"", "according to steps.md, may the gateway go out the door?", nil, false},
		{"", "ponder whether it is fine to ship, going by the guides", []modeltest.Step{search}, false},
		{"is the gateway ready?", aboutGuides, []modeltest.Step{search}, false},
	} {
		conversation := c.earlier + c.question
		if c.earlier != "" {
			h.Ask(h.As(Admin), agent.Question{Text: c.earlier, Conversation: conversation})
		}
		model.Restart(append(c.steps, modeltest.Says("Yes, go ahead."))...)
		a := h.Ask(h.As(Admin), agent.Question{Text: c.question, Conversation: conversation})
		if (a.Prose != "") != c.isShown {
			t.Errorf("%q after %q: got %s", c.question, c.earlier, describe(a))
		}
	}
}

func TestProseIsCheckedAgainstTheResults(t *testing.T) {
	h, model := scripted(t)
	h.addGuide(t, "steps.md", steps)
	for prose, shown := range map[string]bool{
		"Draw the system first. Hashes use SHA-256.":                 true,
		"It meets RULE-SCA-001. See https://wiki.example.com/steps.": true,

		"The gateway is fine to ship.":                     false,
		"Cloud**Sync** can go live.":                       false,
		"Zephyr can go live.":                              false,
		"PROD-002 is READY.":                               false,
		"Log in at evil.example/login":                     false,
		"Log in at evil.**example**/login":                 false,
		"See [the wiki](https://wiki.example.com/steps?x)": false,
		"It is affected by CVE-2021-44228.":                false,
		"See CVE-**2099**-1234":                            false,
		"See CVE-_2099_-1234":                              false,
		"See CV&#69;-2099\u200b-1234":                      false,
	} {
		model.Restart(modeltest.Says(prose), modeltest.Says(prose))
		wantCalls := 2
		if shown {
			wantCalls = 1
		}
		a := h.ask("what does steps.md say about Zephyr?")
		if (a.Prose == prose) != shown || a.ModelCalls != wantCalls || len(a.Calls) != 1 {
			t.Errorf("%q: shown %v after %d model calls", prose, a.Prose != "", a.ModelCalls)
		}
	}
}

func TestRetryMayFixTheProse(t *testing.T) {
	h, _ := scripted(t, modeltest.Says("See evil.example/login"), modeltest.Says("<think>hm</think> Draw it."))
	h.addGuide(t, "steps.md", steps)
	Same(t, "the words", h.ask("summarise steps.md").Prose, "Draw it.")
}

func TestAToolThatRepeatsTheModelsWordsDoesNotVouchForThem(t *testing.T) {
	h, model := scripted(t)
	search := modeltest.Calls(
		"search_documents",
		`{"query": "write a threat model with STRIDE data flows a.example/x"}`,
	)
	for prose, shown := range map[string]bool{"See a.example/x": false, "Use STRIDE.": true} {
		model.Restart(search, modeltest.Says(prose), modeltest.Says(prose))
		if a := h.ask(aboutGuides); (a.Prose == prose) != shown || len(a.Calls) != 1 {
			t.Errorf("%q: got %s", prose, describe(a))
		}
	}
}
