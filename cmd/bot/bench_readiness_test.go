package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

// BenchmarkReadiness times /readiness from envelope to reply, taking turns
// between two bare bots and prodsec at two sizes, and reports the medians.
func BenchmarkReadiness(b *testing.B) {
	small := newPortfolio(b, 1000, Roles)
	large := newPortfolio(b, 100_000, Roles)
	small.Serve()
	large.Serve()
	timeReadiness(b, small, large, 100_000)
}

// A readinessTarget is a bot that is asked about its first so many products.
type readinessTarget struct {
	slack    *slacktest.Server
	products int
	times    []time.Duration
}

// timeReadiness asks the large portfolio only about its first so many products.
func timeReadiness(b *testing.B, small, large *Harness, products int) {
	b.Helper()
	fixedCard := large.Command(Member, General, "/readiness", "Product 0").Ack()
	bare := &readinessTarget{slack: serveBareBot(b, fixedCard, func() {}), products: 10}
	syncing := &readinessTarget{slack: serveBareBot(b, fixedCard, newPageSyncer(b)), products: 10}
	at1k := &readinessTarget{slack: small.Server, products: 1000}
	at100k := &readinessTarget{slack: large.Server, products: products}

	random := rand.New(rand.NewPCG(1, 1))
	for b.Loop() {
		for _, target := range []*readinessTarget{bare, syncing, at1k, at100k} {
			name := fmt.Sprint("Product ", 10*random.IntN(target.products/10))
			envelope := target.slack.Command(Member, General, "/readiness", name)
			if !strings.Contains(string(envelope.Ack()), "NOT READY · "+name+" ") {
				b.Fatalf("%s got %s", name, envelope.Ack())
			}
			target.times = append(target.times, envelope.Latency())
		}
	}

	b.ReportMetric(bare.median(), "µs-bare")
	b.ReportMetric(syncing.median(), "µs-syncing")
	b.ReportMetric(at1k.median(), "µs-at-1k")
	b.ReportMetric(at100k.median(), "µs-at-100k")
	b.ReportMetric(at100k.median()/bare.median(), "100k/bare")
	b.ReportMetric(at100k.median()/syncing.median(), "100k/syncing")
	b.ReportMetric(at100k.median()/at1k.median(), "100k/1k")
	b.ReportMetric(0, "ns/op")
}

// median is in microseconds.
func (t *readinessTarget) median() float64 {
	slices.Sort(t.times)
	return float64(t.times[len(t.times)/2].Microseconds())
}

// newPageSyncer returns a function that puts one page on the disk, which is the least that an audit record costs.
func newPageSyncer(b *testing.B) func() {
	b.Helper()
	file, err := os.Create(filepath.Join(b.TempDir(), "page"))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = file.Close() })

	page := make([]byte, 4096)
	return func() {
		if _, err := file.WriteAt(page, 0); err != nil {
			b.Error(err)
		}
		if err := file.Sync(); err != nil {
			b.Error(err)
		}
	}
}

// serveBareBot runs the least that slack-go needs to answer a command with a fixed card.
func serveBareBot(b *testing.B, reply json.RawMessage, beforeReply func()) *slacktest.Server {
	b.Helper()
	type message struct {
		Text   string       `json:"text"`
		Blocks slack.Blocks `json:"blocks"`
	}
	fixed := Decode[message](b, string(reply))
	s := NewHarness(b, "").Server
	api := slack.New(slacktest.BotToken, slack.OptionAPIURL(s.URL()), slack.OptionAppLevelToken(slacktest.AppToken))
	socket := socketmode.New(api)

	ctx := b.Context()
	go func() { _ = socket.RunContext(ctx) }()
	go func() {
		for {
			select {
			case event := <-socket.Events:
				if event.Type == socketmode.EventTypeSlashCommand {
					beforeReply()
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

// BenchmarkReadinessRoute has 16 clients in this process ask about scattered assessed products, among 100,000.
func BenchmarkReadinessRoute(b *testing.B) {
	const clients = 16
	api := newPortfolio(b, 100_000, HTTPSettings).WithoutSlack().ServeAPI()
	token := api.NewToken("ci")
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}

	var sent atomic.Int64
	var running sync.WaitGroup
	b.ResetTimer()
	for range clients {
		running.Go(func() {
			for n := sent.Add(1); n <= int64(b.N); n = sent.Add(1) {
				url := fmt.Sprint(api.BaseURL, "/v1/products/Product%20", n*7919%10000*10, "/readiness")
				if err := getAndDiscard(b.Context(), client, url, token); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	running.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
}

func getAndDiscard(ctx context.Context, client *http.Client, url, token string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("get %s: %s", url, reply.Status)
	}
	_, err = io.Copy(io.Discard, reply.Body)
	return err
}
