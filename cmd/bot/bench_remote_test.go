package main

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store/storetest"
)

// BenchmarkRemoteRoute has 16 clients ask the readiness route about scattered products of a varied portfolio, with
// PostgreSQL a millisecond away. The clients and the proxy that makes the delay are in this process.
func BenchmarkRemoteRoute(b *testing.B) {
	const clients, requestsPerLoop = 16, 4000
	storetest.SkipUnlessPostgres(b)
	h, portfolio := NewVaried(b, HTTPSettings, 10_000, 1)
	proxy := h.WithoutSlack().BehindProxy()
	api := h.ServeAPI()
	token := api.NewToken("ci")
	proxy.SetDelay(time.Millisecond)

	var urls []string
	for _, p := range portfolio.Products {
		if p.AssessmentID != "" && !p.IsRetired() {
			urls = append(urls, api.BaseURL+"/v1/products/"+p.ID+"/readiness")
		}
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	ask := func() {
		var (
			sent    atomic.Int64
			running sync.WaitGroup
		)
		for range clients {
			running.Go(func() {
				for n := int(sent.Add(1)); n <= requestsPerLoop; n = int(sent.Add(1)) {
					if err := getAndDiscard(b.Context(), client, urls[n*7919%len(urls)], token); err != nil {
						b.Error(err)
						return
					}
				}
			})
		}
		running.Wait()
	}

	trips := len(proxy.Trips(ask)) // this also opens the connections
	for b.Loop() {
		ask()
	}
	b.ReportMetric(float64(b.N*requestsPerLoop)/b.Elapsed().Seconds(), "requests/s")
	b.ReportMetric(float64(trips)/requestsPerLoop, "trips/request")
	b.ReportMetric(0, "ns/op")
}
