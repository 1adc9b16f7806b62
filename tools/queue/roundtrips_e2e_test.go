package queue_test

import (
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store/storetest"
)

// Beside the worklist, the Slack door looks the person up. For a reviewer it also checks the owners against Slack.
func TestHomeRoundTrips(t *testing.T) {
	storetest.SkipUnlessPostgres(t)
	h, _ := NewVaried(t, Roles, 1500, 1)
	ctx, gate := h.Gate()
	if err := gate.RefreshIndex(ctx); err != nil { // or else serve would, beside the first visits
		t.Fatal(err)
	}
	proxy := h.BehindProxy()
	h.Serve()
	for _, user := range []string{Alice, Bob, Reviewer, Admin} {
		proxy.WantUsuallyAtMost(t, 10, "the Home of "+user, func() {
			published := h.Calls("views.publish")
			h.OpenHome(user)
			h.WaitCalls("views.publish", published+1)
			h.WaitHome(user, "Policy "+gate.Policy().Digest[:12]) // a refusal has no such line
		})
	}
}
