package api

import "time"

// UsageRequest asks who uses what. With no filter, all but operators get their own.
type UsageRequest struct {
	Resource  string   `json:"resource,omitempty"`
	Principal string   `json:"principal,omitempty"`
	Period    Duration `json:"period,omitempty" doc:"How far to look back, and then on to the start of that day in UTC; 24h unless set, and at most 7d."`
}

// Use is the traffic of one resource, client or place.
type Use struct {
	Name     string `json:"name" doc:"Empty for the resource of requests that no route names."`
	Resource string `json:"resource,omitempty" doc:"That a place is on."`
	Logged   bool   `json:"logged,omitempty" doc:"The client is from another server's access log, and so no principal."`
	TrafficTotals
}

// UsageHour is the traffic of one hour.
type UsageHour struct {
	Start time.Time `json:"start"`
	TrafficTotals
}

// Usage sums up traffic. Each list has the busiest first.
type Usage struct {
	Since time.Time `json:"since"`
	TrafficTotals
	Hours       []UsageHour `json:"hours" doc:"Oldest first, and only those with traffic."`
	Resources   []Use       `json:"resources" doc:"At most 50."`
	Clients     []Use       `json:"clients" doc:"At most 10."`
	Places      []Use       `json:"places" doc:"At most 10, each a host and up to two folders. They are the clients' text."`
	PlacesAmong int         `json:"places_among,omitempty" doc:"One principal's places are counted among this many of its newest items."`
}

// ReadContact counts how often one client has read what another stored on a resource.
type ReadContact struct {
	Reader   string `json:"reader"`
	Writer   string `json:"writer"`
	Resource string `json:"resource"`
	Logged   bool   `json:"logged,omitempty" doc:"Both are from another server's access log, and so no principals."`
	Reads    int64  `json:"reads"`
	Place    string `json:"place" doc:"Of one of the latest. It is the clients' text."`
}

// GetUsage is the route for who uses what.
var GetUsage = Route[UsageRequest, Usage]{"get-usage", "GET", "/v1/usage", "Count reads, writes and refusals by hour, resource, client and place"}
