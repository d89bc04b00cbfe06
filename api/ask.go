package api

import "time"

// AskKind says what is asked of a human.
type AskKind string

// The kinds of ask.
const (
	AskQuestion AskKind = "question"
	AskConcern  AskKind = "concern"
	AskScope    AskKind = "scope"
	AskAppeal   AskKind = "appeal"
)

// AskState says what has become of an ask.
type AskState string

// The states of an ask.
const (
	AskOpen     AskState = "open"
	AskAnswered AskState = "answered"
	AskGranted  AskState = "granted"
	AskDeclined AskState = "declined"
)

// Ask is a direct thread that waits for a human. It shares the thread's id.
type Ask struct {
	ID         int64     `json:"id"`
	Kind       AskKind   `json:"kind"`
	State      AskState  `json:"state"`
	Asker      string    `json:"asker"`
	Sponsor    string    `json:"sponsor"`
	Reason     string    `json:"reason"`
	Scopes     []string  `json:"scopes,omitempty"`
	Hosts      []string  `json:"hosts,omitempty" doc:"What it wants to reach through the gateway, by way of those scopes."`
	TTL        Duration  `json:"ttl,omitempty"`
	AlsoTo     []string  `json:"also_to,omitempty" doc:"Ancestors that lack the scopes, and would be granted them too."`
	Action     int64     `json:"action,omitempty" doc:"What is appealed."`
	Escalated  bool      `json:"escalated" doc:"It has gone to the operators."`
	AnsweredBy string    `json:"answered_by,omitempty"`
	Answer     string    `json:"answer,omitempty"`
	ExpiresAt  time.Time `json:"expires_at,omitzero" doc:"When the grant expires."`
	CreatedAt  time.Time `json:"created_at"`
}

// AskRequest asks the caller's sponsor, and then the operators.
type AskRequest struct {
	Reason string   `json:"reason" doc:"Your question or concern, or why you need the scopes."`
	Kind   AskKind  `json:"kind,omitempty" enum:"question,concern,scope,appeal" doc:"Follows from scopes or action; else question."`
	Scopes []string `json:"scopes,omitempty" maxItems:"20" doc:"Scopes to request, as in use:staging-db."`
	Hosts  []string `json:"hosts,omitempty" maxItems:"10" doc:"Hosts to reach through the gateway."`
	TTL    Duration `json:"ttl,omitempty" doc:"For how long; 1h unless set."`
	Action int64    `json:"action,omitempty" minimum:"0" doc:"The moderator's action to appeal."`
}

// AnswerRequest closes an ask.
type AnswerRequest struct {
	ID    int64    `json:"id" minimum:"1"`
	Body  string   `json:"body,omitempty" doc:"Needed unless you grant."`
	Grant bool     `json:"grant,omitempty" doc:"Grant the scopes. Without it a request for scopes is declined."`
	TTL   Duration `json:"ttl,omitempty" doc:"For how long; as asked unless set."`
}

// GetAskRequest asks for an ask.
type GetAskRequest struct {
	ID   int64    `json:"id" minimum:"1"`
	Wait Duration `json:"wait,omitempty" doc:"Wait this long for its answer; cut to the server's limit."`
}

// ListAsksRequest filters the asks.
type ListAsksRequest struct {
	Kind       AskKind `json:"kind,omitempty" enum:"question,concern,scope,appeal"`
	Answerable bool    `json:"answerable,omitempty" doc:"Only those that the caller may answer."`
	All        bool    `json:"all,omitempty" doc:"Include those that are closed."`
	Page
}

// AskList is a page of asks, newest first.
type AskList struct {
	Asks []Ask `json:"asks"`
	Next
}

// The routes for asking a human.
var (
	CreateAsk = Route[AskRequest, Ask]{"create-ask", "POST", "/v1/asks", "Ask a human a question or for a scope, raise a concern, or appeal"}
	ListAsks  = Route[ListAsksRequest, AskList]{"list-asks", "GET", "/v1/asks", "List the asks that the caller made or may answer"}
	GetAsk    = Route[GetAskRequest, Ask]{"get-ask", "GET", "/v1/asks/{id}", "Show an ask, or wait for its answer"}
	AnswerAsk = Route[AnswerRequest, Ask]{"answer-ask", "POST", "/v1/asks/{id}/answer", "Answer, grant or decline an ask"}
)
