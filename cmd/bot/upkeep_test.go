package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/bot"
	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	"prodsec/rules"
	"prodsec/store/storetest"
	"prodsec/tools/admin"
)

// failures runs doctor, and gives each failed check's detail and fix by its name.
func (o *office) failures() map[string]string {
	o.tb.Helper()
	status, stdout, stderr := o.run("doctor", "--json")
	var d admin.Diagnosis
	if err := json.Unmarshal([]byte(stdout), &d); err != nil {
		o.tb.Fatal(err, stderr)
	}
	failed := map[string]string{}
	for _, c := range d.Checks {
		if c.State == admin.CheckFailed {
			failed[c.Name] = c.Detail + " → " + c.Fix
		}
	}
	want(o.tb, "status", status, min(len(failed), cli.ExitNegative))
	return failed
}

func TestDoctorGivesTheFixForEachFailure(t *testing.T) {
	t.Parallel()
	const digests = "digests: [{channel: '#security'}]\n"
	o := scaOffice(t, digests)
	model := o.withModel()
	model.CanCallTools()
	want(t, "failures when all is well", fmt.Sprint(o.failures()), "map[]")

	o.Advance(8 * rules.Day)
	o.withModel()
	o.env["SLACK_APP_TOKEN"] = "xapp-wrong"
	o.SetScopes(bot.Scopes[1:]...)
	o.AddChannel(slacktest.Channel{ID: "CELSEWHERE", Name: "elsewhere", BotAbsent: true})
	o.write("policy.yaml", "base_evidence: [sbon]\n")
	o.write("prodsec.yaml", "roles: {reviewers: [SNONE]}\ndigests: [{channel: '#elsewhere'}, {channel: CPARTNERS}, {channel: '#absent'}]\n"+
		"mcp_servers: {a: {command: [tracker], read_tools: [search_ticket]}, b: {command: [./absent], read_tools: [x]}}\n")
	failed := o.failures()
	for name, texts := range map[string][]string{
		"Policy": {"line 1", "policy check"}, "Advisories": {"8 days", "advisories sync"}, "SLACK_APP_TOKEN": {"connections:write"}, "Scopes": {bot.Scopes[0], "reinstall"},
		"Digest channel #elsewhere": {"not in it", "/invite"}, "Digest channel CPARTNERS": {"another organisation"}, "Digest channel #absent": {"channel_not_found"},
		"User group SNONE": {"roles"}, "Model": {"cannot call tools", "OLLAMA_MODEL"}, "Attached server a": {"did you mean search_tickets"}, "Attached server b": {"mcp_servers"},
	} {
		if !hasAll(failed[name], texts...) {
			t.Errorf("%s: got %q, want %q", name, failed[name], texts)
		}
	}
	want(t, "failures", len(failed), 11)
	want(t, "messages", len(o.Messages())+o.Connections(), 0)

	o.write("broken.db", strings.Repeat("not a database ", 99))
	for address, text := range map[string]string{"absent.db": "prodsec init", "broken.db": "prodsec restore", "postgres://u:hunter2@/db?host=" + o.dir: "server is up"} {
		o.env["PRODSEC_DB"], o.env["SLACK_BOT_TOKEN"] = address, "xoxb-wrong"
		failed = o.failures()
		want(t, address, strings.Contains(failed["Database"], text) && !strings.Contains(failed["Database"], "hunter2") && failed["SLACK_BOT_TOKEN"] != "", true)
	}
	o.write("prodsec.yaml", "rols: {}\n")
	want(t, "broken settings", strings.Contains(o.failures()["Settings"], "did you mean roles"), true)
}

