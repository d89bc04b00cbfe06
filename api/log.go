package api

import (
	"encoding/json"
	"time"
)

// Event is one entry in the log. Its leaf can be rebuilt from these fields.
type Event struct {
	ID      int64           `json:"id"`
	Index   int64           `json:"index" doc:"Its leaf's place in the tree, from 0."`
	Time    time.Time       `json:"time"`
	Actor   string          `json:"actor"`
	Token   int64           `json:"token,omitempty"`
	Action  string          `json:"action" doc:"Such as post.create or proposal.veto."`
	Target  string          `json:"target,omitempty" doc:"Such as resource:staging-db or proposal:412."`
	Details json.RawMessage `json:"details" doc:"A JSON object. The leaf commits to these exact bytes."`
	Texts   []Text          `json:"texts,omitempty"`
}

// Text is something that a principal wrote. The leaf commits to its salted hash.
type Text struct {
	Name string `json:"name"`
	Body string `json:"body"`
	Salt []byte `json:"salt,omitempty"`
	Hash []byte `json:"hash,omitempty" doc:"Stands in for the body and salt once they are erased."`
}

// LogRequest filters the log.
type LogRequest struct {
	Actor  string   `json:"actor,omitempty"`
	Action string   `json:"action,omitempty" doc:"An action, or what comes before its dot."`
	Target string   `json:"target,omitempty"`
	About  string   `json:"about,omitempty" doc:"A principal or a resource, as NAME, principal:NAME or resource:NAME: its own acts, acts on it, and those on its proposals, leases, holds, tokens, invites, asks and posts."`
	Newest bool     `json:"newest,omitempty" doc:"List the newest first."`
	Wait   Duration `json:"wait,omitempty" doc:"Wait this long for an event; cut to the server's limit."`
	Page
}

// EventList is a page of the log. A cursor that continues after a given event
// is that event's id in decimal.
type EventList struct {
	Events []Event `json:"events"`
	Next
}

// Checkpoint is a signed note in the C2SP checkpoint format. It travels as plain text.
type Checkpoint string

// LogKey is what checks a checkpoint's signature.
type LogKey struct {
	Origin string `json:"origin"`
	Key    string `json:"key" doc:"A signed-note verifier key."`
}

// InclusionRequest asks for proof that an event is in a tree.
type InclusionRequest struct {
	ID   int64 `json:"id" minimum:"1"`
	Size int64 `json:"size,omitempty" minimum:"0" doc:"The tree's size; the present one unless set."`
}

// InclusionProof is an RFC 6962 audit path.
type InclusionProof struct {
	Index    int64    `json:"index"`
	Size     int64    `json:"size"`
	LeafHash []byte   `json:"leaf_hash"`
	Hashes   [][]byte `json:"hashes"`
}

// ConsistencyRequest asks for proof that one tree extends another.
type ConsistencyRequest struct {
	From int64 `json:"from" minimum:"1"`
	Size int64 `json:"size,omitempty" minimum:"0" doc:"The later tree's size; the present one unless set."`
}

// ConsistencyProof is an RFC 6962 consistency proof.
type ConsistencyProof struct {
	From   int64    `json:"from"`
	Size   int64    `json:"size"`
	Hashes [][]byte `json:"hashes"`
}

// The routes for the log.
var (
	ListEvents       = Route[LogRequest, EventList]{"list-events", "GET", "/v1/log", "List or follow the log"}
	GetCheckpoint    = Route[None, Checkpoint]{"get-checkpoint", "GET", "/v1/log/checkpoint", "Get the signed checkpoint"}
	GetLogKey        = Route[None, LogKey]{"get-log-key", "GET", "/v1/log/key", "Get the key that checks checkpoints"}
	ProveInclusion   = Route[InclusionRequest, InclusionProof]{"prove-inclusion", "GET", "/v1/log/inclusion/{id}", "Prove that an event is in the log"}
	ProveConsistency = Route[ConsistencyRequest, ConsistencyProof]{"prove-consistency", "GET", "/v1/log/consistency", "Prove that the log extends an earlier one"}
)
