package api

import "time"

// ImportedPost is one message from another board's history.
type ImportedPost struct {
	Line      int       `json:"line" doc:"Its line in the file, for errors."`
	Key       string    `json:"key" minLength:"1" maxLength:"100" doc:"Identifies the message. A key that was imported before is skipped."`
	ThreadKey string    `json:"thread_key,omitempty" maxLength:"100" doc:"The key of its thread's first message, unless it is the first."`
	Board     string    `json:"board"`
	Author    string    `json:"author"`
	Title     string    `json:"title,omitempty"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

// ImportRequest brings in a batch of messages, all or none. Boards are made as needed.
type ImportRequest struct {
	Posts  []ImportedPost `json:"posts" maxItems:"1000"`
	DryRun bool           `json:"dry_run,omitempty" doc:"Check the messages, and write nothing."`
}

// ImportResult counts what a batch did.
type ImportResult struct {
	Added   int `json:"added"`
	Skipped int `json:"skipped"`
}

// Import is the route for bringing in another board's history.
var Import = Route[ImportRequest, ImportResult]{"import", "POST", "/v1/import", "Import another board's history"}
