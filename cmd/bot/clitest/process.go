package clitest

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"prodsec/cmd/bot/cli"
	"prodsec/tools/sca"
)

// RunTests is the TestMain of a package whose tests start processes.
// It puts the test binary on the PATH under two names: prodsec, and tracker for [NewTracker]'s server.
func RunTests(m *testing.M) {
	testscript.Main(m, map[string]func(){"prodsec": prodsecMain, "tracker": trackerMain})
}

// clockAhead names the variable that tells a process how far the harness's clock is ahead of the real one.
const clockAhead = "TEST_CLOCK_AHEAD"

// prodsecMain is main without the feeds' public addresses, and on the harness's clock.
func prodsecMain() {
	ahead, _ := time.ParseDuration(os.Getenv(clockAhead)) // zero if it is not set
	cli.Main(version, sca.Addresses{}, func() time.Time { return time.Now().Add(ahead) })
}

// A Process is a command in a process of its own. It does not see the clock move after it has started.
type Process struct {
	*os.Process
	// Wait waits for the process to end. It returns an error unless the exit status is 0.
	Wait func() error

	log *Buffer
}

// Start runs serve from the binary until the test ends. With [RunTests], the binary can be "prodsec".
func (h *Harness) Start(binary string) Process {
	h.TB.Helper()
	return h.StartAt(h.Now(), binary, "serve")
}

// Environ returns [Harness.Env] as a process takes it.
func (h *Harness) Environ() []string {
	env := []string{} // not nil, which would stand for the test's own
	for name, value := range h.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// Build builds the binary as a release is built, and returns its path.
// It has the version of the harness, so the two share one index.
func (h *Harness) Build() string {
	h.TB.Helper()
	binary := filepath.Join(h.Dir, "prodsec")
	build := exec.CommandContext(h.TB.Context(), "go", "build", "-buildvcs=false", "-o", binary, "prodsec/cmd/bot")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		h.TB.Fatalf("%v: %s", err, out)
	}
	return binary
}

// StartAt starts any command. Under [RunTests], its clock begins at now.
func (h *Harness) StartAt(now time.Time, binary string, args ...string) Process {
	h.TB.Helper()
	log := &Buffer{}
	cmd := exec.Command(binary, args...)
	cmd.Dir = h.Dir
	cmd.Stderr = io.MultiWriter(&h.Log, log)
	cmd.Env = append(h.Environ(),
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
		clockAhead+"="+time.Until(now).String(),
	)
	if err := cmd.Start(); err != nil {
		h.TB.Fatal(err)
	}

	p := Process{Process: cmd.Process, Wait: sync.OnceValue(cmd.Wait), log: log}
	h.TB.Cleanup(p.Kill)
	return p
}

// URLOf waits until a process is serving HTTP, and returns its address.
func (h *Harness) URLOf(p Process) string {
	h.TB.Helper()
	return h.waitForHTTP(p.log)
}

// Kill kills the process, if it is still running, and waits for it to end.
func (p Process) Kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

// Terminate sends SIGTERM, and waits for the process to end. It returns an error unless the exit status is 0.
func (p Process) Terminate() error {
	if err := p.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	return p.Wait()
}

// StartMCP runs the mcp command in a process of its own, on the real clock, and connects to it. It needs [RunTests].
func (h *Harness) StartMCP(flags ...string) *client.Client {
	h.TB.Helper()
	env := []string{"OLLAMA_MODEL=none", "PRODSEC_DB=" + h.DBAddress()}
	c, err := client.NewStdioMCPClient("prodsec", env, append([]string{"mcp"}, flags...)...)
	if err != nil {
		h.TB.Fatal(err)
	}
	h.TB.Cleanup(func() { _ = c.Close() })

	if _, err := c.Initialize(h.TB.Context(), mcp.InitializeRequest{}); err != nil {
		h.TB.Fatal(err)
	}
	return c
}
