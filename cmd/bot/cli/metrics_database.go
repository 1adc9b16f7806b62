package cli

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"prodsec/store"
)

// scrapeTimeout is how long a scrape waits for the database.
const scrapeTimeout = 5 * time.Second

var (
	queueDepth = newDesc("prodsec_queue_depth", "Jobs that have yet to finish.", "queue")
	queueAge   = newDesc("prodsec_queue_oldest_seconds", "How long ago the oldest of them was queued.", "queue")
	queueDead  = newDesc("prodsec_queue_set_aside", "Jobs that kept failing, until they are pruned.", "queue")
	lastDigest = newDesc(
		"prodsec_last_digest_timestamp_seconds",
		"When a digest last arrived, or had nothing to say; 0 for never.",
	)
	lastSync = newDesc(
		"prodsec_last_sync_timestamp_seconds",
		"When the stalest feed of advisories was synced; 0 for never.",
	)
)

func newDesc(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// A databaseCollector reads its metrics from the database at each scrape, so they are the same on every replica.
type databaseCollector struct {
	db *store.DB
}

// Describe implements [prometheus.Collector].
func (databaseCollector) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{queueDepth, queueAge, queueDead, lastDigest, lastSync} {
		descs <- desc
	}
}

// Collect implements [prometheus.Collector].
func (c databaseCollector) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	stats, err := store.ReadValue(ctx, c.db, (*store.Tx).Stats)
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(queueDepth, err)
		return
	}

	for _, queue := range stats.Queues {
		metrics <- gauge(queueDepth, float64(queue.Waiting), queue.Name)
		metrics <- gauge(queueAge, queue.OldestSeconds, queue.Name)
		metrics <- gauge(queueDead, float64(queue.SetAside), queue.Name)
	}
	metrics <- gauge(lastDigest, unixSeconds(stats.LastDigest))
	metrics <- gauge(lastSync, unixSeconds(stats.LastSync))
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

// unixSeconds returns 0 for the zero time.
func unixSeconds(t time.Time) float64 {
	return float64(max(0, t.Unix()))
}
