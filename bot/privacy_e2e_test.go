package bot_test

import (
	"testing"

	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
)

func TestGuestsAndOutsidersLearnNothing(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.Command(Member, General, "/readiness", "PROD-002")
	card := h.Expect(HubVerdict)
	for _, who := range []string{Guest, Outsider, "UNOBODY"} {
		h.Command(who, General, "/readiness", "PROD-002")
		h.Click(who, card, "Share in channel")
		for range 2 {
			Want(t, "audience", h.Expect("for full members").OnlyFor, who)
		}
	}
	for _, who := range []string{Guest, Outsider} {
		h.Mention(who, Partners, "what do you think of us?")
		Want(t, "audience", h.Expect("for full members").OnlyFor, who)
	}
	Want(t, "cards", h.CountPosts("Gateway"), 1)
}

func TestWhoCanReadCountsAsMuchAsWhoAsked(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.AddChannel(slacktest.Channel{ID: "CSOON", Name: "soon", PendingExtShared: true})
	for _, channel := range []string{Partners, "CSOON"} {
		h.Mention(Alice, channel, "is PROD-002 ready?")
		Want(t, channel, h.Expect(HubVerdict).OnlyFor, Alice)
		h.Command(Alice, channel, "/readiness", "PROD-002")
		h.Click(Alice, h.Expect(HubVerdict), "Share in channel")
		h.Expect("shared with another organisation")
	}

	h.Mention(Alice, General, "evidence for PROD-001")
	Want(t, "restricted data", h.Expect("vault.example.com").OnlyFor, Alice)

	h.Fail("chat.postEphemeral", 1, "user_not_in_channel")
	h.Mention(Reviewer, General, "evidence for PROD-001")
	Want(t, "a failed private reply", h.Expect("vault.example.com").Channel, h.DM(Reviewer))

	h.Fail("conversations.info", 1, "missing_scope")
	h.Mention(Member, General, "evidence for PROD-001")
	unchecked := h.Expect("READY · CloudSync", "Required evidence")
	Want(t, "the audience in a channel that cannot be checked", unchecked.OnlyFor, Member)
	WantNoText(t, "a member's reply", unchecked.Content(), "example.com")

	for _, m := range h.Settle() {
		if m.OnlyFor == "" && m.Channel != h.DM(Reviewer) {
			t.Errorf("a channel got %v", m)
		}
	}
}

func TestAProductFromAPrivateListStaysPrivate(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	thread := slacktest.InThread(h.Mention(Reviewer, General, "which products are vulnerable?").TS)
	h.ExpectPrivate(Reviewer, "open known vulnerability")

	h.Mention(Reviewer, General, "is the first one ready?", thread)
	h.ExpectPrivate(Reviewer, "PayFlow Checkout")
	for range 7 { // more than a thread remembers
		h.Mention(Reviewer, General, "why?", thread)
		h.ExpectPrivate(Reviewer, "PayFlow Checkout")
	}
	h.Mention(Reviewer, General, "is payflow 9 ready?", thread)
	Want(t, "the audience of a product that is named", h.Expect("has no version 9").OnlyFor, "")
}

func TestAMentionFindsAnOwnerByTheirAddress(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.Mention(Bob, General, "which of <@"+Alice+">'s products are blocked?")
	h.Expect("1 product owned by Alice Chen", "CloudSync Pro")
	h.Command(Bob, General, "/prodsec", "products owned by <@"+Alice+"|alice>")
	h.Expect("1 product owned by Alice Chen", "CloudSync Pro")

	h.Mention(Bob, General, "which products does <@"+Member+"> own?")
	WantNoText(t, "the refusal", h.Expect("There is no owner “Mo Member”").Content(), "mo@example.com")

	h.Mention(Bob, General, "which products does <@"+Outsider+"> own?")
	WantNoText(t, "the reply about someone who claims Alice's address", h.Expect().Content(), "CloudSync")
}

func TestSecretsReachNoFileAndNoLog(t *testing.T) {
	SkipOnPostgres(t)
	t.Parallel()
	h := ServeSample(t, Roles)
	h.ClickNear(Bob, h.Slash(Bob, "/readiness", "PROD-002", HubVerdict), "Test credentials: missing", "Submit")
	for _, secret := range []string{"swordfish", "password: swordfish9"} {
		errs := h.TryForm(Bob, "Never the password", Fields{"Vault entry": secret})
		WantText(t, "the form's error for "+secret, errs["Vault entry"], "vault")
	}

	h.DirectMessage(Bob, "test credentials for IoT Gateway Hub: swordfish")
	h.Mention(Bob, General, "the password is swordfish9!")
	h.Command(Bob, General, "/prodsec", "login with qa / swordfish9")
	h.Command(Bob, General, "/readiness", "token=swordfish9")
	for range 4 {
		if m := h.Expect("looks like a password"); m.OnlyFor != Bob && m.Channel != h.DM(Bob) {
			t.Errorf("others can see %v", m)
		}
	}

	for _, arguments := range []string{
		`{"product_id": "PROD-002", "evidence_type": "test_credentials", "text": "qa swordfish"}`,
		`{"product_id": "PROD-002", "evidence_type": "threat_model", "text": "see https://qa:swordfish@example.com"}`,
		`{"product_id": "PROD-002", "password": "swordfish`,
	} {
		status, stdout, stderr := h.Run("call", "submit_evidence", arguments)
		Want(t, "status", status, cli.ExitError)
		WantNoText(t, "the output", stdout+stderr, "swordfish")
	}

	stored := h.DBBytes()
	WantText(t, "the database", stored, "IoT Gateway Hub")
	WantNoText(t, "the database", stored, "swordfish")
	WantNoText(t, "the log", h.Log.String(), "swordfish")
}
