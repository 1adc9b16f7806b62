package tools_test

import (
	"context"
	"encoding/json"
	"testing"

	"prodsec/tools"
	"prodsec/tools/card"
	. "prodsec/tools/toolstest"
)

func TestRefusalCard(t *testing.T) {
	f := Sample(t)
	call, _ := f.Try(Member, "check_assessment_readiness", `{"product_id": "gateway"}`)
	f.Golden("refusal", call.Card(f.Layout()))
}

func TestCardsOfAnAttachedServer(t *testing.T) {
	remote := func(context.Context, json.RawMessage) (tools.OutsideResult, error) {
		return tools.OutsideResult{Server: "tracker", Tool: "create_ticket", Text: "Created SEC-8"}, nil
	}
	declared := tools.Definition{Name: "tracker__create_ticket", Class: tools.Write, Server: "tracker"}
	tool, err := tools.DefineOutside(declared, json.RawMessage(`{"type": "object"}`), remote)
	if err != nil {
		t.Fatal(err)
	}
	f := Empty(t)
	f.Configure(f.Settings, tool)
	f.GoldenProposal(Member, tool.Name, `{"title": "Write the SBOM", "urgent": true}`)
	f.GoldenCall(Member, tool.Name, `{"title": "Write the SBOM"}`)
}

// The golden files' check of buttons must be able to fail.
func TestAWrongButtonIsFound(t *testing.T) {
	f := Sample(t)
	deny := card.Button("Deny", "decide_waiver", card.Args{"waiver_id": "WVR-002", "decision": "deny"})
	deny.Intent.About = []string{"ASM-001"}
	if err := f.CheckButton(deny.WithForm("deny", "").Intent); err != nil {
		t.Errorf("a right button: %v", err)
	}

	for _, button := range []card.Action{
		card.Button("no such tool", "get_nothing", card.Args{}),
		card.Button("a missing argument", "get_history", card.Args{}),
		card.Button("an unknown argument", "get_history", card.Args{"product_id": "PROD-001", "page": "2"}),
		card.Button("a wrong choice", "decide_waiver", card.Args{"waiver_id": "WVR-002", "decision": "allow"}),
		card.FormButton("no such form", "nothing", "PROD-001"),
		deny.WithForm("fail", "the form of another tool"),
	} {
		if err := f.CheckButton(button.Intent); err == nil {
			t.Errorf("%s was not found", button.Label)
		}
	}
}
