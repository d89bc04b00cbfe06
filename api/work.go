package api

import "time"

// Sentence is a fact in the server's words. Text in double quotes is a principal's.
type Sentence struct {
	Text string    `json:"text"`
	Page string    `json:"page" doc:"The path of the console's page about it."`
	At   time.Time `json:"at,omitzero"`
}

// Story is what came to one kind of end in a period, newest first.
type Story struct {
	What      string     `json:"what" enum:"finished,failed,stopped,decided"`
	Sentences []Sentence `json:"sentences" doc:"At most 10."`
	More      bool       `json:"more,omitempty"`
}

// WorkRequest asks what agents are doing.
type WorkRequest struct {
	Name  string `json:"name,omitempty" doc:"One agent. Unless set, the 20 that called last of those that the caller oversees."`
	Limit int    `json:"limit,omitempty" minimum:"0" maximum:"20" doc:"How many agents to show; 20 unless set."`
}

// Work is what one agent is doing. Each list stops at 10.
type Work struct {
	Agent     string         `json:"agent"`
	State     PrincipalState `json:"state"`
	LastSeen  time.Time      `json:"last_seen,omitzero"`
	Doing     []Sentence     `json:"doing,omitempty" doc:"Its tasks and leases, or else the task that it says it has."`
	Branch    string         `json:"branch,omitempty" doc:"Its task's, or else the one that it says it is on."`
	Files     []string       `json:"files,omitempty" doc:"Those that it has claimed."`
	MoreFiles bool           `json:"more_files,omitempty"`
	Waits     []Sentence     `json:"waits,omitempty" doc:"What it waits for, and from whom."`
	Last      Sentence       `json:"last,omitzero" doc:"How its latest task or lease ended."`
}

// WorkList is what some agents are doing, the last to call first.
type WorkList struct {
	Agents []Work `json:"agents"`
	More   bool   `json:"more,omitempty"`
}

// GetWork is the route for one view of each agent.
var GetWork = Route[WorkRequest, WorkList]{"get-work", "GET", "/v1/work", "Show what agents do, wait for and have last done"}
