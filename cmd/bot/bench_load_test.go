package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

// A stream sends slash commands without waiting for the replies to earlier ones.
type stream struct {
	h      *Harness
	random *rand.Rand
	sent   []*slacktest.Envelope
}

func newStream(h *Harness, seed uint64) *stream {
	return &stream{h: h, random: rand.New(rand.NewPCG(seed, seed))}
}

func (s *stream) send(user string) {
	product := fmt.Sprint("Product ", 10*s.random.IntN(10_000))
	s.sent = append(s.sent, s.h.Command(user, General, "/readiness", product))
}

// percentile is of the times to acknowledge, in milliseconds. Every acknowledgement must have the verdict.
func (s *stream) percentile(p int) float64 {
	times := make([]time.Duration, len(s.sent))
	for i, e := range s.sent {
		times[i] = e.Latency()
		if !strings.Contains(string(e.Ack()), "NOT READY") {
			s.h.TB.Fatalf("command %d got %s after %v", i, e.Ack(), times[i])
		}
	}
	slices.Sort(times)
	return milliseconds(times[(len(times)-1)*p/100])
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// pace calls each so many times a second, for so long.
func pace(perSecond int, length time.Duration, each func(n int)) {
	began := time.Now()
	for n := range perSecond * int(length.Seconds()) {
		due := began.Add(time.Duration(n) * time.Second / time.Duration(perSecond))
		time.Sleep(time.Until(due))
		each(n)
	}
}

// addPeople adds n members to the workspace, and returns their ids.
func addPeople(h *Harness, n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprint("UPERSON", i)
		h.AddUser(slacktest.User{ID: ids[i]})
	}
	return ids
}

// BenchmarkLoad sends the built binary 500 commands a second for a minute, among 100,000 products, while
// its model hangs with a full queue, and it posts digests and syncs 250,000 advisories again and again.
func BenchmarkLoad(b *testing.B) {
	h := newPortfolio(b, 100_000, "").OnRealClock()
	feeds := manyAdvisories(b, 250_000)
	h.WriteFile("prodsec.yaml", Roles+fmt.Sprintf(`
digests: [{channel: %s, schedule: '@every 20s'}]
advisories: {from: %q, schedule: '@every 3s'}`, Security, feeds))
	model := h.UseModel(modeltest.After(nil, nil))
	askers := addPeople(h, 50)

	p := h.Start(h.Build())
	for _, asker := range askers[:12] {
		h.Mention(asker, General, "ponder")
	}
	h.WaitFor("the model", func() bool { return len(model.Requests()) > 0 })
	time.Sleep(5 * time.Second)

	s := newStream(h, 1)
	var memory [3]float64 // the most in each third of the minute
	for b.Loop() {
		pace(500, time.Minute, func(n int) {
			s.send(askers[n%len(askers)])
			if n%250 == 0 {
				third := n / 10_000
				memory[third] = max(memory[third], memoryMB(b, p, residentMemory))
				padZip(b, filepath.Join(feeds, "npm/all.zip"))
			}
		})
	}

	b.ReportMetric(s.percentile(50), "median-ms")
	b.ReportMetric(s.percentile(99), "p99-ms")
	b.ReportMetric(s.percentile(100), "slowest-ms")
	for third, peak := range memory {
		b.ReportMetric(peak, fmt.Sprintf("MB-by-%ds", 20*(third+1)))
	}
	b.ReportMetric(float64(countDigests(h)), "digests")
	b.ReportMetric(float64(strings.Count(h.Log.String(), "advisories synced")), "syncs-finished")
}

// padZip adds a byte to a zip file. The file stays readable, and a sync sees it as changed.
func padZip(b *testing.B, path string) {
	b.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		b.Fatal(err)
	}
	if _, err := file.WriteString(" "); err != nil {
		b.Fatal(err)
	}
	if err := file.Close(); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkFlood has one person send 2,000 mentions and then 900 commands at once, and times another's meanwhile.
func BenchmarkFlood(b *testing.B) {
	h := newPortfolio(b, 100_000, Roles).OnRealClock()
	h.Start(h.Build())
	h.Settle()

	flood := newStream(h, 1)
	other := newStream(h, 2)
	var mention time.Duration
	for b.Loop() {
		var last *slacktest.Envelope
		for range 2000 {
			last = h.Mention(Bob, General, "blockers for PROD-001")
		}
		last.Ack()
		asked := h.Mention(Alice, General, "help")
		began := time.Now()
		h.ExpectInThread(asked.TS)
		mention = time.Since(began)

		for range 900 {
			flood.send(Bob)
		}
		flood.sent[0].Ack()
		pace(20, time.Second, func(int) { other.send(Alice) })
	}
	b.ReportMetric(milliseconds(mention), "other-mention-ms")
	b.ReportMetric(other.percentile(50), "other-command-ms")
}
