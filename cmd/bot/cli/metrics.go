package cli

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"prodsec/store"
	"prodsec/tools"
)

// metrics need no token, so no label may name a person, a product or a channel.
func (a *app) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), storedMetrics{a.db})
	with := promauto.With(registry)

	toolCalls := with.NewCounterVec(prometheus.CounterOpts{Name: "prodsec_tool_calls_total", Help: "Calls that reached the gate."}, []string{"tool", "outcome"})
	toolTime := with.NewHistogram(prometheus.HistogramOpts{Name: "prodsec_tool_call_seconds", Help: "How long they took.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 8)})
	a.gate.Observe = func(tool string, refusal tools.Code, took time.Duration) {
		toolCalls.WithLabelValues(cmp.Or(tool, "unknown"), cmp.Or(string(refusal), "ok")).Inc()
		toolTime.Observe(took.Seconds())
	}

	modelCalls := with.NewCounterVec(prometheus.CounterOpts{Name: "prodsec_model_calls_total", Help: "Requests to the model."}, []string{"outcome"})
	modelTokens := with.NewCounter(prometheus.CounterOpts{Name: "prodsec_model_tokens_total", Help: "Tokens of their prompts and replies."})
	modelTime := with.NewHistogram(prometheus.HistogramOpts{Name: "prodsec_model_call_seconds", Help: "How long they took.", Buckets: prometheus.ExponentialBuckets(0.5, 2, 9)})
	byFailure := map[bool]prometheus.Counter{false: modelCalls.WithLabelValues("ok"), true: modelCalls.WithLabelValues("failed")}
	if a.model != nil {
		a.model.Observe = func(tokens int, took time.Duration, err error) {
			byFailure[err != nil].Inc()
			modelTokens.Add(float64(tokens))
			modelTime.Observe(took.Seconds())
		}
	}
	if a.slack != nil {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: "prodsec_slack_connected", Help: "1 while this process has a socket to Slack."}, func() float64 {
			return map[bool]float64{true: 1}[a.slack.Connected()]
		})
	}
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 4})
}

// storedMetrics are read from the database at each scrape, and so are the same on every replica.
type storedMetrics struct{ db *store.DB }

var (
	queueDepth    = prometheus.NewDesc("prodsec_queue_depth", "Jobs that have yet to finish.", []string{"queue"}, nil)
	queueAge      = prometheus.NewDesc("prodsec_queue_oldest_seconds", "How long ago the oldest of them was queued.", []string{"queue"}, nil)
	queueSetAside = prometheus.NewDesc("prodsec_queue_set_aside", "Jobs that kept failing, until they are pruned.", []string{"queue"}, nil)
	lastDigest    = prometheus.NewDesc("prodsec_last_digest_timestamp_seconds", "When a digest last arrived, or had nothing to say; 0 for never.", nil, nil)
	lastSync      = prometheus.NewDesc("prodsec_last_sync_timestamp_seconds", "When the stalest feed of advisories was synced; 0 for never.", nil, nil)
)

func (storedMetrics) Describe(descs chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{queueDepth, queueAge, queueSetAside, lastDigest, lastSync} {
		descs <- d
	}
}

func (m storedMetrics) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var v store.Vitals
	if err := m.db.Read(ctx, func(tx *store.Tx) (err error) { v, err = tx.Vitals(); return err }); err != nil {
		metrics <- prometheus.NewInvalidMetric(queueDepth, err)
		return
	}
	gauge := func(d *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
	}
	for _, q := range v.Queues {
		gauge(queueDepth, float64(q.Waiting), q.Name)
		gauge(queueAge, q.OldestSeconds, q.Name)
		gauge(queueSetAside, float64(q.SetAside), q.Name)
	}
	gauge(lastDigest, float64(max(0, v.LastDigest.Unix())))
	gauge(lastSync, float64(max(0, v.LastSync.Unix())))
}
