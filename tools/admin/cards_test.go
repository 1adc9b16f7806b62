package admin_test

import (
	"errors"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/admin"
	. "prodsec/tools/toolstest"
)

func TestTokenCards(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.GoldenCall(Admin, "list_tokens", `{}`, "empty")

	f.Do(Admin, "create_token", `{"person": "alice@example.com"}`)
	f.Do(Admin, "create_token", `{"person": "bob@example.com", "scope": "write", "days": 1}`)
	f.Do(Admin, "create_token", `{"person": "U012AB3CD"}`)
	f.GoldenCall(Admin, "revoke_token", `{"token_id": "TOK-003"}`)
	f.Advance(2 * rules.Day)
	f.GoldenCall(Admin, "list_tokens", `{}`)
}

func TestStatusCards(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	call := f.GoldenCall(Admin, "get_status", `{}`)

	status := call.Value.(admin.Status)
	status.Model = "small-model"
	status.SlackConnected = true
	status.Servers = map[string]bool{"wiki": false, "tickets": true}
	status.LastDigest = Start.Add(-time.Hour)
	status.LastSync = Start.Add(-2 * time.Hour)
	status.Queues = []store.QueueStats{
		{Name: "idle"},
		{Name: "busy", Waiting: 1200, OldestSeconds: 12},
		{Name: "late", Waiting: 1, OldestSeconds: 301},
		{Name: "failing", SetAside: 2},
	}
	call.Value = status
	f.Golden("get_status.busy", call.Card(f.Layout()))
}

func TestDoctorCards(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	checks := []admin.Check{
		admin.Passed("Database", "SQLite"),
		{Name: "Digests", State: admin.CheckOff, Detail: "no channel is named", Fix: "Name one."},
		{Name: "Policy", State: admin.CheckWarning, Detail: "it has old defaults", Fix: "Try the new ones."},
		admin.Failed("Slack", errors.New("the token is not set"), "set SLACK_BOT_TOKEN"),
	}
	f.Golden("doctor", admin.Diagnosis{Checks: checks[:2]}.Card())
	f.Golden("doctor.warning", admin.Diagnosis{Checks: checks[:3]}.Card())
	f.Golden("doctor.failed", admin.Diagnosis{Checks: checks, Failures: 1}.Card())
}
