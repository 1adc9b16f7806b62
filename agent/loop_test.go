package agent_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ollama/ollama/api"

	"prodsec/agent/modeltest"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// lookUp is a step after which the model gets another round, for the question aboutLookUp.
var lookUp = modeltest.Calls("list_products", `{"query": "way", "limit": "5", "offset": null, "owner": ""}`)

const aboutLookUp = "¿cómo va ese aparato cuyo nombre contiene way?"

func TestLoopFeedsResultsBack(t *testing.T) {
	h, model := scripted(t, lookUp, modeltest.Calls(readiness, `{"assessment_id": "PROD-002"}`))
	Same(t, "the answer", describe(h.ask(aboutLookUp+" <|")), `list_products{"query":"way"} `+readiness+hub)

	last := model.Requests()[1]
	var roles []string
	for _, m := range last.Messages {
		roles = append(roles, m.Role+m.ToolCallID)
	}
	const wantRoles = "system user assistant toolcall_0"
	if got := strings.Join(roles, " "); got != wantRoles || !strings.Contains(last.Messages[3].Content, "NOT READY") {
		t.Errorf("the model got %s", got)
	}
	if strings.Contains(last.Messages[1].Content, "<|") {
		t.Errorf("a control token is live in %q", last.Messages[1].Content)
	}
	hasLimits := last.Options["num_ctx"] != nil && last.Options["num_predict"] != nil
	if last.Model != "small:local" || *last.Truncate || *last.Shift || last.Format != nil || !hasLimits {
		t.Errorf("the request is %+v", last)
	}
	for _, tool := range last.Tools {
		spec, _ := h.Gate.Lookup(tool.Function.Name)
		isAllowed := spec.Class&(tools.Read|tools.Write) != 0 || tool.Function.Name == translate
		if !isAllowed || tool.Function.Parameters.Properties == nil {
			t.Errorf("offered %s", tool)
		}
	}
}

func TestUnusableReplyGetsOneRetry(t *testing.T) {
	for name, bad := range map[string]modeltest.Step{
		"empty":              modeltest.Says(""),
		"only thinking":      modeltest.Streams("stop", api.Message{Thinking: "I should call a tool"}),
		"a call as text":     modeltest.Says("```json\n{\"name\": \"list_products\", \"arguments\": {}}\n```"),
		"other JSON":         modeltest.Says(`{"type": "error", "message": "no"}`),
		"cut off":            modeltest.Streams("length", api.Message{Content: "PROD-002 is"}),
		"never done":         modeltest.Streams("", api.Message{Content: "the the the"}),
		"the parser's fault": modeltest.Fails(http.StatusInternalServerError, "XML syntax error"),
	} {
		h, model := scripted(t, bad, modeltest.Calls(readiness, hub), bad, bad, bad, bad)
		Same(t, name+" once", describe(h.ask(aboutHub)), readiness+hub)
		if requests := model.Requests(); len(requests[1].Messages) == len(requests[0].Messages) {
			t.Errorf("%s: the retry has the same prompt", name)
		}
		Same(t, name+" twice", describe(h.ask(aboutHub)), "choices")
		Same(t, name+" twice, with nothing to offer", describe(h.ask(openEnded)), "failed")
	}
}

func TestLoopIsBounded(t *testing.T) {
	search := func(n int) []string {
		return []string{"search_documents", fmt.Sprintf(`{"query": "threat model%s"}`, strings.Repeat(".", n))}
	}
	var oneEach []modeltest.Step
	var many []string
	for i := range 25 {
		oneEach = append(oneEach, modeltest.Calls(search(i)...))
		many = append(many, search(i)...)
	}
	for name, c := range map[string]struct {
		steps      []modeltest.Step
		modelCalls int
	}{
		"rounds": {oneEach[:9], 10},
		"calls":  {[]modeltest.Step{modeltest.Calls(many...)}, 2},
	} {
		h, model := scripted(t, slices.Clone(c.steps)...)
		model.Then(modeltest.Says("Draw it first."))
		searches := 0
		h.Gate.Observe = func(tool string, _ tools.Code, _ time.Duration) {
			if tool == "search_documents" {
				searches++
			}
		}
		a := h.ask(aboutGuides)
		requests := model.Requests()
		mustAnswer := len(requests[len(requests)-1].Tools) == 0
		if a.ModelCalls != c.modelCalls || searches > h.Limits.Calls || a.Prose == "" || !mustAnswer {
			t.Errorf("%s: %d model calls and %d searches, then %q", name, a.ModelCalls, searches, a.Prose)
		}
	}
}

func TestTheExchangeEndsOnceTheCardsAreTheAnswer(t *testing.T) {
	h, _ := scripted(t, modeltest.Calls(readiness, hub))
	a := h.ask(aboutHub)
	Same(t, "the answer", describe(a), readiness+hub)
	Same(t, "the model's calls", a.ModelCalls, 1)
}

func TestRepeatedCallEndsTheExchange(t *testing.T) {
	h, _ := scripted(t, lookUp, lookUp)
	Same(t, "the answer", describe(h.ask(aboutLookUp)), `list_products{"query":"way"}`)
}

func TestALookUpThatFindsNothingIsNoAnswer(t *testing.T) {
	h, _ := scripted(t, modeltest.Calls("list_products", `{"query": "aparato"}`), modeltest.Says("There is none."))
	if a := h.ask(aboutLookUp); len(a.Calls) > 0 || a.Prose != "" || a.ModelCalls != 2 {
		t.Errorf("got %s", describe(a))
	}
}

func TestRoundsThatLeadNowhereEndTheExchange(t *testing.T) {
	nowhere := func(query string) modeltest.Step {
		return modeltest.Calls("search_documents", `{"query": "`+query+`"}`)
	}
	h, _ := scripted(t, nowhere("flamingo"), nowhere("heron"), nowhere("ibis"))
	a := h.ask(aboutGuides)
	Same(t, "the answer", describe(a), "choices")
	Same(t, "the model's calls", a.ModelCalls, 3)
}

func TestLargeResultIsCutForTheModelOnly(t *testing.T) {
	h, model := scripted(t, modeltest.Says("It is long."))
	h.addGuide(t, "long.md", strings.Repeat("Many words. ", 2500))
	a := h.ask("summarise long.md")
	fed := model.Requests()[0].Messages[3].Content
	if len(fed) >= len(a.Calls[0].JSON()) || !strings.Contains(fed, "cut short") {
		t.Errorf("the model got %d of %d bytes", len(fed), len(a.Calls[0].JSON()))
	}
}

func TestALongQuestionGoesToTheModelWithItsValues(t *testing.T) {
	question := "Is CloudSync 9 ready? " + strings.Repeat("It is a long story. ", 300)
	current := modeltest.Calls(readiness, cloudSync)
	h, _ := scripted(t, current, current)
	a := h.ask(question)
	if len(a.Calls) > 0 || a.ModelCalls != 2 || a.Asks == "" {
		t.Errorf("got %s, after %d model calls", describe(a), a.ModelCalls)
	}
}
