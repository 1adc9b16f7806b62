package agent_test

import (
	"testing"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	"prodsec/bot/terminal"
	. "prodsec/cmd/bot/clitest"
)

const failIt = "mark dast failed for cloudsync"

// failDAST is a model's step that proposes a write.
var failDAST = modeltest.Calls(
	"update_service_status", `{"product_id": "PROD-001", "service": "DAST", "status": "failed"}`,
)

func TestProposalInSlack(t *testing.T) {
	t.Parallel()
	h, _ := NewSampleWithModel(t, failDAST, failDAST)
	h.Serve()
	propose := func() slacktest.Message {
		h.Mention(Reviewer, General, failIt)
		return h.Expect("Please confirm · CloudSync Pro 4.2", "mark DAST failed", "status: failed")
	}

	h.Click(Reviewer, propose(), "Cancel")
	h.Expect("Nothing was changed")

	proposal := propose()
	Want(t, "audience", proposal.OnlyFor, Reviewer)
	h.Click(Admin, proposal, "Confirm")
	h.Expect("Only the person who asked")
	WantNoText(t, "before the click", h.History("PROD-001"), "DAST failed")

	h.Click(Reviewer, proposal, "Confirm")
	h.Expect("You marked DAST failed", "DAST: failed")
	h.Click(Reviewer, proposal, "Cancel")
	h.Expect("already been confirmed")
}

func TestProposalInTheTerminal(t *testing.T) {
	t.Parallel()
	h, _ := NewSampleWithModel(t, failDAST, failDAST, failDAST, failDAST)
	asked := Decode[terminal.Transcript](t, h.MustRun("ask", "--json", failIt))
	Want(t, "pending writes", len(asked.Pending), 1)

	h.Chat(failIt, "no", failIt, "is PROD-001 ready?")
	WantNoText(t, "before a yes", h.History("PROD-001"), "DAST failed")
	WantText(t, "after a yes", h.Chat(failIt, "yes"), "Please confirm", "You marked DAST failed")
}

func TestAProposalThatHasBecomeAnApprovalIsNotConfirmed(t *testing.T) {
	t.Parallel()
	const start = `{"product_id": "PROD-001", "service": "SBOM Review", "status": "running"}`
	h, _ := NewSampleWithModel(t, modeltest.Calls("update_service_status", start))
	h.Serve()
	h.Mention(Reviewer, General, "mark the sbom review running for cloudsync")
	proposal := h.Expect("Please confirm")

	h.BlockService("PROD-001", "SBOM Review", "No access")
	h.Click(Reviewer, proposal, "Confirm")
	h.Expect("That would take away", "No access")
}

func TestAMistypedWriteOfTheModelsGetsNoButton(t *testing.T) {
	t.Parallel()
	h, _ := NewSampleWithModel(t, modeltest.Calls("edit_document", `{"name": "step", "text": "Draw it first."}`))
	h.WriteFile("steps.md", "Draw it.")
	h.MustRun("documents", "add", "steps.md")
	h.Serve()
	h.Mention(Reviewer, General, "rewrite the first step of steps.md")
	WantNoText(t, "a button", h.Expect("Did you mean steps.md").Content(), "This one")
}
