package api

import "time"

// MostLoggedRequests is how many requests one call may record.
const MostLoggedRequests = 250

// LoggedRequest is a line of another server's access log.
type LoggedRequest struct {
	At      time.Time `json:"at" doc:"A time in the future is taken as the present."`
	Client  string    `json:"client" maxLength:"300" doc:"USER@ADDRESS, or an address. It is never taken for a principal."`
	Method  string    `json:"method" maxLength:"24"`
	URL     string    `json:"url" doc:"A URL, a path with its query, or HOST:PORT for CONNECT."`
	Status  int       `json:"status,omitempty" minimum:"0" maximum:"999"`
	Bytes   int64     `json:"bytes,omitempty" minimum:"0" doc:"The size of the answer."`
	Browser bool      `json:"browser,omitempty" doc:"The client said that it is a browser or a crawler."`
}

// TrafficBatch records some lines of an access log as a resource's traffic, all or none.
type TrafficBatch struct {
	Resource string          `json:"resource"`
	Requests []LoggedRequest `json:"requests" maxItems:"250"`
}

// RecordedTraffic says what became of a batch.
type RecordedTraffic struct {
	Recorded  int       `json:"recorded"`
	Future    int       `json:"future,omitempty" doc:"How many of them were over a minute ahead of the server's clock."`
	KeptSince time.Time `json:"kept_since" doc:"Requests from before this time are not recorded."`
}

// RecordTraffic is the route for feeding in an access log.
var RecordTraffic = Route[TrafficBatch, RecordedTraffic]{"record-traffic", "POST", "/v1/traffic", "Record lines of another server's access log as a resource's traffic"}
