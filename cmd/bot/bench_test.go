package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
	"github.com/xuri/excelize/v2"

	"prodsec/bot/blockkit"
	"prodsec/bot/digest"
	"prodsec/bot/slacktest"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

const columns = "Product name,Version,Type,Environment,Owner,Repository,Web interface,REST API,Mobile app,Firmware,Third party,AI/ML,Internet"

func row(i int) string {
	return fmt.Sprintf("Product %d,%d.0,SaaS,AWS,owner%d@example.com,https://git.example.com/p%[1]d,yes,yes,no,no,yes,no,yes", i, 1+i%9, i%500)
}

func spreadsheet(products int) string {
	var csv strings.Builder
	csv.WriteString(columns + "\n")
	for i := range products {
		csv.WriteString(row(i) + "\n")
	}
	return csv.String()
}

// portfolio imports products, and gives every tenth an open assessment with three
// pieces of evidence, two services and three blockers.
func portfolio(b *testing.B, products int, settings string) *office {
	b.Helper()
	o := newOffice(b, settings)
	o.write("products.csv", spreadsheet(products))
	o.must("import", "products.csv")
	db, err := store.Open(b.Context(), o.address(), o.Now)
	if err != nil {
		b.Fatal(err)
	}
	err = db.Write(b.Context(), func(tx *store.Tx) error {
		for i := 0; i < products; i += 10 {
			if err := assess(tx, fmt.Sprint("Product ", i), tx.Now.Add(-time.Duration(i%1009)*time.Hour)); err != nil {
				return err
			}
		}
		return nil
	})
	if err := errors.Join(err, db.Close()); err != nil {
		b.Fatal(err)
	}
	return o
}

func assess(tx *store.Tx, product string, opened time.Time) error {
	f, err := tx.Product(product)
	if err != nil {
		return err
	}
	a, act := &rules.Assessment{Status: rules.StatusScoping, OpenedAt: opened}, rules.Act{By: f.Product.Owners[0], At: opened}
	errs := []error{tx.AddAssessment(f, a)}
	for name, review := range map[string]rules.Review{"architecture_diagram": rules.ReviewAccepted, "sbom": rules.ReviewAccepted, "threat_model": rules.ReviewPending} {
		errs = append(errs, tx.AddEvidence(a.ID, &rules.Evidence{Type: name, URL: f.Product.RepositoryURL, Submitted: act, Review: review, Reviewed: act, DatedAt: opened}))
	}
	for name, status := range map[string]rules.ServiceStatus{"SAST": rules.ServiceComplete, "DAST": rules.ServiceBlocked} {
		errs = append(errs, tx.SaveService(a.ID, rules.Service{Name: name, Status: status, Changed: act}))
	}
	return errors.Join(errs...)
}

