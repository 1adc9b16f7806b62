package bot_test

import (
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
)

func TestHomeAndPortfolio(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.OpenHome(Member)
	h.WaitHome(Member, "You own none yet")

	h.OpenHome(Bob)
	h.ClickNear(Bob, h.WaitHome(Bob, "Firmware image: missing"), "Firmware image", "Submit")
	h.SubmitForm(Bob, "release build", Fields{"Link": "https://builds.example.com/hub"})
	h.WaitModal(Bob, "You submitted Firmware image")
	h.WaitHome(Bob, "Test credentials: missing")

	h.OpenHome(Admin)
	home := h.WaitHome(Admin, "Security's queue")
	previous := 0
	for _, product := range []string{"Partner Portal", "Ledger Core", "CloudSync Pro", "Route Planner", "PayFlow"} {
		place := strings.Index(home.Content(), product)
		if place < previous {
			t.Errorf("what is overdue must come first, then near target dates:\n%s", home.Content())
		}
		previous = place
	}

	h.Click(Admin, home, "Portfolio")
	h.Click(Admin, h.WaitModal(Admin, "awaiting sign-off"), "By missing evidence")
	h.WaitModal(Admin, "Evidence not yet accepted")
}
