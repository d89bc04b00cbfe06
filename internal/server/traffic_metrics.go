package server

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.org/commons/api"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/traffic"
)

var (
	trafficByResource = prometheus.NewDesc("commons_traffic_total",
		"Requests and statements that this node recorded.", []string{"resource", "as"}, nil)
	trafficOfBusiest = prometheus.NewDesc("commons_traffic_busiest_today",
		"Requests and statements of the ten busiest clients since midnight UTC, over all nodes.", []string{"client", "as"}, nil)
)

// trafficMetrics says who uses what. Places, and the clients of access logs, are outsiders' text and stay out.
type trafficMetrics struct{ node *ops.Node }

// Describe implements prometheus.Collector.
func (trafficMetrics) Describe(to chan<- *prometheus.Desc) {
	to <- trafficByResource
	to <- trafficOfBusiest
}

// Collect implements prometheus.Collector.
func (m trafficMetrics) Collect(to chan<- prometheus.Metric) {
	send := func(desc *prometheus.Desc, kind prometheus.ValueType, name string, t api.TrafficTotals) {
		for as, n := range map[string]int64{"read": t.Reads, "write": t.Writes, "refused": t.Refused} {
			to <- prometheus.MustNewConstMetric(desc, kind, float64(n), name, as)
		}
	}
	for resource, totals := range m.node.Traffic.Totals() {
		send(trafficByResource, prometheus.CounterValue, resource, totals)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	busiest, _ := traffic.BusiestToday(ctx, m.node.Engine) // the other metrics matter most when the database is away
	for _, u := range busiest {
		if !u.Logged {
			send(trafficOfBusiest, prometheus.GaugeValue, u.Name, u.TrafficTotals)
		}
	}
}
