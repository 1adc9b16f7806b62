package cli

import (
	"cmp"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"prodsec/tools"
)

// metricsHandler starts to collect metrics, and returns the handler that serves them.
// The route needs no token, so no label may name a person, a product or a channel.
func (a *app) metricsHandler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		databaseCollector{db: a.db},
	)

	factory := promauto.With(registry)
	a.observeToolCalls(factory)
	a.observeModelCalls(factory)
	a.observeSlack(factory)

	opts := promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 4}
	return promhttp.HandlerFor(registry, opts)
}

func (a *app) observeToolCalls(factory promauto.Factory) {
	calls := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "prodsec_tool_calls_total",
		Help: "Calls that reached the gate.",
	}, []string{"tool", "outcome"})
	duration := factory.NewHistogram(prometheus.HistogramOpts{
		Name:    "prodsec_tool_call_seconds",
		Help:    "How long they took.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
	})

	a.gate.Observe = func(tool string, refusal tools.Code, took time.Duration) {
		outcome := cmp.Or(string(refusal), "ok")
		calls.WithLabelValues(cmp.Or(tool, "unknown"), outcome).Inc()
		duration.Observe(took.Seconds())
	}
}

// observeModelCalls registers its metrics even if the model is off. They then stay at zero.
func (a *app) observeModelCalls(factory promauto.Factory) {
	calls := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "prodsec_model_calls_total",
		Help: "Requests to the model.",
	}, []string{"outcome"})
	succeeded := calls.WithLabelValues("ok")
	failed := calls.WithLabelValues("failed")
	tokensUsed := factory.NewCounter(prometheus.CounterOpts{
		Name: "prodsec_model_tokens_total",
		Help: "Tokens of their prompts and replies.",
	})
	duration := factory.NewHistogram(prometheus.HistogramOpts{
		Name:    "prodsec_model_call_seconds",
		Help:    "How long they took.",
		Buckets: prometheus.ExponentialBuckets(0.5, 2, 9),
	})

	if a.model == nil {
		return
	}
	a.model.Observe = func(tokens int, took time.Duration, err error) {
		if err != nil {
			failed.Inc()
		} else {
			succeeded.Inc()
		}
		tokensUsed.Add(float64(tokens))
		duration.Observe(took.Seconds())
	}
}

func (a *app) observeSlack(factory promauto.Factory) {
	if a.slack == nil {
		return
	}
	opts := prometheus.GaugeOpts{
		Name: "prodsec_slack_connected",
		Help: "1 while this process has a socket to Slack.",
	}
	factory.NewGaugeFunc(opts, func() float64 {
		if a.slack.Connected() {
			return 1
		}
		return 0
	})
}
