package main

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "prodsec/cmd/bot/clitest"
)

// BenchmarkDuringOtherWork sends /readiness 50 times a second, among 100,000 products, for as long as other work lasts.
// The imports run in a process of their own. The upload and the slow reads run in the bot's.
func BenchmarkDuringOtherWork(b *testing.B) {
	h := newPortfolio(b, 100_000, HTTPSettings).OnRealClock()
	h.WriteFile("more.csv", strings.ReplaceAll(spreadsheet(100_000), "\nProduct ", "\nOther "))
	token := h.NewPipelineToken("Product 1")
	binary := buildBinary(h)
	askers := addPeople(h, 10)
	api := h.ServeAPI()

	command := func(b *testing.B, args ...string) {
		b.Helper()
		cmd := exec.CommandContext(b.Context(), binary, args...)
		cmd.Dir = h.Dir
		cmd.Env = []string{"OLLAMA_MODEL=none", "PRODSEC_DB=" + h.DBAddress()}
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
	b.Run("import", func(b *testing.B) {
		timeReadinessDuring(b, h, askers, func() { command(b, "import", "more.csv") })
	})
}

// timeReadinessDuring reports how long /readiness takes while work runs.
func timeReadinessDuring(b *testing.B, h *Harness, askers []string, work func()) {
	b.Helper()
	s := newStream(h, uint64(time.Now().UnixNano()))
	stop := make(chan struct{})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		ticks := time.Tick(20 * time.Millisecond)
		for n := 0; ; n++ {
			s.send(askers[n%len(askers)])
			select {
			case <-ticks:
			case <-stop:
				return
			}
		}
	}()
	for b.Loop() {
		work()
	}
	close(stop)
	<-stopped

	b.ReportMetric(s.percentile(50), "median-ms")
	b.ReportMetric(s.percentile(99), "p99-ms")
	b.ReportMetric(s.percentile(100), "slowest-ms")
	b.ReportMetric(float64(len(s.sent)), "commands")
}
