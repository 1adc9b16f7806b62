package attached_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	"prodsec/bot/terminal"
	. "prodsec/cmd/bot/clitest"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/attached"
	"prodsec/tools/card"
)

const (
	searchTool = "tracker__search_tickets"
	createTool = "tracker__create_ticket"
)

const trackerSettings = `
mcp_servers:
  tracker: {command: [tracker], env: [TRACKER_LOG], read_tools: [search_tickets], write_tools: [create_ticket]}
`

// newSampleWithTracker attaches [NewTracker]'s server as a process. More is any more lines of mcp_servers.
func newSampleWithTracker(t *testing.T, more string, steps ...modeltest.Step) (*Harness, *modeltest.Server) {
	t.Helper()
	h := NewSample(t, Roles+trackerSettings+more)
	model := h.UseModel(steps...)
	h.Env["TRACKER_LOG"] = filepath.Join(h.Dir, "tickets")
	return h, model
}

func TestOneQuestionAnsweredFromTwoServers(t *testing.T) {
	t.Parallel()
	h, model := newSampleWithTracker(t, "",
		modeltest.Calls(searchTool, `{"query": "gateway"}`),
		modeltest.Calls(searchTool, `{"query": "flamingos"}`),
		modeltest.Says("SEC-7 comes closest."),
		modeltest.Calls(searchTool, `{"query": "x"}`),
	)
	h.Serve()
	h.Mention(Reviewer, General, "is there a ticket for what the gateway lacks?")
	reply := h.Expect("Sources: check_assessment_readiness: PROD-002, " + searchTool)
	Want(t, "audience", reply.OnlyFor, Reviewer)
	tickets := h.WaitMessage(func(m slacktest.Message) bool {
		return HasAll(m.Content(), "tracker · search tickets", "<!channel>")
	})
	Want(t, "live tokens", len(tickets.Live()), 0)

	h.Mention(Reviewer, General, "is there a ticket about flamingos?")
	h.Expect("SEC-7 comes closest.", "Sources: "+searchTool)

	h.Mention(Member, General, "ponder the tickets")
	h.Expect("Only reviewers may")
	requests := model.Requests()
	WantText(t, "offered to a reviewer", fmt.Sprint(requests[0].Tools), searchTool)
	WantNoText(t, "offered to a reviewer", fmt.Sprint(requests[0].Tools), "delete_everything")
	WantNoText(t, "offered to a member", fmt.Sprint(requests[3].Tools), "tracker")
}

func TestTheRoutersAnswerStandsIfTheModelFails(t *testing.T) {
	t.Parallel()
	h, _ := newSampleWithTracker(t, "", modeltest.Fails(http.StatusServiceUnavailable, "busy"))
	WantText(t, "the answer", h.Ask("is there a ticket for what the gateway lacks?"), HubVerdict, "Ollama is busy")
}

func TestRestrictedDataLeavesOnlyWithAConfirmation(t *testing.T) {
	t.Parallel()
	h, _ := newSampleWithTracker(t, "", modeltest.Calls(searchTool, `{"query": "cloudsync-pro.staging.example.com"}`))
	out := h.Chat("who owns the tickets of PROD-001?")
	WantText(t, "the answer", out, "Please confirm · tracker", "query: cloudsync-pro.staging")
	WantNoText(t, "the answer", out, "SEC-7")
}

