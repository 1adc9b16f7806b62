package main

import (
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/store/storetest"
)

// BenchmarkDuringOtherWork sends /readiness 50 times a second, among 100,000 products, for as long as other work lasts.
// One more person mentions the bot again and again. The imports run in a process of their own. The upload and the
// slow reads run in the bot's. With PRODSEC_TEST_POSTGRES it runs on PostgreSQL, and adds an import from 5 ms away.
func BenchmarkDuringOtherWork(b *testing.B) {
	h := newPortfolio(b, 100_000, HTTPSettings).OnRealClock()
	h.WriteFile("more.csv", strings.ReplaceAll(spreadsheet(100_000), "\nProduct ", "\nOther "))
	token := h.NewPipelineToken("Product 1")
	binary := h.Build()
	askers := addPeople(h, 10)
	var proxy *storetest.Proxy
	if storetest.OnPostgres() {
		proxy = h.BehindProxy()
	}
	api := h.ServeAPI()

	command := func(b *testing.B, args ...string) {
		b.Helper()
		cmd := exec.CommandContext(b.Context(), binary, args...)
		cmd.Dir = h.Dir
		cmd.Env = h.Environ()
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
	}

	b.Run("slow reads", func(b *testing.B) {
		timeReadinessDuring(b, h, askers, func() {
			published := h.Calls("views.publish")
			for range 4 {
				h.Command(Reviewer, General, "/prodsec", "portfolio")
			}
			h.OpenHome(Reviewer)
			h.WaitCalls("views.publish", published+1)
		})
		h.Drain()
	})
	b.Run("dry run", func(b *testing.B) {
		timeReadinessDuring(b, h, askers, func() { command(b, "import", "more.csv", "--dry-run") })
	})
	b.Run("SBOM", func(b *testing.B) {
		content := string(largeSBOM("api"))
		timeReadinessDuring(b, h, askers, func() {
			api.Request(token, "POST /v1/products/Product%201/evidence?type=sbom", content).Want(http.StatusOK, "")
		})
	})
	b.Run("import from afar", func(b *testing.B) {
		storetest.SkipUnlessPostgres(b)
		h.WriteFile("far.csv", strings.ReplaceAll(spreadsheet(4000), "\nProduct ", "\nFar "))
		proxy.SetDelay(5 * time.Millisecond)
		defer proxy.SetDelay(0)
		timeReadinessDuring(b, h, askers, func() { command(b, "import", "far.csv") })
	})
	b.Run("import", func(b *testing.B) {
		timeReadinessDuring(b, h, askers, func() { command(b, "import", "more.csv") })
	})
}

// timeReadinessDuring reports how long /readiness and a mention take while work runs.
func timeReadinessDuring(b *testing.B, h *Harness, askers []string, work func()) {
	b.Helper()
	s := newStream(h, uint64(time.Now().UnixNano()))
	stop := make(chan struct{})
	var (
		senders sync.WaitGroup
		m       mentions
	)
	senders.Go(func() { m.sendUntil(h, stop) })
	senders.Go(func() {
		ticks := time.Tick(20 * time.Millisecond)
		for n := 0; ; n++ {
			s.send(askers[n%len(askers)])
			select {
			case <-ticks:
			case <-stop:
				return
			}
		}
	})
	for b.Loop() {
		work()
	}
	close(stop)
	senders.Wait()

	b.ReportMetric(s.percentile(50), "median-ms")
	b.ReportMetric(s.percentile(99), "p99-ms")
	b.ReportMetric(s.percentile(100), "slowest-ms")
	b.ReportMetric(float64(len(s.sent)), "commands")
	b.ReportMetric(milliseconds(slices.Max(m.acks)), "slowest-mention-ack-ms")
	b.ReportMetric(milliseconds(slices.Max(m.replies)), "slowest-mention-reply-ms")
	slices.Sort(m.replies)
	b.ReportMetric(milliseconds(m.replies[len(m.replies)/2]), "median-mention-reply-ms")
}

// mentions are the times from each mention to its acknowledgement, and to its reply.
type mentions struct{ acks, replies []time.Duration }

// sendUntil sends each mention a tenth of a second after the reply to the last. So the slowest shows any wait in full.
func (m *mentions) sendUntil(h *Harness, stop <-chan struct{}) {
	for {
		began := time.Now()
		mention := h.Mention(Member, General, "is Product 10 ready?")
		h.Next(func(reply slacktest.Message) bool {
			return reply.ThreadTS == mention.TS && strings.Contains(reply.Content(), "NOT READY")
		})
		m.replies = append(m.replies, time.Since(began))
		m.acks = append(m.acks, mention.Latency())
		select {
		case <-time.After(100 * time.Millisecond):
		case <-stop:
			return
		}
	}
}
