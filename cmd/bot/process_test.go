package main

import (
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"prodsec/cmd/bot/cli"
	"prodsec/store"
	"prodsec/tools/sca"
	"prodsec/tools/toolstest"
)

// clockAhead names the variable that tells [offlineMain] how far the office's clock is ahead of the real one.
const clockAhead = "TEST_CLOCK_AHEAD"

// offlineMain is main without the feeds' public addresses, and on the office's clock.
func offlineMain() {
	ahead, _ := time.ParseDuration(os.Getenv(clockAhead)) // zero if it is not set
	cli.Main(buildVersion(), sca.Addresses{}, func() time.Time { return time.Now().Add(ahead) })
}

// A process is serve as a program of its own. It does not see the office's clock move after it has started.
type process struct {
	*exec.Cmd
	wait func() error
}

// start runs serve from the given binary. "prodsec" is this test binary, which then runs main.
func (o *office) start(binary string) process {
	o.tb.Helper()
	cmd := exec.Command(binary, "serve")
	cmd.Dir, cmd.Stderr, cmd.Env = o.dir, &o.log, []string{"GORACE=atexit_sleep_ms=0 halt_on_error=1"}
	cmd.Env = append(cmd.Env, clockAhead+"="+time.Until(o.Now()).String())
	for name, value := range o.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if err := cmd.Start(); err != nil {
		o.tb.Fatal(err)
	}
	p := process{cmd, sync.OnceValue(cmd.Wait)}
	o.tb.Cleanup(p.kill)
	return p
}

func (p process) kill() {
	_ = p.Process.Kill() // it may have ended already
	_ = p.wait()
}

func (p process) terminate() error {
	if err := p.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	return p.wait()
}

// onRealClock sets the office's clock to the real one.
func (o *office) onRealClock() *office {
	o.Advance(o.opened.Sub(toolstest.Start))
	return o
}

// drain waits until no job is left.
func (o *office) drain() {
	o.tb.Helper()
	o.waitFor("the queues to empty", func() bool {
		var vitals store.Vitals
		err := o.database().Read(o.tb.Context(), func(tx *store.Tx) (err error) { vitals, err = tx.Vitals(); return err })
		return err == nil && !slices.ContainsFunc(vitals.Queues, func(q store.QueueVitals) bool { return q.Waiting > 0 })
	})
}
