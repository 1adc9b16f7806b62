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
		{Admin, "ponder what the timeline of PROD-001 implies", "get_history", "save_product"},
		{
			Admin, "mark DAST complete on PROD-001, and update, set, add, submit or request whatever",
			"update_service_status", "review_evidence",
		},
		{Admin, "do not mark DAST complete on PROD-001", "list_products", "update_service_status"},
		{Admin, "what is blocking the gateway? don't change anything", "get_blockers", "save_product"},
		{Admin, "in general, who may request a waiver?", "list_products", "request_waiver"},
		{Member, "mark DAST complete on PROD-001", "list_products", "update_service_status"},
	} {
		model.Then(modeltest.Says("Hm."))
		h.Ask(h.As(c.who), agent.Question{Text: c.question})
		requests := model.Requests()
		request := requests[len(requests)-1]
		schemas := fmt.Sprint(request.Tools)
		has := func(tool string) bool { return strings.Contains(schemas, `"`+tool+`"`) }
		if len(schemas) > 6000 || !has(c.offers) || has(c.omits) {
			t.Errorf("%q was offered %d bytes: %s", c.question, len(schemas), schemas)
		}

		start := request.Messages[0].Content + request.Tools[:5].String()
		prefix = cmp.Or(prefix, start)
		if start != prefix {
			t.Errorf("%q changed the prompt's prefix", c.question)
		}
	}
}

func TestTheModelIsToldWhatThePlannerMakesOfTheQuestion(t *testing.T) {
	h, model := scripted(t)
	for question, want := range map[string]string{
		"thanks a lot, have a nice weekend": "seems to be conversation",
		"don't cancel ASM-001":              "seems to be conversation",
		"cancel ASM-001":                    "If this asks for a change",
	} {
		model.Restart(modeltest.Says("Hm."))
		h.ask(question)
		if prompt := model.Requests()[0].Messages[1].Content; !strings.Contains(prompt, want) {
			t.Errorf("the prompt is %q, and lacks %q", prompt, want)
		}
	}
}