// bareBot is the least that slack-go needs to answer a command with a fixed card.
func bareBot(b *testing.B, reply json.RawMessage) *slacktest.Server {
	b.Helper()
	var fixed struct {
		Text   string       `json:"text"`
		Blocks slack.Blocks `json:"blocks"`
	}
	if err := json.Unmarshal(reply, &fixed); err != nil {
		b.Fatal(err)
	}
	s := newOffice(b, "").Server
	socket := socketmode.New(slack.New(slacktest.BotToken, slack.OptionAPIURL(s.URL()), slack.OptionAppLevelToken(slacktest.AppToken)))
	ctx := b.Context()
	go func() { _ = socket.RunContext(ctx) }()
	go func() {
		for {
			select {
			case event := <-socket.Events:
				if event.Type == socketmode.EventTypeSlashCommand {
					_ = socket.AckCtx(ctx, event.Request.EnvelopeID, fixed)
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	s.WaitConnected()
	return s
}

// BenchmarkReadiness times /readiness from envelope to reply, taking turns
// between the bare bot and prodsec at two sizes, and reports the medians.
func BenchmarkReadiness(b *testing.B) {
	small, large := portfolio(b, 1000, roles), portfolio(b, 100_000, roles)
	small.serve()
	large.serve()
	timeReadiness(b, small, large, 100_000)
}

// timeReadiness asks of the large office's first so many products.
func timeReadiness(b *testing.B, small, large *office, among int) {
	b.Helper()
	bare := bareBot(b, large.Command(member, general, "/readiness", "Product 0").Ack())
	random := rand.New(rand.NewPCG(1, 1))
	var times [3][]time.Duration
	for b.Loop() {
		for i, target := range []struct {
			*slacktest.Server
			products int
		}{{bare, 10}, {small.Server, 1000}, {large.Server, among}} {
			name := fmt.Sprint("Product ", 10*random.IntN(target.products/10))
			envelope := target.Command(member, general, "/readiness", name)
			if !strings.Contains(string(envelope.Ack()), "NOT READY · "+name+" ") {
				b.Fatalf("%s got %s", name, envelope.Ack())
			}
			times[i] = append(times[i], envelope.Latency())
		}
	}
	var median [3]float64
	for i, unit := range []string{"µs-bare", "µs-at-1k", "µs-at-100k"} {
		slices.Sort(times[i])
		median[i] = float64(times[i][len(times[i])/2].Microseconds())
		b.ReportMetric(median[i], unit)
	}
	b.ReportMetric(median[2]/median[0], "100k/bare")
	b.ReportMetric(median[2]/median[1], "100k/1k")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkDigest times a digest of 10,000 open assessments among 100,000
// products: loading, evaluating, comparing with the last, drawing and remembering.
func BenchmarkDigest(b *testing.B) {
	timeDigest(b, portfolio(b, 100_000, ""), "40,000 blockers in 10,000 assessments")
}

func timeDigest(b *testing.B, o *office, subtitle string) {
	b.Helper()
	err := o.withGate(b.Context(), func(ctx context.Context, gate *tools.Gate) error {
		publisher := digest.Publisher{Gate: gate, DB: o.database(), Layout: card.Layout{Zone: o.config().Zone}}
		publisher.Post = func(ctx context.Context, issue digest.Issue) error {
			if got := issue.Card.Subtitle.String(); got != subtitle {
				return errors.New(got)
			}
			_, err := json.Marshal(blockkit.Single(issue.Card))
			return errors.Join(err, o.database().Write(ctx, func(tx *store.Tx) error { return tx.SetBaseline(issue.Baseline) }))
		}
		for b.Loop() {
			if _, err := publisher.Publish(ctx, "id", security); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkImport times the whole command on 100,000 rows of 13 columns, into an empty database.
func BenchmarkImport(b *testing.B) {
	const rows = 100_000
	for format, content := range map[string]string{"csv": spreadsheet(rows), "xlsx": workbook(b, spreadsheet(rows))} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				o := newOffice(b, "")
				o.write("products."+format, content)
				var report tools.ImportReport
				if err := json.Unmarshal([]byte(o.must("import", "products."+format, "--json")), &report); err != nil || report.Created != rows {
					b.Fatal(report.Created, err)
				}
			}
		})
	}
}

// workbook keeps its text in a shared table, as Excel does.
func workbook(b *testing.B, csv string) string {
	b.Helper()
	file := excelize.NewFile()
	for i, line := range strings.Split(strings.TrimSpace(csv), "\n") {
		if err := file.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), new(strings.Split(line, ","))); err != nil {
			b.Fatal(err)
		}
	}
	content, err := file.WriteToBuffer()
	if err != nil {
		b.Fatal(err)
	}
	return content.String()
}

// build returns the path of the real binary.
func (o *office) build() string {
	o.tb.Helper()
	binary := filepath.Join(o.dir, "prodsec")
	if out, err := exec.CommandContext(o.tb.Context(), "go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		o.tb.Fatalf("%v: %s", err, out)
	}
	return binary
}

// BenchmarkIdleMemory reports the resident memory of the built binary, serving
// 100,000 products, five seconds after it has answered a command.
func BenchmarkIdleMemory(b *testing.B) {
	o := portfolio(b, 100_000, roles+"digests: [{channel: CSECURITY}]")
	p := o.start(o.build())
	for b.Loop() {
		o.Command(member, general, "/readiness", "Product 0").Ack()
		time.Sleep(5 * time.Second)
	}
	b.ReportMetric(residentMB(b, p.Process.Pid), "MB-resident")
	b.ReportMetric(0, "ns/op")
}

func residentMB(b *testing.B, pid int) float64 {
	b.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		b.Skip("needs Linux:", err)
	}
	kilobytes, _ := strconv.ParseFloat(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindStringSubmatch(string(status))[1], 64)
	return kilobytes * 1024 / 1e6
}

// BenchmarkHome times a reviewer's Home tab at 10,000 products. The loopback Slack holds it to Slack's limits.
func BenchmarkHome(b *testing.B) {
	o := portfolio(b, 10_000, roles)
	o.serve()
	for calls := 1; b.Loop(); calls++ {
		o.OpenHome(reviewer)
		o.waitCalls("views.publish", calls)
	}
	o.WaitHome(reviewer, "Security's queue · 1,000")
}
