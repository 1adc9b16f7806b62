package assessment_test

import (
	"net/http"
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store/storetest"
	"prodsec/tools/toolstest"
)

// One round trip is left for the door. The portfolio has SBOMs, sign-offs, patch releases and merged products.
func TestReadinessOfAnyProductTakesThreeRoundTrips(t *testing.T) {
	storetest.SkipUnlessPostgres(t)
	f, portfolio := toolstest.Varied(t, 300, 7)
	proxy := f.BehindProxy()
	f.Readiness("PROD-001") // this connects
	for _, p := range portfolio.Products {
		proxy.WantAtMost(t, 3, p.ID, func() { f.Readiness(p.ID) })
	}
}

func TestReadinessCommandTakesFourRoundTrips(t *testing.T) {
	storetest.SkipUnlessPostgres(t)
	h, portfolio := NewVaried(t, Roles, 100, 3)
	proxy := h.BehindProxy()
	h.Serve()
	ask := func(id string) {
		if reply := string(h.Command(Member, General, "/readiness", id).Ack()); !strings.Contains(reply, id) {
			t.Fatalf("%s got %s", id, reply)
		}
	}
	ask("PROD-001")
	for _, p := range portfolio.Products {
		proxy.WantUsuallyAtMost(t, 4, "/readiness "+p.ID, func() { ask(p.ID) })
	}
}

func TestReadinessRouteTakesFourRoundTrips(t *testing.T) {
	storetest.SkipUnlessPostgres(t)
	h, portfolio := NewVaried(t, HTTPSettings, 100, 3)
	proxy := h.WithoutSlack().BehindProxy()
	api := h.ServeAPI()
	token := api.NewToken("ci")
	for _, p := range portfolio.Products {
		status, cause := http.StatusOK, ""
		if p.IsRetired() {
			status, cause = http.StatusConflict, "retired"
		}
		proxy.WantUsuallyAtMost(t, 4, "the route of "+p.ID, func() {
			api.Request(token, "GET /v1/products/"+p.ID+"/readiness", "").Want(status, cause, p.ID)
		})
	}
}
