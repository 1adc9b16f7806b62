// Package clitest runs the whole program in a test: the same [cli.Run] that main calls, in a folder of its own.
//
// Only the far ends are fake. Slack is a [slacktest.Server], the model is a [modeltest.Server], and the program is
// not given the public addresses of the advisory feeds.
//
// Tests that use this package are in files named *_e2e_test.go, beside the code that they test. A test that needs a
// poll, a backoff or a deadline to pass makes its [Harness] inside [testing/synctest.Test].
package clitest

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	"prodsec/store"
	"prodsec/store/storetest"
	"prodsec/tools/nettest"
	"prodsec/tools/toolstest"
)

// A Harness is one installation of the program, with its own Slack, database and clock.
type Harness struct {
	*slacktest.Server

	TB testing.TB
	// Dir is the program's working directory.
	Dir string
	// Env is the program's whole environment. A change applies from the next command.
	Env map[string]string
	// Log is what serve has written to standard error.
	Log Buffer

	clock     toolstest.Clock
	created   time.Time
	db        *store.DB
	transport *http.Transport // for the requests of the program and of the test
}

// NewHarness returns a harness with no data and the model off. Settings is the text of prodsec.yaml.
func NewHarness(tb testing.TB, settings string) *Harness {
	tb.Helper()
	h := &Harness{
		Server:    newWorkspace(tb),
		TB:        tb,
		Dir:       tb.TempDir(),
		created:   time.Now(),
		transport: nettest.NewTransport(tb),
	}
	h.Env = map[string]string{
		"SLACK_API_URL":   h.URL(),
		"SLACK_BOT_TOKEN": slacktest.BotToken,
		"SLACK_APP_TOKEN": slacktest.AppToken,
		"OLLAMA_MODEL":    "none",
	}
	if storetest.OnPostgres() {
		h.Env["PRODSEC_DB"] = storetest.Address(tb)
	}
	h.WriteFile("prodsec.yaml", settings)
	return h
}

// UseModel gives the program a model that follows the steps.
func (h *Harness) UseModel(steps ...modeltest.Step) *modeltest.Server {
	model := modeltest.New(h.TB, steps...)
	h.Env["OLLAMA_HOST"] = model.URL
	h.Env["OLLAMA_MODEL"] = "scripted"
	return model
}

// WithoutSlack takes Slack's tokens out of the environment, and returns h.
func (h *Harness) WithoutSlack() *Harness {
	delete(h.Env, "SLACK_BOT_TOKEN")
	delete(h.Env, "SLACK_APP_TOKEN")
	return h
}

// WriteFile writes a file in the program's directory.
func (h *Harness) WriteFile(name, text string) {
	h.TB.Helper()
	if err := os.WriteFile(filepath.Join(h.Dir, name), []byte(text), 0o600); err != nil {
		h.TB.Fatal(err)
	}
}

// Run runs a command to its end.
func (h *Harness) Run(args ...string) (status int, stdout, stderr string) {
	return h.RunWithInput("", args...)
}

// RunWithInput is like [Harness.Run], with input on standard input.
func (h *Harness) RunWithInput(input string, args ...string) (status int, stdout, stderr string) {
	var out, log Buffer
	status = cli.Run(h.TB.Context(), h.world(input, &out, &log), args)
	return status, out.String(), log.String()
}

// MustRun runs a command that must succeed, and returns its standard output.
func (h *Harness) MustRun(args ...string) string {
	h.TB.Helper()
	status, stdout, stderr := h.Run(args...)
	if status != cli.ExitOK {
		h.TB.Fatalf("prodsec %s: status %d\n%s%s", strings.Join(args, " "), status, stdout, stderr)
	}
	return stdout
}

// MustFail runs a command that must end in an error or a refusal, and returns its standard error.
func (h *Harness) MustFail(args ...string) string {
	h.TB.Helper()
	status, stdout, stderr := h.Run(args...)
	if status != cli.ExitError {
		h.TB.Fatalf("prodsec %s: status %d, want an error\n%s%s", strings.Join(args, " "), status, stdout, stderr)
	}
	return stderr
}

// Serve runs the serve command until the test ends or stop is called. A second call starts a second replica.
func (h *Harness) Serve() (stop func()) {
	h.TB.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	world := h.world("", io.Discard, io.MultiWriter(&h.Log, h.TB.Output()))
	status := make(chan int)
	go func() {
		status <- cli.Run(ctx, world, []string{"serve"})
	}()

	stop = sync.OnceFunc(func() {
		cancel()
		Want(h.TB, "serve's exit status", <-status, cli.ExitOK)
	})
	h.TB.Cleanup(stop)
	if h.Env["SLACK_BOT_TOKEN"] != "" {
		h.WaitConnected()
	}
	return stop
}

func (h *Harness) world(input string, stdout, stderr io.Writer) cli.Environment {
	return cli.Environment{
		Version: version,
		Dir:     h.Dir,
		Getenv:  h.getenv,
		Now:     h.Now,
		Stdin:   strings.NewReader(input),
		Stdout:  stdout,
		Stderr:  stderr,
		Network: cli.Network{Transport: h.transport, Listen: nettest.Listen},
	}
}

func (h *Harness) getenv(name string) string { return h.Env[name] }

// version is what Go calls a build that is not a release.
const version = "(devel)"
