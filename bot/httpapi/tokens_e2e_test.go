package httpapi_test

import (
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

func TestTokens(t *testing.T) {
	t.Parallel()
	api, _ := ServeSampleAPI(t)
	brief := api.NewToken("bob", "--days", "1")
	revoked := api.NewToken("bob")
	kept := api.NewToken("bob")
	api.Request(revoked, hubReadinessRoute, "").Want(200, "")

	api.MustRun("token", "revoke", "tok-002")
	api.Advance(rules.Day)
	for _, token := range []string{"", "prodsec_x", brief, revoked} {
		api.Request(token, hubReadinessRoute, "").Want(401, "bad_token")
	}

	api.Request(kept, hubReadinessRoute, "", "Origin", api.BaseURL).Want(200, "")
	for _, origin := range []string{"https://evil.example", "null", "http://127.0.0.1:1"} {
		api.Request(kept, hubReadinessRoute, "", "Origin", origin).Want(403, "foreign_origin")
	}
	api.Request(kept, "GET /mcp", "").Want(405, "wrong_method")
	api.PostChat(kept, "my token is "+kept, false).Want(400, "refused")

	listed := api.MustRun("token", "list")
	WantText(t, "the list", listed, "expired on", "revoked on", "expires on")
	WantNoText(t, "the list", listed, kept)
	WantNoText(t, "the database", api.DBBytes(), kept)
	WantNoText(t, "the log", api.Log.String(), kept)
}

func TestATokenHasTheRightsThatSlackGivesItsPerson(t *testing.T) {
	t.Parallel()
	h := NewSample(t, HTTPSettings)
	h.AddUser(slacktest.User{ID: "UVISITOR", Email: "visitor@example.com", Guest: true})
	h.SetGroup("SREVIEWERS", Bob)
	api := h.ServeAPI()
	api.Request(api.NewToken("visitor"), hubReadinessRoute, "").Want(403, "forbidden")
	api.PostChat(api.NewToken("bob"), "gaps", false).Want(200, "", "CIS-8.2")
	api.PostChat(api.NewToken("pipeline"), "gaps", false).Want(403, "forbidden")
}
