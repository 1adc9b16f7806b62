package evidence_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	. "prodsec/cmd/bot/clitest"
)

func TestASubmitterFixesADocumentBeforeItsReview(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.DirectMessage(Bob, "threat model for PROD-002", h.Upload("hub.md", secondModel))
	h.Click(Bob, h.Expect("You submitted Threat model", "Not found: Trust boundaries."), "Send a better revision")
	revision := firstModel + "\nEach reading is sent to a partner of ours."
	h.SubmitForm(Bob, "It replaces EVD-022", Fields{"Text": revision})
	h.Expect("You submitted Threat model", "took back", "Found: Assets, Trust boundaries, Data flows")

	notice := h.ExpectNotice(Reviewer, "Only the broker is reachable")
	WantNoText(t, "the notice", notice.Content(), "EVD-022")
	h.Click(Reviewer, notice, "Checks")
	h.Click(Reviewer, h.Expect("What a reviewer looks for", "Sessions last 5 minutes"), "Accept")
	h.Expect("accepted")

	h.DirectMessage(Bob, "threat model for PROD-002", h.Upload("hub.md", secondModel))
	h.Expect("Not found: Trust boundaries.")
	h.DirectMessage(Reviewer, "what changed in the threat model for PROD-002?")
	h.Expect("It was in EVD-023", "Sessions last 90 minutes")
}

func TestChecksInATerminalAndOverHTTP(t *testing.T) {
	t.Parallel()
	api, _ := ServeSampleAPI(t)
	path := filepath.Join(t.TempDir(), "hub.md")
	if err := os.WriteFile(path, []byte(secondModel), 0o600); err != nil {
		t.Fatal(err)
	}
	reply := api.MustRun("evidence", "add", "PROD-002", "threat_model", path)
	WantText(t, "the reply", reply, "Not found: Trust boundaries.", "--replaces")
	WantNoText(t, "the reply", reply, "Device keys")
	WantText(t, "the checks", api.MustRun("evidence", "check", "EVD-022"), "Device keys")
	for _, question := range []string{"check EVD-022", "what is missing from the threat model of PROD-002?"} {
		WantText(t, question, api.Ask(question), "Trust boundaries: not found")
	}

	const route = "POST /v1/products/PROD-002/evidence?type=threat_model"
	token := api.NewPipelineToken("PROD-002")
	got := api.Request(token, route, secondModel+"\nMore.")
	got.Want(http.StatusOK, "", "not_found", "Trust boundaries")
	WantNoText(t, "a build's log", got.Body, "Device keys")
	api.Request(token, route+"&replaces=EVD-023", firstModel).Want(http.StatusOK, "", "EVD-024")
}
