package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/store"
)

// The fields of /proc/PID/status that give a process's memory.
const (
	residentMemory = "VmRSS"
	peakMemory     = "VmHWM"
)

// memoryMB returns one field of a running process's status, in megabytes.
func memoryMB(b *testing.B, p Process, field string) float64 {
	b.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
	if err != nil {
		b.Skip("needs Linux:", err)
	}
	_, value, _ := strings.Cut(string(status), field+":")
	return parseKilobytes(b, value)
}

// parseKilobytes reads the number of kilobytes at the start of the text, and returns it in megabytes.
func parseKilobytes(b *testing.B, text string) float64 {
	b.Helper()
	var kilobytes float64
	if _, err := fmt.Sscan(text, &kilobytes); err != nil {
		b.Fatal(err)
	}
	return kilobytes * 1024 / 1e6
}

// A cost is the total time of some whole processes, and the most memory that any of them used.
type cost struct{ seconds, megabytes float64 }

// add runs a command, which may exit 1 for a finding. It goes through GNU time, because a
// child's own count of its memory starts from that of the process that forked it.
func (c *cost) add(b *testing.B, h *Harness, args ...string) {
	b.Helper()
	report := filepath.Join(h.Dir, "peak")
	timeArgs := append([]string{"-q", "-f", "%M", "-o", report}, args...)
	var stderr strings.Builder
	command := exec.CommandContext(b.Context(), "time", timeArgs...)
	command.Dir = h.Dir
	command.Env = h.Environ()
	command.Stderr = &stderr

	began := time.Now()
	if err := command.Run(); err != nil && command.ProcessState.ExitCode() != 1 {
		b.Fatal(args, err, stderr.String())
	}
	c.seconds += time.Since(began).Seconds()
	c.megabytes = max(c.megabytes, parseKilobytes(b, ReadFile(b, report)))
}

// BenchmarkIdleMemory reports the resident memory of the built binary, serving
// 100,000 products, five seconds after it has answered a command.
func BenchmarkIdleMemory(b *testing.B) {
	h := newPortfolio(b, 100_000, Roles+"digests: [{channel: CSECURITY}]")
	p := h.Start(h.Build())
	for b.Loop() {
		h.Command(Member, General, "/readiness", "Product 0").Ack()
		time.Sleep(5 * time.Second)
	}
	b.ReportMetric(memoryMB(b, p, residentMemory), "MB-resident")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkVerify runs the built binary over a million records, as a whole process.
func BenchmarkVerify(b *testing.B) {
	const records = 1_000_000
	h := NewSample(b, "")
	writeAndClose(h, func(tx *store.Tx) error {
		for i := range records {
			if err := tx.Audit(typicalRecord(i)); err != nil {
				return err
			}
		}
		return nil
	})
	if got := h.Verify().Records; got < records {
		b.Fatalf("there are only %d records", got)
	}

	binary := h.Build()
	var spent cost
	for b.Loop() {
		spent.add(b, h, binary, "audit", "verify")
	}
	b.ReportMetric(spent.megabytes, "MB-peak")
}

func typicalRecord(i int) store.AuditRecord {
	email := fmt.Sprint("owner", i%500, "@example.com")
	return store.AuditRecord{
		Actor:     rules.Person{Name: "Some One", Email: email, SlackID: "U012AB3CD"},
		Door:      "slack",
		Policy:    "0123456789ab",
		Tool:      "check_assessment_readiness",
		Arguments: fmt.Sprintf(`{"product_id":"Product %d"}`, i),
		ProductID: "PROD-001",
		Outcome:   store.OutcomeOK,
	}
}
