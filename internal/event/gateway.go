package event

import (
	"example.org/commons/api"
)

func init() {
	declare(&RouteSet{}, "route.set")
	declare(&RouteRemoved{}, "route.remove")
	declare(&LeaseTotalled{}, "lease.traffic")
}

// RouteSet gives a resource its next route.
type RouteSet struct {
	fact
	Route api.RouteSettings `json:"route"`
}

// RouteRemoved leaves a resource with no route.
type RouteRemoved struct{ fact }

// LeaseTotalled is all that passed or was refused under a lease that has ended. It is a post if that is a proposal's.
type LeaseTotalled struct {
	Posted
	Lease  int64             `json:"lease"`
	Holder string            `json:"principal"`
	Totals api.TrafficTotals `json:"totals"`
}
