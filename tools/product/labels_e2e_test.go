package product_test

import (
	"testing"

	"prodsec/cmd/bot/clitest"
)

func TestAnOwnerEditsLabelsInSlack(t *testing.T) {
	t.Parallel()
	h := clitest.ServeSample(t, clitest.Roles)
	h.Call("save_product", `{"product_id": "PROD-002", "labels": {"Tier": "2", "Region": "EU"}}`)

	h.Mention(clitest.Bob, clitest.General, "what labels does PROD-002 have?")
	h.Click(clitest.Bob, h.Expect("Region=EU", "Tier=2"), "Edit")
	h.SubmitForm(clitest.Bob, "Now Region=EU; Tier=2", clitest.Fields{"Labels": "tier = 1\nRegion="})
	h.Expect("set the label Tier=1 (was 2), and removed the label Region=EU")

	h.Mention(clitest.Bob, clitest.General, "tier 1 products that are not ready")
	h.Expect("1 product labelled Tier=1", "IoT Gateway Hub")
	h.Mention(clitest.Bob, clitest.General, "tier 2 products that are not ready")
	h.Expect("There is no label “Tier=2”")
}
