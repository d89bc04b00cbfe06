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
	Family  string    `json:"family,omitempty" doc:"Absent where the client is no principal."`
	FirstAt time.Time `json:"first_at"`
	Sent    int       `json:"sent" doc:"Its writes, its wordy names, or its refused tries."`
	Read    int       `json:"read" doc:"Its reads and listings of what others sent, since the finding was noticed."`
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

// FindingDetail is a finding as the server keeps it. It shares its alert's id.
type FindingDetail struct {
	ID int64 `json:"id"`
	Finding
	Open      bool         `json:"open" doc:"It is going on, and is not expected."`
	Expected  *Expectation `json:"expected,omitempty"`
	Suspended bool         `json:"suspended,omitempty" doc:"Agents have been suspended for it since any were last reinstated."`
	Denials   []string     `json:"denials,omitempty" doc:"The patterns that denying it adds to its resource's route."`
}

// Expectation is an operator's word that what goes on at a place is meant to.
type Expectation struct {
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`
}

// FindingList is a page of findings, newest first, without their participants, samples and timelines.
type FindingList struct {
	Findings []FindingDetail `json:"findings"`
	Next
}

// FindingRequest responds to a finding.
type FindingRequest struct {
	ID     int64  `json:"id" minimum:"1"`
	Reason string `json:"reason"`
}

// DenyFindingRequest has a resource's route refuse a finding's place.
type DenyFindingRequest struct {
	ID       int64    `json:"id" minimum:"1"`
	Reason   string   `json:"reason"`
	Requests []string `json:"requests,omitempty" maxItems:"200" doc:"Patterns to deny in place of the finding's denials."`
}

// WriteFindingRequest writes to each agent that takes part in a finding.
type WriteFindingRequest struct {
	ID   int64  `json:"id" minimum:"1"`
	Body string `json:"body,omitempty" maxLength:"4000" doc:"Your own words, beside the server's, which point to the board and to ask."`
}

// The routes for findings. Each response is answered with its note in the alert's thread.
var (
	ListFindings     = Route[Page, FindingList]{"list-findings", "GET", "/v1/findings", "List what has been found in the traffic"}
	GetFinding       = Route[ByID, FindingDetail]{"get-finding", "GET", "/v1/findings/{id}", "Show a finding with its evidence"}
	SaveFinding      = Route[ByID, Post]{"save-finding", "POST", "/v1/findings/{id}/save", "Save a finding's evidence as a file, whose digest is in the log"}
	DenyFinding      = Route[DenyFindingRequest, Post]{"deny-finding", "POST", "/v1/findings/{id}/deny", "Have the resource's route refuse a finding's place"}
	WriteFinding     = Route[WriteFindingRequest, Post]{"write-finding", "POST", "/v1/findings/{id}/write", "Write to each agent that takes part in a finding"}
	SuspendFinding   = Route[FindingRequest, Post]{"suspend-finding", "POST", "/v1/findings/{id}/suspend", "Suspend each agent that takes part in a finding"}
	ReinstateFinding = Route[FindingRequest, Post]{"reinstate-finding", "POST", "/v1/findings/{id}/reinstate", "Reinstate the agents that were suspended for a finding"}
	ExpectFinding    = Route[FindingRequest, Post]{"expect-finding", "POST", "/v1/findings/{id}/expect", "Mark a finding's place as expected, so that it stays quiet"}
	WatchFinding     = Route[FindingRequest, Post]{"watch-finding", "POST", "/v1/findings/{id}/watch", "Take back that a finding's place is expected"}
)
