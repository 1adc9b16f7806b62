package main

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
)

// TestWithTheDiskFullNothingIsAcknowledgedOrCorrupted makes every write to a file fail, by the process's limit on their size.
func TestWithTheDiskFullNothingIsAcknowledgedOrCorrupted(t *testing.T) {
	onlyOnSQLite(t)
	t.Parallel()
	o := newOffice(t, roles).onRealClock()
	o.must("init", "--demo")
	p := o.start("prodsec")
	o.settle()
	o.drain()
	limitTo := func(size uint64) {
		if err := unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	limitTo(0)
	write := o.DirectMessage(bob, "threat model for PROD-002: https://wiki.example.com/model")
	o.waitFor("the failure", func() bool { return strings.Contains(o.log.String(), "cannot handle an envelope") })
	o.Command(member, general, "/readiness", "PROD-001")
	o.hears("Something went wrong on our side") // a verdict that cannot be audited is not given
	want(t, "acknowledged", write.Acked(), false)

	limitTo(unix.RLIM_INFINITY)
	o.Redeliver(write, 1).Ack()
	o.hears("You submitted Threat model")
	want(t, "the end", p.terminate(), nil)
	want(t, "the database", o.database().Examine(t.Context()), nil)
	o.must("audit", "verify")
}

func TestSIGTERMFinishesWhatIsUnderWay(t *testing.T) {
	t.Parallel()
	o, release := newOffice(t, webRoles).onRealClock(), make(chan struct{})
	model := o.withModel(modeltest.After(release, modeltest.Says("Hm.")))
	p := o.start("prodsec")
	asked := o.Mention(member, general, "ponder")
	o.waitFor("the model", func() bool { return len(model.Requests()) == 1 })
	ended := make(chan error)
	go func() { ended <- p.terminate() }()
	o.waitFor("the signal", func() bool { return strings.Contains(o.log.String(), "stopping") })
	close(release)
	want(t, "the end", <-ended, nil)
	want(t, "replies", countOf(o.Messages(), func(m slacktest.Message) bool { return m.ThreadTS == asked.TS && strings.Contains(m.Content(), "Hm.") }), 1)
}