func TestABackupOfARunningBotRestores(t *testing.T) {
	t.Parallel()
	o := scaOffice(t, "")
	o.must("sbom", "add", "PROD-001", "bom.json")
	stop := o.serve()
	for range 20 {
		o.Mention(member, general, "is PROD-001 ready?")
	}
	o.must("backup", "copy.db")
	stop()
	before := o.must("export") + o.must("evidence", "get", "EVD-022")
	for _, refused := range [][]string{{"backup", "copy.db"}, {"restore", "copy.db"}} {
		status, _, _ := o.run(refused...)
		want(t, fmt.Sprint(refused), status, cli.ExitError)
	}
	if info, err := os.Stat(filepath.Join(o.dir, "copy.db")); err != nil || info.Mode().Perm()&0o077 != 0 && filepath.Separator == '/' {
		t.Errorf("the backup: %v, %v", info, err)
	}

	o.env["PRODSEC_DB"] = storetest.Address(t)
	status, _, stderr := o.run("restore", "bom.json")
	want(t, "what is no database: "+stderr, status, cli.ExitError)
	o.must("init")
	o.must("restore", "copy.db")
	want(t, "products and files", o.must("export")+o.must("evidence", "get", "EVD-022"), before)
	want(t, "findings", strings.Contains(o.must("ask", "vulnerabilities PROD-001"), "CVE-2027-0001"), true)
	want(t, "searches", strings.Contains(o.must("ask", "how do I write a threat model?"), "STRIDE"), true)
	want(t, "the next id", strings.Contains(o.must("call", "create_assessment", `{"product_id": "PROD-002"}`), "ASM-010"), true)
	o.must("audit", "verify")
}

func TestHealthMetricsAndStatus(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testHealthMetricsAndStatus)
}

func testHealthMetricsAndStatus(t *testing.T) {
	o := newOffice(t, webRoles+"digests: [{channel: CSECURITY}]\n")
	o.withModel(modeltest.Says("Hm."), modeltest.Fails(500, "cannot parse: a confidence"), modeltest.Fails(500, "cannot parse: a confidence"))
	o.must("init", "--demo")
	s := o.openSite()
	isReady := func(status int) func() bool {
		return func() bool { return s.request("", "GET /readyz", "").Status == status }
	}
	s.waitFor("readiness", isReady(200))
	s.Mention(member, general, "ponder")
	s.hears("Hm.")
	s.Mention(member, general, "ponder a confidence")
	s.hears("no usable answer")
	s.Command(member, general, "/prodsec", "status")
	s.hears("Only admins")
	s.Advance(time.Hour)
	s.hears("blockers")
	s.drain()
	s.wants(s.request("", "GET /metrics", ""), 200, "", `prodsec_tool_calls_total{outcome="forbidden",tool="get_status"} 1`, `prodsec_model_calls_total{outcome="ok"} 1`,
		`prodsec_model_calls_total{outcome="failed"} 2`, "prodsec_model_tokens_total", `prodsec_queue_depth{queue="post"} 0`, `prodsec_queue_oldest_seconds{queue="question"}`,
		"prodsec_last_digest_timestamp_seconds 1.799", "prodsec_slack_connected 1")
	s.Command(ada, general, "/prodsec", "status")
	s.hears("Status of prodsec", "connected", "4 Jan 2027 09:00", "Nothing is waiting")

	s.FailStatus("apps.connections.open", 3, http.StatusInternalServerError)
	s.DropSocket()
	s.waitFor("unreadiness", isReady(503))
	s.wants(s.request("", "GET /healthz", ""), 200, "")
	s.waitFor("readiness again", isReady(200))
	for _, secret := range []string{"confidence", "ponder", slacktest.BotToken, slacktest.AppToken} {
		want(t, "the log has "+secret, strings.Contains(s.log.String(), secret), false)
	}
}

func TestAJobThatKeepsFailingIsSetAsideAndItsAskerTold(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAJobThatKeepsFailingIsSetAsideAndItsAskerTold)
}

func testAJobThatKeepsFailingIsSetAsideAndItsAskerTold(t *testing.T) {
	o := sampleOffice(t, roles)
	o.settle()
	lookUps := o.Calls("users.info")
	o.Fail("users.info", 5, "internal_error")
	o.Mention(member, general, "is PROD-001 ready?")
	o.waitCalls("users.info", lookUps+5)
	want(t, "audience", o.hears("Something went wrong").OnlyFor, member)
	o.drain()
	o.Command(ada, general, "/prodsec", "status")
	o.hears("question", "1 set aside")
}

func TestAnEditOfAPrunedMessageIsNotAnsweredAgain(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.Mention(member, general, "is PROD-001 ready?", slacktest.Edited(fmt.Sprint(time.Now().Add(-31*rules.Day).Unix(), ".000100"))).Ack()
	want(t, "replies", o.posted("READY"), 0)
}
