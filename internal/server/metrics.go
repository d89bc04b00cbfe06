package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.org/commons/internal/ops"
)

// metrics are one node's figures. Labels are few, and hold no text of a caller's but the names of resources and principals.
type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newMetrics(c *ops.Node) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(trafficMetrics{c})
	add := promauto.With(registry)
	gauge := func(name, help string, read func() int64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	counter := func(name, help string, read func() int64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	gauge("commons_writes_queued", "Writes that wait for the writer.", func() int64 { return c.Stats().Queued })
	gauge("commons_waiters", "Requests that wait for something to happen.", func() int64 { return c.Stats().Waiting })
	counter("commons_events_total", "Events that this node logged.", func() int64 { return c.Stats().Events })
	counter("commons_batches_total", "Batches of writes that were committed.", func() int64 { return c.Stats().Batches })
	counter("commons_batches_failed_total", "Batches of writes that failed.", func() int64 { return c.Stats().Failed })
	counter("commons_shed_total", "Requests refused for lack of room.", func() int64 { return c.Stats().Shed })
	counter("commons_gate_allowed_total", "Times that the gate allowed.", c.Gate.Allowed.Load)
	counter("commons_gate_denied_total", "Times that the gate denied.", c.Gate.Denied.Load)
	gauge("commons_gateway_open", "Requests, tunnels and database sessions that are open at the gateway.", c.Gateway.Open)
	counter("commons_traffic_dropped_total", "Items of traffic that were counted and not kept.", c.Traffic.Dropped.Load)
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "commons_http_requests_total", Help: "Requests answered.",
		}, []string{"route", "status"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "commons_http_request_duration_seconds", Help: "Time to answer, waits included.",
			Buckets: []float64{.001, .005, .025, .1, .5, 2.5, 10, 60},
		}, []string{"route"}),
	}
}

func (m *metrics) count(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.seconds.WithLabelValues(route).Observe(took.Seconds())
}

func (m *metrics) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}
