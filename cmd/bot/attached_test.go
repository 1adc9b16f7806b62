package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/attached"
	"prodsec/tools/card"
)

// tracker is an MCP server that knows nothing of prodsec. It notes each ticket that it creates in $TRACKER_LOG.
func tracker() *server.MCPServer {
	s := server.NewMCPServer("tracker", "1")
	add := func(name, description string, run func(query string) string) {
		s.AddTool(mcp.NewTool(name, mcp.WithDescription(description), mcp.WithString("query", mcp.Required())),
			func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return mcp.NewToolResultText(run(r.GetString("query", ""))), nil
			})
	}
	add("search_tickets", "Search tickets", func(query string) string {
		switch query {
		case "environment":
			return strings.Join(os.Environ(), " ")
		case "everything":
			return strings.Repeat("é", 1<<20)
		case "die":
			os.Exit(3)
		case "hang":
			time.Sleep(time.Hour)
		}
		return "SEC-7: write the SBOM <!channel>"
	})
	add("create_ticket", "Create a ticket", func(query string) string {
		log, _ := os.ReadFile(os.Getenv("TRACKER_LOG"))
		if os.WriteFile(os.Getenv("TRACKER_LOG"), append(log, query+";"...), 0o600) != nil || query == "die" {
			os.Exit(3)
		}
		return "Created SEC-8"
	})
	add("delete_everything", "Not listed in the settings", func(string) string { return "gone" })
	return s
}

func trackerMain() {
	if err := server.ServeStdio(tracker()); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

const (
	trackerSettings = "mcp_servers:\n  tracker: {command: [tracker], env: [TRACKER_LOG], read_tools: [search_tickets], write_tools: [create_ticket]}\n"
	search, create  = "tracker__search_tickets", "tracker__create_ticket"
)

func trackerOffice(t *testing.T, more string, steps ...modeltest.Step) (*office, *modeltest.Server) {
	t.Helper()
	o, model := modelOffice(t, trackerSettings+more, steps...)
	o.env["TRACKER_LOG"] = filepath.Join(o.dir, "tickets")
	return o, model
}

func TestOneQuestionAnsweredFromTwoServers(t *testing.T) {
	t.Parallel()
	o, model := trackerOffice(t, "",
		modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`), modeltest.Calls(search, `{"query": "gateway"}`),
		modeltest.Says("PROD-002 is not ready; SEC-7 covers the SBOM."), modeltest.Calls(search, `{"query": "x"}`), modeltest.Says("Sorry."),
	)
	o.serve()
	o.Mention(reviewer, general, "is there a ticket for what the gateway lacks?")
	reply := o.hears("SEC-7 covers the SBOM", "Sources: check_assessment_readiness: PROD-002, "+search)
	want(t, "audience", reply.OnlyFor, reviewer)
	want(t, "live tokens", len(o.WaitMessage(func(m slacktest.Message) bool { return hasAll(m.Content(), "tracker · search tickets", "<!channel>") }).Live()), 0)

	o.Mention(member, general, "is there a ticket for it?")
	o.hears("Only reviewers may")
	requests := model.Requests()
	want(t, "offered to a reviewer", hasAll(fmt.Sprint(requests[0].Tools), search) && !hasAll(fmt.Sprint(requests[0].Tools), "delete_everything"), true)
	want(t, "offered to a member", hasAll(fmt.Sprint(requests[3].Tools), "tracker"), false)
}

func TestRestrictedDataLeavesOnlyWithAConfirmation(t *testing.T) {
	t.Parallel()
	o, _ := trackerOffice(t, "", modeltest.Calls("get_product_info", `{"product_id": "PROD-001"}`), modeltest.Calls(search, `{"query": "cloudsync-pro.staging.example.com"}`))
	if out := o.chat("ponder"); !hasAll(out, "Please confirm · tracker", "query: cloudsync-pro.staging") || hasAll(out, "SEC-7") {
		t.Error(out)
	}
}

func TestAttachedServers(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer sesame" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		server.NewStreamableHTTPServer(tracker(), server.WithStateLess(true)).ServeHTTP(w, r)
	}))
	defer web.Close()
	o, _ := trackerOffice(t, "  web: {url: "+web.URL+", token_env: WEB_TOKEN, read_tools: [search_tickets]}\n  broken: {command: [no-such-program], read_tools: [x]}\n")
	o.env["WEB_TOKEN"] = "sesame"
	err := o.withGate(t.Context(), func(ctx context.Context, gate *tools.Gate) error {
		defer attached.Start(ctx, gate, o.config().Servers, o.logger()).Stop()
		call := func(tool, query string) string {
			result := gate.Call(ctx, card.NewRequest(tool, map[string]string{"query": query}))
			if result.Refusal != nil {
				return result.Refusal.Message
			}
			return string(result.JSON())
		}
		recovers := func() {
			for deadline := time.Now().Add(30 * time.Second); !hasAll(call(search, "x"), "SEC-7"); time.Sleep(50 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("the server was not restarted")
				}
			}
		}
		want(t, "the child's environment", hasAll(call(search, "environment"), `"text":"TRACKER_LOG=`+o.env["TRACKER_LOG"]+`"`), true)
		huge := call(search, "everything")
		want(t, "a huge result is capped", len(huge) < 9000 && hasAll(huge, `"truncated":true`), true)
		want(t, "an unlisted tool", hasAll(call("tracker__delete_everything", "x"), "There is no tool"), true)
		want(t, "bad arguments", gate.Call(ctx, card.NewRequest(search, struct{}{})).Refusal.Code, tools.Invalid)

		want(t, "a death", call(search, "die"), "tracker is not answering at the moment.")
		want(t, "the other server", hasAll(call("web__search_tickets", "x"), "SEC-7"), true)
		recovers()
		patient := ctx
		hurried := tools.CallerFrom(ctx)
		hurried.Timeout = 500 * time.Millisecond
		ctx = tools.WithCaller(ctx, hurried)
		want(t, "a hang", call(search, "hang"), "tracker is not answering at the moment.")
		ctx = patient
		recovers()

		caller := tools.CallerFrom(ctx)
		caller.Once = "one job"
		ctx = tools.WithCaller(ctx, caller)
		want(t, "a write that is cut off", hasAll(call(create, "die"), "may or may not have happened"), true)
		want(t, "the same job again", hasAll(call(create, "die"), "is not sent again"), true)
		var outcomes []store.Outcome
		err := o.database().Read(ctx, func(tx *store.Tx) error {
			return tx.AuditLog(func(r store.AuditRecord) {
				if r.Tool == create {
					outcomes = append(outcomes, r.Outcome)
				}
			})
		})
		want(t, "records before and after", slices.Equal(outcomes, []store.Outcome{store.OutcomeSent, store.OutcomeError}), true)
		return err
	})
	tickets, _ := os.ReadFile(o.env["TRACKER_LOG"])
	if err != nil || string(tickets) != "die;" {
		t.Errorf("tickets %q, %v", tickets, err)
	}
}
