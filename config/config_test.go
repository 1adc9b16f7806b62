package config_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"prodsec/config"
)

func load(t *testing.T, files, env map[string]string) (config.Config, string, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := config.Load(dir, func(name string) string { return env[name] })
	return c, dir, err
}

// hasText reports whether err is an error whose message contains text.
func hasText(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }

func TestDefaults(t *testing.T) {
	c, dir, err := load(t, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if c.Database != filepath.Join(dir, "prodsec.db") || c.Ollama.Model != "qwen3.5:9b" || c.PolicyPath != "" {
		t.Fatalf("got %+v", c)
	}
	if _, err := c.Policy(); err != nil {
		t.Error(err)
	}
}

func TestEnvironmentBeatsDotEnvBeatsFile(t *testing.T) {
	c, dir, err := load(t, map[string]string{
		"prodsec.yaml": "database: file.db\nollama: {host: file, model: file}",
		".env":         "\ufeffOLLAMA_HOST=dotenv\r\nexport OLLAMA_MODEL='dotenv'\r\n",
		"policy.yaml":  "",
	}, map[string]string{"OLLAMA_MODEL": "none"})
	if err != nil {
		t.Fatal(err)
	}
	if c.Database != filepath.Join(dir, "file.db") || c.PolicyPath != filepath.Join(dir, "policy.yaml") {
		t.Errorf("got the database %s and the policy %s", c.Database, c.PolicyPath)
	}
	if want := (config.Ollama{Host: "dotenv"}); c.Ollama != want {
		t.Errorf("got %+v, want %+v", c.Ollama, want)
	}
}

func TestTemplateLoadsWithEveryExampleUncommented(t *testing.T) {
	commentedKey := regexp.MustCompile(`(?m)^# ([a-z_]+:|  )`)
	text := commentedKey.ReplaceAllString(string(config.SettingsTemplate), "$1")
	c, _, err := load(t, map[string]string{"prodsec.yaml": text}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if len(c.Digests) != 1 || len(c.Roles.Reviewers.Groups) != 1 || len(c.Roles.Reviewers.People) != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	digest := func(rest string) string { return "digests:\n  - {channel: C024BE91L, " + rest + "}" }
	for _, tt := range []struct{ text, want string }{
		{"\nrole: {}", `line 2: unknown key "role"; did you mean roles?`},
		{"slack_bot_token: xoxb-1", `line 1: unknown key "slack_bot_token"`},
		{"roles: {admins: [Alice Chen]}", "display names do not identify anyone"},
		{"digests:\n  - channel: #security", "line 2: a digest needs a channel"},
		{"database: postgres://u:secret@db/x", "put the URL in PRODSEC_DB"},
		{"database: mysql://u:secret@db/x", "or a postgres:// URL"},
		{"mcp_servers: {t: {command: [x], env: [SLACK_BOT_TOKEN], read_tools: [a]}}", "own tokens"},
		{"mcp_servers: {t: {command: [x], env: [A=b], read_tools: [a]}}", "only the names"},
		{"mcp_servers: {t: {command: [x]}}", "lists no tool"},
		{"mcp_servers: {a__b: {command: [x], read_tools: [a]}}", "must be named"},
		{"mcp_servers: {t: {comand: [x]}}", "did you mean command?"},
		{digest("timezone: Berlin"), `line 2: unknown time zone "Berlin"`},
		{digest(`schedule: "CRON_TZ=UTC"`), "give the zone as timezone"},
		{digest(`schedule: "0 0 30 2 *"`), "never comes due"},
		{digest(`schedule: ", 9 * * *"`), "never comes due"},
		{digest(`schedule: "@every -1h"`), "a second or more"},
		{digest(`schedule: "nine in the morning"`), "weekdays at 09:00 is"},
	} {
		_, _, err := load(t, map[string]string{"prodsec.yaml": tt.text}, nil)
		if !hasText(err, tt.want) {
			t.Errorf("%q: got %v, want %q", tt.text, err, tt.want)
		}
	}
	if _, _, err := load(t, nil, map[string]string{"PRODSEC_CONFIG": "absent.yaml"}); err == nil {
		t.Error("a settings file that was named but is missing went unnoticed")
	}
}

func TestBrokenDotEnvIsNotQuoted(t *testing.T) {
	_, _, err := load(t, map[string]string{".env": "oops!\nSLACK_BOT_TOKEN=xoxb-secret"}, nil)
	if err == nil || strings.Contains(err.Error(), "xoxb-secret") {
		t.Errorf("got %v", err)
	}
}

func TestDailyScheduleIsDueOnceADayThroughClockChanges(t *testing.T) {
	for _, c := range []struct{ zone, spec, from string }{
		{"America/New_York", "30 2 * * *", "2027-03-13"}, // 02:30 is skipped on the 14th
		{"America/New_York", "30 1 * * *", "2027-11-06"}, // 01:30 comes twice on the 7th
		{"Australia/Lord_Howe", "0 9 * * *", "2027-10-02"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		s, err := config.ParseSchedule(c.spec, zone)
		if err != nil {
			t.Fatal(err)
		}
		start, err := time.ParseInLocation(time.DateOnly, c.from, zone)
		if err != nil {
			t.Fatal(err)
		}

		last := s.Wall(start)
		days := map[int]int{}
		for now := start; now.Before(start.AddDate(0, 0, 3)); now = now.Add(time.Minute) {
			if slot, due := s.Due(last, now); due {
				last = slot
				days[now.Day()]++
			}
		}
		if day := start.Day(); days[day] != 1 || days[day+1] != 1 || days[day+2] != 1 {
			t.Errorf("%s in %s was due on %v", c.spec, c.zone, days)
		}
	}
}

func TestListenAddress(t *testing.T) {
	for _, tt := range []struct {
		given, want string
		wantErr     bool
	}{
		{given: "8080", want: "127.0.0.1:8080"},
		{given: ":8080", want: "127.0.0.1:8080"},
		{given: "0.0.0.0:80", want: "0.0.0.0:80"},
		{given: "[::1]:80", want: "[::1]:80"},
		{given: "off"},
		{given: "web", wantErr: true},
		{given: "99999", wantErr: true},
	} {
		c, _, err := load(t, nil, map[string]string{"PRODSEC_HTTP": tt.given})
		if c.HTTP != tt.want || (err != nil) != tt.wantErr {
			t.Errorf("%s: got %q, %v", tt.given, c.HTTP, err)
		}
	}
}

func TestPrintableHidesThePassword(t *testing.T) {
	for _, address := range []string{
		"postgres://u:hunter2@db/x",
		"postgres://db/x?password=hunter2",
		"postgres://u:hunter2/x@db/x",
		"postgres://u:2/hunter2@db/x",
	} {
		if got := config.Printable(address); strings.Contains(got, "hunter2") {
			t.Errorf("%s is shown as %s", address, got)
		}
	}
}
