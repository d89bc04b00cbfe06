package api

import "time"

// TrafficItem is one request or statement that passed or was refused, or a gap in the record.
type TrafficItem struct {
	ID       int64     `json:"id"`
	At       time.Time `json:"at"`
	Client   string    `json:"client" doc:"A principal where one is known, else an address."`
	Resource string    `json:"resource" doc:"Empty where no route names the host."`
	What     string    `json:"what" doc:"METHOD URL, or a statement without its parameters. It is the client's text, with secrets masked."`
	Allowed  bool      `json:"allowed"`
	Read     bool      `json:"read,omitempty" doc:"It counted as a read."`
	Lease    int64     `json:"lease,omitempty"`
	Proposal int64     `json:"proposal,omitempty"`
	Result   string    `json:"result,omitempty" doc:"The upstream's status or command tag, or the code of the refusal or stop."`
	Bytes    int64     `json:"bytes,omitempty" doc:"The size of the upstream's answer, where it is known. It is -1 for one that was streamed."`
	Browser  bool      `json:"browser,omitempty" doc:"The client said that it is a browser or a crawler."`
	Logged   bool      `json:"logged,omitempty" doc:"It is from another server's access log, so its client is no principal."`
	InFlight bool      `json:"in_flight,omitempty" doc:"It was cut on its way, and may have taken effect."`
	Dropped  int64     `json:"dropped,omitempty" doc:"It stands for this many items that were counted and not kept."`
}

// TrafficTotals counts traffic exactly, whatever was dropped from the record.
type TrafficTotals struct {
	Reads    int64 `json:"reads"`
	Writes   int64 `json:"writes"`
	Refused  int64 `json:"refused"`
	InFlight int64 `json:"in_flight,omitempty" doc:"Those of them that were cut on their way."`
}

// ListTrafficRequest filters the traffic. With no filter, all but operators get their own.
type ListTrafficRequest struct {
	Resource  string `json:"resource,omitempty"`
	Principal string `json:"principal,omitempty"`
	Proposal  int64  `json:"proposal,omitempty" minimum:"0"`
	Page
}

// TrafficList is a page of traffic, newest first.
type TrafficList struct {
	Items []TrafficItem `json:"items"`
	Next
}

// ListTraffic is the route for reading the traffic.
var ListTraffic = Route[ListTrafficRequest, TrafficList]{"list-traffic", "GET", "/v1/traffic", "List what passed or was refused at the gateway, at forward auth and in access logs"}
