package tools_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestAConfirmedCallThatHangsIsGivenUp(t *testing.T) {
	synctest.Test(t, testAConfirmedCallThatHangsIsGivenUp)
}

func testAConfirmedCallThatHangsIsGivenUp(t *testing.T) {
	hang := func(ctx context.Context, _ json.RawMessage) (tools.OutsideResult, error) {
		<-ctx.Done()
		return tools.OutsideResult{}, ctx.Err()
	}
	declared := tools.Definition{Name: "tracker__create_ticket", Class: tools.Write, Server: "tracker"}
	createTicket, err := tools.DefineOutside(declared, json.RawMessage(`{"type": "object"}`), hang)
	if err != nil {
		t.Fatal(err)
	}
	f := Empty(t)
	f.Configure(f.Settings, createTicket)

	model := Reviewer
	model.Caution = tools.ProposeWrites
	proposed, refusal := f.Try(model, createTicket.Name, `{}`)
	if refusal != nil {
		t.Fatal(refusal)
	}

	call, err := f.Gate.Confirm(f.As(Reviewer), proposed.Proposal.ID)
	if err != nil {
		t.Fatal(err)
	}
	if call.Refusal == nil || !strings.Contains(call.Refusal.Message, "may or may not have happened") {
		t.Errorf("got %+v", call)
	}
}
