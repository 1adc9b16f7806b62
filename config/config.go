// Package config reads the settings, and holds the policy packs and the sample data.
//
// Settings come from prodsec.yaml, overridden by .env, overridden by the
// environment. With none of them, the defaults work.
package config

import (
	"cmp"
	_ "embed" // the settings template
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The files that the program looks for in the working folder.
const (
	SettingsFile = "prodsec.yaml"
	PolicyFile   = "policy.yaml"
	// SchemaFile is only for editors. The default policy points them to it.
	SchemaFile = "policy.schema.json"
)

// SettingsTemplate is a settings file with every key commented out.
//
//go:embed prodsec.yaml
var SettingsTemplate []byte

// Config is every setting, with defaults filled in and paths made absolute.
type Config struct {
	Slack  Slack
	Ollama Ollama
	// Database is a path or a URL, which may hold a password; see [Printable].
	Database string
	// HTTP is the address to listen on, or empty for none.
	HTTP string
	// PolicyPath is empty when the embedded policy is in force.
	PolicyPath string
	Roles      Roles
	// Zone is where dates are read and shown, and the default for schedules.
	Zone *time.Location
	// Digests go to channels that follow the whole portfolio, or one label.
	Digests []Digest
	// TeamDigest is when every other channel gets its digest.
	TeamDigest Schedule
	// Reports go to channels on a schedule.
	Reports []Report
	// GatherFor is how long the bot waits after the last change before it notifies people.
	// A shorter time is faster; a longer one puts more of a burst in one message.
	GatherFor  time.Duration
	Advisories Advisories
	// Servers are the attached MCP servers, by name.
	Servers []Server
	// AllowSelfApproval lets a reviewer approve their own products and waivers.
	AllowSelfApproval bool
	// AllowGuestsIn has the channels, by id or #name, whose guests may read what the bot posts.
	AllowGuestsIn []string
}

// UsesSlack is false only where HTTP alone is set up.
func (c Config) UsesSlack() bool { return c.HTTP == "" || c.Slack.BotToken+c.Slack.AppToken != "" }

// Slack says how to reach Slack. An empty APIURL means Slack's own.
type Slack struct{ BotToken, AppToken, APIURL string }

// Ollama says how to reach the model. An empty Host means Ollama's default, and
// an empty Model that the model is off.
type Ollama struct {
	Host, Model string
	// Timeout is for one call. Zero means the agent's own default.
	Timeout time.Duration
	// KeepAlive is how long the model stays loaded after a call. Nil means the agent's own default.
	KeepAlive *time.Duration
}

// A Digest is one channel's schedule.
type Digest struct {
	Channel  string
	Schedule Schedule
	// Label, if set, narrows the digest to the products that have it.
	Label string
}

// Load reads the settings for a program that runs in dir.
func Load(dir string, getenv func(string) string) (Config, error) {
	env, err := withDotEnv(dir, getenv)
	if err != nil {
		return Config{}, err
	}

	named := env("PRODSEC_CONFIG")
	path := Resolve(dir, cmp.Or(named, SettingsFile))
	read := readOptionalSettings
	if named != "" {
		read = readSettings
	}
	text, err := read(path)
	if err != nil {
		return Config{}, fmt.Errorf("read settings: %w", err)
	}

	c, err := parse(path, text, env)
	if err != nil {
		return Config{}, err
	}
	if err := c.applyEnv(dir, filepath.Dir(path), env); err != nil {
		return Config{}, err
	}
	c.FindPolicy(dir)
	return c, nil
}

// applyEnv lets the environment override the settings file, and makes paths absolute.
// A path in a variable is relative to workDir, and a path in the settings file is relative to settingsDir.
func (c *Config) applyEnv(workDir, settingsDir string, env func(string) string) error {
	c.Slack = Slack{BotToken: env("SLACK_BOT_TOKEN"), AppToken: env("SLACK_APP_TOKEN"), APIURL: env("SLACK_API_URL")}
	c.Ollama.Host = cmp.Or(env("OLLAMA_HOST"), c.Ollama.Host)
	c.Ollama.Model = cmp.Or(env("OLLAMA_MODEL"), c.Ollama.Model, "qwen3.5:9b")
	if strings.EqualFold(c.Ollama.Model, "none") {
		c.Ollama.Model = ""
	}

	address, err := listenAddress(cmp.Or(env("PRODSEC_HTTP"), c.HTTP))
	if err != nil {
		return err
	}
	c.HTTP = address

	database, err := findDatabase(workDir, env("PRODSEC_DB"), settingsDir, c.Database)
	if err != nil {
		return err
	}
	c.Database = database

	c.Advisories.applyEnv(workDir, settingsDir, env)
	c.PolicyPath = cmp.Or(Resolve(workDir, env("PRODSEC_POLICY")), Resolve(settingsDir, c.PolicyPath))
	return nil
}

var errListenAddress = errors.New(
	"PRODSEC_HTTP must be a port such as 8080, or an address and a port such as 0.0.0.0:8080",
)

// listenAddress returns the address for the HTTP server. A port with no host listens on loopback only.
func listenAddress(given string) (string, error) {
	if given == "" || strings.EqualFold(given, "off") {
		return "", nil
	}
	if !strings.Contains(given, ":") {
		given = ":" + given
	}

	host, port, err := net.SplitHostPort(given)
	if err != nil {
		return "", errListenAddress
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errListenAddress
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

// Default is the configuration with no file and no variable, and no database or model.
func Default() Config {
	return Config{Zone: time.UTC, TeamDigest: weekdayMornings(time.UTC), GatherFor: time.Minute}
}

// Resolve makes a relative path absolute from dir. An empty path stays empty.
func Resolve(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