func TestAttachedServers(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(http.HandlerFunc(serveTrackerWithToken))
	defer web.Close()
	h, _ := newSampleWithTracker(t, `
  web: {url: `+web.URL+`, token_env: WEB_TOKEN, read_tools: [search_tickets]}
  broken: {command: [no-such-program], read_tools: [x]}`)
	h.Env["WEB_TOKEN"] = "sesame"
	ctx, gate := h.Gate()
	servers := attached.Start(ctx, gate, h.Config().Servers, slog.New(slog.NewTextHandler(t.Output(), nil)))
	defer servers.Stop()
	search := func(query string) string { return sendQuery(ctx, gate, searchTool, query) }
	waitForRestart := func() {
		h.WaitWithin(30*time.Second, "a restart", func() bool { return HasAll(search("x"), "SEC-7") })
	}

	WantText(t, "the child's environment", search("environment"), `"text":"TRACKER_LOG=`+h.Env["TRACKER_LOG"]+`"`)
	huge := search("everything")
	Want(t, "a huge result is capped", len(huge) < 9000, true)
	WantText(t, "a huge result", huge, `"truncated":true`)
	WantText(t, "an unlisted tool", sendQuery(ctx, gate, "tracker__delete_everything", "x"), "There is no tool")
	Want(t, "bad arguments", gate.Call(ctx, card.NewRequest(searchTool, struct{}{})).Refusal.Code, tools.Invalid)

	const notAnswering = "tracker is not answering at the moment."
	Want(t, "a crash", search("die"), notAnswering)
	WantText(t, "the other server", sendQuery(ctx, gate, "web__search_tickets", "x"), "SEC-7")
	waitForRestart()

	hurried := tools.CallerFrom(ctx)
	hurried.Timeout = 500 * time.Millisecond
	Want(t, "a hang", sendQuery(tools.WithCaller(ctx, hurried), gate, searchTool, "hang"), notAnswering)
	waitForRestart()

	job := tools.CallerFrom(ctx)
	job.IdempotencyKey = "one job"
	jobCtx := tools.WithCaller(ctx, job)
	WantText(t, "a write that is cut off", sendQuery(jobCtx, gate, createTool, "die"), "may or may not have happened")
	WantText(t, "the same job again", sendQuery(jobCtx, gate, createTool, "die"), "is not sent again")
	Want(t, "tickets", ReadFile(t, h.Env["TRACKER_LOG"]), "die;")

	var outcomes []store.Outcome
	for _, record := range h.AuditRecords(createTool) {
		outcomes = append(outcomes, record.Outcome)
	}
	if !slices.Equal(outcomes, []store.Outcome{store.OutcomeSent, store.OutcomeError}) {
		t.Errorf("the write is audited as %v, want a record before it and one after", outcomes)
	}
}

func serveTrackerWithToken(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer sesame" {
		http.Error(w, "no", http.StatusUnauthorized)
		return
	}
	server.NewStreamableHTTPServer(NewTracker(), server.WithStateLess(true)).ServeHTTP(w, r)
}

// sendQuery calls one of the tracker's tools, and returns its result as JSON or the message of its refusal.
func sendQuery(ctx context.Context, gate *tools.Gate, tool, query string) string {
	call := gate.Call(ctx, card.NewRequest(tool, card.Args{"query": query}))
	if call.Refusal != nil {
		return call.Refusal.Message
	}
	return string(call.JSON())
}

func TestOneQuestionNeedsBothServers(t *testing.T) {
	SkipOnPostgres(t)
	t.Parallel()
	h := NewSampleWithAdvisories(t, `
mcp_servers:
  sca: {command: [prodsec, mcp, --server, sca], env: [PRODSEC_DB], read_tools: [find_component, get_product_info]}`)
	h.MustRun("sbom", "add", "PROD-002", "bom.json")
	h.Env["PRODSEC_DB"] = filepath.Join(h.Dir, "prodsec.db")
	h.UseModel(
		modeltest.Calls("sca__find_component", `{"name": "logger", "below_version": "2.17.1"}`),
		modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`),
	)

	out := h.MustRun("ask", "--json", "ponder whoever has that dodgy logger, and their prospects")
	answer := Decode[terminal.Transcript](t, out)
	if len(answer.Calls) != 2 {
		t.Fatalf("want two calls: %s", out)
	}
	WantText(t, "the attached server's result", string(answer.Calls[0].Result), "IoT Gateway Hub", "2.14.1")
	WantText(t, "the reply", answer.Reply, HubVerdict)

	// That server has only its own group of tools.
	h.MustFail("call", "sca__get_product_info", `{"product_id": "PROD-002"}`)
}
