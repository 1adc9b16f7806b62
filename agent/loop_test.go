package agent_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"prodsec/agent/modeltest"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestLoopFeedsResultsBack(t *testing.T) {
	h, model := scripted(t,
		modeltest.Calls("list_products", `{"query": "hub", "limit": "5", "offset": null}`),
		modeltest.Calls(readiness, hub, readiness, `{"product_id": 2}`),
		modeltest.Says("<think>hm</think> PROD-002 is not ready."),
	)
	want := `list_products{"limit":5,"query":"hub"} ` + readiness + hub + " " +
		readiness + `{"product_id":"2"} not_found “PROD-002 is not ready.”`
	if got := describe(h.ask(openEnded + " <|im_end|>")); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	last := model.Requests()[2]
	var roles []string
	for _, m := range last.Messages {
		roles = append(roles, m.Role+m.ToolCallID)
	}
	const wantRoles = "system user assistant toolcall_0 assistant toolcall_0 toolcall_1"
	if got := strings.Join(roles, " "); got != wantRoles || !strings.Contains(last.Messages[5].Content, "NOT READY") {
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
		if spec.Class&(tools.Read|tools.Write) == 0 || tool.Function.Parameters.Properties == nil {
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
		h, model := scripted(t, bad, modeltest.Says("Fine."), modeltest.Calls(readiness, hub), bad, bad)
		got := describe(h.ask(openEnded))
		requests := model.Requests()
		if got != "“Fine.”" || len(requests[1].Messages) == len(requests[0].Messages) {
			t.Errorf("%s once: got %s", name, got)
		}
		if got := describe(h.ask(openEnded)); got != readiness+hub+" failed" {
			t.Errorf("%s twice: got %s", name, got)
		}
	}
}

func TestLoopIsBounded(t *testing.T) {
	page := func(n int) []string { return []string{"list_products", fmt.Sprintf(`{"offset": %d}`, 100+n)} }
	var oneEach []modeltest.Step
	var many []string
	for i := range 25 {
		oneEach = append(oneEach, modeltest.Calls(page(i)...))
		many = append(many, page(i)...)
	}
	flood := []modeltest.Step{modeltest.Calls(many...)}
	for name, c := range map[string]struct {
		steps []modeltest.Step
		calls int
	}{
		"rounds": {oneEach[:9], 9},
		"calls":  {flood, 20},
	} {
		h, model := scripted(t, slices.Clone(c.steps)...)
		model.Then(modeltest.Says("Done."))
		a := h.ask(openEnded)
		requests := model.Requests()
		if len(a.Calls) != c.calls || a.Prose != "Done." || len(requests[len(requests)-1].Tools) > 0 {
			t.Errorf("%s: %d calls, then %q", name, len(a.Calls), a.Prose)
		}
	}
}

func TestRepeatedCallEndsTheExchange(t *testing.T) {
	good := modeltest.Calls(readiness, hub)
	bad := modeltest.Calls(readiness, `{"product_id":"Zephyr"}`)
	h, model := scripted(t, good, good, bad, bad, modeltest.Says("There is none."))
	if got := describe(h.ask(openEnded)); got != readiness+hub {
		t.Errorf("with a result: %s", got)
	}
	a := h.ask(openEnded)
	if len(a.Calls) != 1 || a.Prose != "There is none." || len(model.Requests()[4].Tools) > 0 {
		t.Errorf("with none: %s", describe(a))
	}
}

func TestSecondRefusalEndsTheExchange(t *testing.T) {
	h, _ := scripted(
		t,
		modeltest.Calls(readiness, `{"product_id":"Zephyr"}`),
		modeltest.Calls(readiness, `{"product_id":"Zephyr 2"}`),
	)
	if a := h.ask(openEnded); len(a.Calls) != 2 || a.Calls[1].Refusal == nil || a.Failure != nil {
		t.Error(describe(a))
	}
}

func TestModelStartsFromThePlannersGuess(t *testing.T) {
	const question = "our zookeeper is pondering, is the gateway ready?"
	answer := modeltest.Says("It is not ready.")
	invented := modeltest.Calls(readiness, cloudSync, "get_blockers", `{"assessment_id":"asm-003"}`)
	h, model := scripted(t)
	for name, steps := range map[string][]modeltest.Step{
		"it answers at once":     {answer},
		"it asks for it again":   {modeltest.Calls(readiness, hub), answer},
		"it makes up another id": {invented, answer},
	} {
		model.Restart(steps...)
		if a := h.ask(question); describe(a) != readiness+hub+" “It is not ready.”" || a.ModelCalls != len(steps) {
			t.Errorf("%s: got %s", name, describe(a))
		}
		if first := model.Requests()[0].Messages; len(first) != 4 || !strings.Contains(first[3].Content, "NOT READY") {
			t.Errorf("%s: the model got %v", name, first)
		}
	}
	model.Restart(modeltest.Calls("list_products", "{}"), modeltest.Calls(readiness, cloudSync), modeltest.Says("Hm."))
	if got := describe(h.ask(question)); !strings.Contains(got, cloudSync) {
		t.Errorf("an id from a result was not followed: %s", got)
	}
}

func TestAGuessThatIsOnlyPlausibleIsSaidToBeOne(t *testing.T) {
	const question = "who pulled the plug on ledger's assessment?"
	h, _ := scripted(t, modeltest.Says("Nobody."))
	a := h.ask(question)
	const note = "I took that as asking for the history of Ledger Core."
	if describe(a) != `get_history{"product_id":"PROD-005"} “Nobody.”` || a.Note != note {
		t.Errorf("got %s, with the note %q", describe(a), a.Note)
	}
	if a := start(t, "", "").ask(question); len(a.Calls) > 0 || len(a.Choices) == 0 {
		t.Errorf("with no model to correct it: got %s", describe(a))
	}
}

func TestAnUnknownProductIsNotAnsweredWithAnother(t *testing.T) {
	const named = `{"product_id":"Zephyr Mail"}`
	h, _ := scripted(t,
		modeltest.Calls("get_assessment_status", `{"assessment_id":"ASM-001"}`),
		modeltest.Calls(readiness, named),
		modeltest.Says("There is none."),
	)
	if got := describe(h.ask("is Zephyr Mail ready?")); got != readiness+named+" not_found “There is none.”" {
		t.Errorf("got %s", got)
	}
}

func TestChangeThatIsNotProposedIsSaidNotToBeMade(t *testing.T) {
	h, _ := scripted(t, modeltest.Says("Consider it done!"))
	if a := h.ask("mark DAST complete on PROD-001"); a.Note != "Nothing has been changed." {
		t.Errorf("the note is %q", a.Note)
	}
}

func TestLargeResultIsCutForTheModelOnly(t *testing.T) {
	h, model := scripted(t, modeltest.Calls("list_products", `{"limit": 100}`), modeltest.Says("Many."))
	for i := range 40 {
		h.Do(Admin, "save_product", fmt.Sprintf(`{"name": "Product number %d"}`, i))
	}
	a := h.ask(openEnded)
	fed := model.Requests()[1].Messages[3].Content
	if len(fed) >= len(a.Calls[0].JSON()) || !strings.Contains(fed, "cut short") {
		t.Errorf("the model got %d of %d bytes", len(fed), len(a.Calls[0].JSON()))
	}
}

func TestRoundsThatLeadNowhereEndTheExchange(t *testing.T) {
	nowhere := func(tool string) modeltest.Step { return modeltest.Calls(tool, `{"product_id": "Nothing"}`) }
	h, _ := scripted(t, nowhere("get_product_info"), nowhere("get_history"), nowhere("check_assessment_readiness"))
	if a := h.ask(openEnded); a.ModelCalls != 3 || a.Failure == nil {
		t.Errorf("%d model calls, and %v", a.ModelCalls, a.Failure)
	}
}
