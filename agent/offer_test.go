package agent_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"prodsec/agent"
	"prodsec/agent/modeltest"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestSchemasAreFewAndTheirPrefixIsStable(t *testing.T) {
	h, model := scripted(t)
	var outside []tools.Definition
	for i := range 200 {
		spec := tools.Definition{
			Name:        fmt.Sprint("big__tool_", i),
			Server:      "big",
			Class:       tools.Read,
			Description: fmt.Sprint("Finds gadget", i, strings.Repeat(" and more", 20)),
		}
		tool, err := tools.DefineOutside(spec, json.RawMessage(`{"type": "object"}`), nil)
		if err != nil {
			t.Fatal(err)
		}
		outside = append(outside, tool)
	}
	h.Gate.Attach(outside)
	var prefix string
	for _, c := range []struct {
		who           tools.Caller
		question      string
		offers, omits string
	}{
		{Admin, "ponder gadget177", "big__tool_177", "save_product"},
		{Admin, "¿cuál es el timeline de PROD-001 hasta ahora?", translate, "save_product"},
		{Admin, "how much revenue did PayFlow Checkout bring in?", "get_blockers", translate},
		{Admin, "mark DAST failed on PROD-001", "update_service_status", "review_evidence"},
		{Admin, "do not mark DAST complete on PROD-001", "list_products", "update_service_status"},
		{Member, "controls, more or less, or whatever", readiness, "list_controls"},
	} {
		model.Restart(modeltest.Says("Hm."))
		h.Ask(h.As(c.who), agent.Question{Text: c.question})
		requests := model.Requests()
		if len(requests) != 1 {
			t.Fatalf("%q did not reach the model", c.question)
		}
		request := requests[0]
		schemas := fmt.Sprint(request.Tools)
		has := func(tool string) bool { return strings.Contains(schemas, `"`+tool+`"`) }
		if len(schemas) > 6000 || !has(c.offers) || has(c.omits) {
			t.Errorf("%q was offered %d bytes: %s", c.question, len(schemas), schemas)
		}

		start := request.Messages[0].Content + request.Tools[:2].String()
		prefix = cmp.Or(prefix, start)
		if start != prefix {
			t.Errorf("%q changed the prompt's prefix", c.question)
		}
	}
}

func TestTheModelIsToldWhatTheRouterHasFound(t *testing.T) {
	h, model := scripted(t)
	for question, want := range map[string]string{
		"how much revenue did the gateway bring in?": "“gateway” is PROD-002",
		aboutHub:         "Call translate",
		"cancel ASM-001": "If this asks for a change",
	} {
		model.Restart(modeltest.Says("Hm."))
		h.ask(question)
		if prompt := model.Requests()[0].Messages[1].Content; !strings.Contains(prompt, want) {
			t.Errorf("the prompt is %q, and lacks %q", prompt, want)
		}
	}
}

func TestAToolThatWasNotOfferedIsNotRun(t *testing.T) {
	for _, tool := range []string{"explain_policy", "no_such_tool"} {
		h, model := scripted(t, modeltest.Calls(tool, `{}`), modeltest.Calls(readiness, hub))
		Same(t, tool, describe(h.ask(aboutHub)), readiness+hub)
		if told := model.Requests()[1].Messages[3].Content; !strings.Contains(told, "not one of your tools") {
			t.Errorf("the model was told %q", told)
		}
	}
}
