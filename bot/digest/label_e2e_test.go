package digest_test

import (
	"testing"
	"testing/synctest"
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

func TestAChannelFollowsALabel(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAChannelFollowsALabel)
}

func testAChannelFollowsALabel(t *testing.T) {
	h := ServeSample(t, Roles)
	h.Call("save_product", `{"product_id": "PROD-003", "labels": {"Unit": "R&D"}}`)
	h.Call("save_product", `{"product_id": "PROD-004", "labels": {"unit": "r&d"}}`)
	for _, c := range []struct{ user, text, reply string }{
		{Member, "digest on Unit=R&amp;D", "Only a reviewer may"},
		{Reviewer, "digest on Unit=Sales", "There is no label “Unit=Sales”"},
		{Reviewer, "digest on for unit = r&amp;d", "the products labelled Unit=R"},
	} {
		h.Command(c.user, Security, "/prodsec", c.text)
		h.Expect(c.reply)
	}

	h.Advance(time.Hour)
	digest := h.Expect("Security blockers · Unit=R", "6 blockers in 2 assessments", "PayFlow", "FieldKit")
	WantNoText(t, "other products", digest.Content(), "Partner Portal")
	WantNoText(t, "other products with no assessment", digest.Content(), "IoT Gateway Hub")
	h.Click(Member, digest, "See all blockers")
	h.Expect("6 blockers in products labelled Unit=R")

	h.Call("save_product", `{"product_id": "PROD-004", "labels": {"Unit": ""}}`)
	h.Advance(rules.Day)
	digest = h.Expect("5 Jan 2027", "2 blockers in 1 assessment")
	WantNoText(t, "a product that has left the label", digest.Content(), "cleared")

	h.Call("save_product", `{"product_id": "PROD-003", "labels": {"Unit": ""}}`)
	h.Advance(rules.Day)
	h.Expect("no product has that label")
	Want(t, "digests", h.CountPosts("Security blockers"), 2)
}

func TestTheSettingsGiveAChannelTwoLabels(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testTheSettingsGiveAChannelTwoLabels)
}

func testTheSettingsGiveAChannelTwoLabels(t *testing.T) {
	h := ServeSample(t, Roles+`digests:
  - {channel: CSECURITY, label: Tier=1}
  - {channel: CSECURITY, label: tier=2}`)
	h.Call("save_product", `{"product_id": "PROD-003", "labels": {"Tier": "1"}}`)
	h.Call("save_product", `{"product_id": "PROD-004", "labels": {"Tier": "2"}}`)
	for _, wait := range []time.Duration{time.Hour, rules.Day} {
		h.Advance(wait)
		WantNoText(t, "tier 1", h.Expect("Tier=1", "2 blockers").Content(), "FieldKit")
		WantNoText(t, "tier 2", h.Expect("Tier=2", "4 blockers").Content(), "PayFlow")
	}
	Want(t, "digests", h.CountPosts("Security blockers"), 4)

	h.Command(Reviewer, Security, "/prodsec", "digest on Tier=2")
	h.Expect("the digest of the products labelled Tier=2.")
	h.Advance(rules.Day)
	h.Expect("Tier=2", "4 blockers")
	Want(t, "digests, once one label replaces both", h.CountPosts("Security blockers"), 5)

	h.Command(Reviewer, Security, "/prodsec", "digest on")
	h.Expect("labelled Tier=1, and of those labelled tier=2.")
	h.Command(Member, Security, "/prodsec", "digest off")
	h.Expect("is in the settings")
}

func TestALabelInTheSettingsIsChecked(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, `digests: [{channel: CSECURITY, label: ""}]`)
	WantText(t, "the fault", h.MustFail("digest"), "write NAME=VALUE")
}
