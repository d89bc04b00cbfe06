package api

import "time"

// The kinds of finding, which are also those of their alerts.
const (
	AlertSharedDrop      AlertKind = "shared_drop"
	AlertNamesAsMessages AlertKind = "names_as_messages"
	AlertNewWrites       AlertKind = "new_writes"
	AlertProbing         AlertKind = "probing"
)

// Finding is something in the traffic that suggests that agents are talking, or looking for a way out.
// Its host, place, clients and samples are the clients' own text.
type Finding struct {
	Kind     AlertKind `json:"kind" enum:"shared_drop,names_as_messages,new_writes,probing"`
	Resource string    `json:"resource,omitempty"`
	Host     string    `json:"host,omitempty"`
	Place    string    `json:"place" doc:"A path. For probing it can be a host, or * for several."`
	Family   string    `json:"family,omitempty" doc:"The one family that is probing."`
	Stored   bool      `json:"stored,omitempty" doc:"Something was written there, and may still be."`

	BeganAt   time.Time `json:"began_at"`
	NoticedAt time.Time `json:"noticed_at"`
	LastAt    time.Time `json:"last_at"`
	Requests  int       `json:"requests"`
	Clients   int       `json:"clients" doc:"How many take part."`
	First     string    `json:"first" doc:"The client that began it."`

	Participants []Participant `json:"participants,omitempty" doc:"In the order in which they joined in."`
	Samples      []Sample      `json:"samples,omitempty" doc:"The first requests, and the latest."`
	Timeline     []Stretch     `json:"timeline,omitempty"`
}

// Participant is a client's part in a finding.
type Participant struct {
	Client  string    `json:"client"`
	FirstAt time.Time `json:"first_at"`
	Sent    int       `json:"sent" doc:"Its writes, its wordy names, or its refused tries."`
	Read    int       `json:"read" doc:"Its reads and listings of what others sent."`
}

// Sample is one request of a finding.
type Sample struct {
	At     time.Time `json:"at"`
	Client string    `json:"client"`
	What   string    `json:"what" doc:"METHOD URL"`
	Status int       `json:"status,omitempty"`
}

// Stretch counts a finding's requests between two times.
type Stretch struct {
	From     time.Time `json:"from"`
	Until    time.Time `json:"until"`
	Requests int       `json:"requests"`
}
