package cli_test

import (
	"strings"
	"testing"

	"prodsec/bot"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

func TestDoctorGivesTheFixForEachFailure(t *testing.T) {
	t.Parallel()
	h := NewSampleWithAdvisories(t, "digests: [{channel: '#security'}]\n")
	h.UseModel().CanCallTools()
	if failed := h.Doctor(); len(failed) > 0 {
		t.Errorf("when all is well: %q", failed)
	}

	h.Advance(8 * rules.Day)
	h.UseModel()
	h.Env["SLACK_APP_TOKEN"] = "xapp-wrong"
	h.SetScopes(bot.Scopes[1:]...)
	h.AddChannel(slacktest.Channel{ID: "CELSEWHERE", Name: "elsewhere", BotAbsent: true})
	h.WriteFile("policy.yaml", "base_evidence: [sbon]\n")
	h.WriteFile("prodsec.yaml", `
roles: {reviewers: [SNONE]}
digests: [{channel: '#elsewhere'}, {channel: CPARTNERS}, {channel: '#absent'}]
mcp_servers:
  a: {command: [tracker], read_tools: [search_ticket]}
  b: {command: [./absent], read_tools: [x]}`)
	failed := h.Doctor()
	for name, texts := range map[string][]string{
		"Policy":                    {"line 1", "policy check"},
		"Advisories":                {"8 days", "advisories sync"},
		"SLACK_APP_TOKEN":           {"connections:write"},
		"Scopes":                    {bot.Scopes[0], "reinstall"},
		"Digest channel #elsewhere": {"not in it", "/invite"},
		"Digest channel CPARTNERS":  {"another organisation"},
		"Digest channel #absent":    {"channel_not_found"},
		"User group SNONE":          {"roles"},
		"Model":                     {"cannot call tools", "OLLAMA_MODEL"},
		"Attached server a":         {"did you mean search_tickets"},
		"Attached server b":         {"mcp_servers"},
	} {
		WantText(t, name, failed[name], texts...)
	}
	Want(t, "failures", len(failed), 11)
	Want(t, "messages", len(h.Messages()), 0)
	Want(t, "sockets", h.Connections(), 0)

	h.WriteFile("broken.db", strings.Repeat("not a database ", 99))
	h.Env["SLACK_BOT_TOKEN"] = "xoxb-wrong"
	for address, text := range map[string]string{
		"absent.db":                              "prodsec init",
		"broken.db":                              "prodsec restore",
		"postgres://u:hunter2@/db?host=" + h.Dir: "server is up",
	} {
		h.Env["PRODSEC_DB"] = address
		failed = h.Doctor()
		WantText(t, address, failed["Database"], text)
		WantNoText(t, address, failed["Database"], "hunter2")
		Want(t, "Slack is checked without "+address, failed["SLACK_BOT_TOKEN"] != "", true)
	}

	h.WriteFile("prodsec.yaml", "rols: {}\n")
	WantText(t, "broken settings", h.Doctor()["Settings"], "did you mean roles")
}
