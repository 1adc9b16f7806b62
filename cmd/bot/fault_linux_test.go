package main

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

// The test makes every write to a file fail, by the process's limit on file size.
func TestWithTheDiskFullNothingIsAcknowledgedOrCorrupted(t *testing.T) {
	SkipOnPostgres(t)
	t.Parallel()
	h := NewHarness(t, Roles).OnRealClock()
	h.MustRun("init", "--demo")
	p := h.Start("prodsec")
	h.Settle()
	h.Drain()
	limitTo := func(size uint64) {
		limit := unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}
		if err := unix.Prlimit(p.Pid, unix.RLIMIT_FSIZE, &limit, nil); err != nil {
			t.Fatal(err)
		}
	}

	limitTo(0)
	write := h.DirectMessage(Bob, "threat model for PROD-002: https://wiki.example.com/model")
	h.WaitFor("the failure", func() bool { return strings.Contains(h.Log.String(), "cannot handle an envelope") })
	h.Command(Member, General, "/readiness", "PROD-001")
	h.Expect("Something went wrong on our side") // a verdict that cannot be audited is not given
	Want(t, "acknowledged", write.Acked(), false)

	limitTo(unix.RLIM_INFINITY)
	h.Redeliver(write, 1).Ack()
	h.Expect("You submitted Threat model")
	Want(t, "the end", p.Terminate(), nil)
	Want(t, "the database", h.DB().CheckHealth(t.Context()), nil)
	h.MustRun("audit", "verify")
}

func TestSIGTERMFinishesWhatIsUnderWay(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, HTTPSettings).OnRealClock()
	release := make(chan struct{})
	model := h.UseModel(modeltest.After(release, modeltest.Says("Hm.")))
	p := h.Start("prodsec")
	asked := h.Mention(Member, General, "ponder")
	h.WaitFor("the model", func() bool { return len(model.Requests()) == 1 })

	ended := make(chan error)
	go func() { ended <- p.Terminate() }()
	h.WaitFor("the signal", func() bool { return strings.Contains(h.Log.String(), "stopping") })
	close(release)

	Want(t, "the end", <-ended, nil)
	isReply := func(m slacktest.Message) bool { return m.ThreadTS == asked.TS && HasAll(m.Content(), "I can help") }
	Want(t, "replies", CountFunc(h.Messages(), isReply), 1)
}
