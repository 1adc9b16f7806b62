package clitest

import (
	"fmt"
	"strings"
	"time"

	"prodsec/tools/nettest"
	"prodsec/tools/toolstest"
)

// Now is the program's clock. It starts at [toolstest.Start] and keeps running, so that retries come due.
func (h *Harness) Now() time.Time {
	return h.clock.Now().Add(time.Since(h.created))
}

// Advance moves the date without running the timers in between. In a synctest bubble, it first lets the bot
// finish its work, so that no job loses its lease to the jump.
func (h *Harness) Advance(d time.Duration) {
	nettest.Wait()
	h.clock.Advance(d)
}

// OnRealClock sets the program's clock to the real one, and returns h.
func (h *Harness) OnRealClock() *Harness {
	h.Advance(h.created.Sub(toolstest.Start))
	return h
}

// DaysAhead returns the date that is so many days from now, as a tool's argument.
func (h *Harness) DaysAhead(days int) string {
	return h.Now().AddDate(0, 0, days).Format(time.DateOnly)
}

// WaitFor polls done until it reports true. It fails the test if that takes minutes.
func (h *Harness) WaitFor(what string, done func() bool) {
	h.TB.Helper()
	h.WaitWithin(3*time.Minute, what, done)
}

// WaitLog waits until serve has logged the text n times.
func (h *Harness) WaitLog(text string, n int) {
	h.TB.Helper()
	h.WaitWithin(20*time.Second, fmt.Sprintf("%q to be logged %d times", text, n), func() bool {
		return strings.Count(h.Log.String(), text) >= n
	})
}

// WaitWithin is like [Harness.WaitFor], with its own time limit.
func (h *Harness) WaitWithin(limit time.Duration, what string, done func() bool) {
	h.TB.Helper()
	deadline := time.Now().Add(limit)
	for !done() {
		if time.Now().After(deadline) {
			h.TB.Fatal("timed out waiting for", what)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
