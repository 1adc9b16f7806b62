package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/config"
)

func TestWrongTokenOrScopeStopsServe(t *testing.T) {
	t.Parallel()
	wantRefusal := func(h *Harness, message string) {
		t.Helper()
		stderr := h.MustFail("serve")
		WantText(t, "the error", stderr, message)
		WantNoText(t, "the error", stderr, "-wrong")
	}

	for _, c := range []struct{ variable, value, message string }{
		{"SLACK_BOT_TOKEN", "", "SLACK_BOT_TOKEN is not set"},
		{"SLACK_APP_TOKEN", "", "SLACK_APP_TOKEN is not set"},
		{"SLACK_BOT_TOKEN", "xoxb-wrong", "SLACK_BOT_TOKEN was refused (invalid_auth)"},
		{"SLACK_APP_TOKEN", "xapp-wrong", "SLACK_APP_TOKEN was refused (invalid_auth)"},
		{"SLACK_APP_TOKEN", slacktest.BotToken, "SLACK_APP_TOKEN was refused (not_allowed_toke"},
	} {
		h := NewHarness(t, "")
		h.Env[c.variable] = c.value
		wantRefusal(h, c.message)
	}

	h := NewHarness(t, "")
	h.Fail("apps.connections.open", 9, "missing_scope")
	wantRefusal(h, "SLACK_APP_TOKEN was refused (missing_scope)")

	h = NewHarness(t, "")
	h.SetScopes("commands")
	wantRefusal(h, "lacks the scopes")
}

func TestHealthMetricsAndStatus(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testHealthMetricsAndStatus)
}

func testHealthMetricsAndStatus(t *testing.T) {
	h := NewSample(t, HTTPSettings+"digests: [{channel: CSECURITY}]\n")
	failure := modeltest.Fails(500, "cannot parse: a confidence")
	h.UseModel(modeltest.Says("Hm."), failure, failure)
	api := h.ServeAPI()
	waitReadyz(api, http.StatusOK)

	api.Mention(Member, General, "ponder")
	api.Expect("I can help with")
	api.Mention(Member, General, "ponder, in confidence")
	api.Expect("no usable answer")
	api.Command(Member, General, "/prodsec", "status")
	api.Expect("Only admins")
	api.Advance(time.Hour)
	api.Expect("blockers")
	api.Drain()

	api.Request("", "GET /metrics", "").Want(200, "",
		`prodsec_tool_calls_total{outcome="forbidden",tool="get_status"} 1`,
		`prodsec_model_calls_total{outcome="ok"} 1`,
		`prodsec_model_calls_total{outcome="failed"} 2`,
		"prodsec_model_tokens_total",
		`prodsec_queue_depth{queue="post"} 0`,
		`prodsec_queue_oldest_seconds{queue="question"}`,
		"prodsec_last_digest_timestamp_seconds 1.799",
		"prodsec_slack_connected 1",
	)
	api.Command(Admin, General, "/prodsec", "status")
	api.Expect("Status of prodsec", "connected", "4 Jan 2027 09:00", "Nothing is waiting")

	api.FailStatus("apps.connections.open", 3, http.StatusInternalServerError)
	api.DropSocket()
	waitReadyz(api, http.StatusServiceUnavailable)
	api.Request("", "GET /healthz", "").Want(200, "")
	waitReadyz(api, http.StatusOK)

	WantNoText(t, "the log", api.Log.String(), "confidence", "ponder", slacktest.BotToken, slacktest.AppToken)
}

func waitReadyz(api API, status int) {
	api.TB.Helper()
	api.WaitFor(fmt.Sprint("/readyz to answer ", status), func() bool {
		return api.Request("", "GET /readyz", "").Status == status
	})
}

func TestServeTakesUpAChangedPolicy(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testServeTakesUpAChangedPolicy)
}

func testServeTakesUpAChangedPolicy(t *testing.T) {
	h := ServeSample(t, Roles+"digests: [{channel: CSECURITY}]")
	verdict := func(want string) {
		t.Helper()
		h.Command(Member, General, "/readiness", "PROD-001")
		h.Expect(want + " · CloudSync")
	}
	h.MustRun("digest", "--post")
	firstPolicy := regexp.MustCompile(`\nPolicy (\w+)`).FindStringSubmatch(h.Ask("policy"))[1]

	h.WriteFile("policy.yaml", "include: [more.yaml]")
	h.Expect("does not load", "cannot include more.yaml")
	h.WriteFile("policy.yaml", "include: [more.yaml]\n# still at it")
	h.WriteFile("more.yaml", "base_evidense: [")
	time.Sleep(1500 * time.Millisecond) // serve reads the policy three times meanwhile
	verdict("READY")
	Want(t, "messages to the admin", h.CountPosts("does not load"), 1)
	WantText(t, "a diff while it is broken", h.MustRun("policy", "diff", "default"), "No product would change")

	stricter := strings.Replace(string(config.DefaultPolicy), "base_evidence: [", "base_evidence: [firmware_image, ", 1)
	h.WriteFile("more.yaml", stricter)
	h.WaitLog("the policy has changed", 1)
	verdict("NOT READY")

	before := len(h.Settle())
	for range 2 {
		h.MustRun("digest", "--post")
	}
	Want(t, "digests that tell of it", h.CountPosts("The policy has changed", "from "+firstPolicy), 1)
	h.Advance(time.Minute)
	// Two digests, and the replies to the two earlier calls that settled.
	Want(t, "messages since", len(h.Settle())-before, 2+2)
	Want(t, "the old policy is kept", h.MustRun("policy", "show", firstPolicy), string(config.DefaultPolicy))

	if err := os.Remove(filepath.Join(h.Dir, "policy.yaml")); err != nil {
		t.Fatal(err)
	}
	h.Expect("does not load", "read policy")
	verdict("NOT READY")
}
