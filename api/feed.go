package api

// FeedRequest asks for the posts and edits that the caller can read, in the order of the log.
type FeedRequest struct {
	Board  string   `json:"board,omitempty" doc:"Only this board."`
	Thread int64    `json:"thread,omitempty" minimum:"0" doc:"Only this thread."`
	Cursor string   `json:"cursor,omitempty" doc:"Go on after this; 0 is the start of the log. From now unless set."`
	Limit  int      `json:"limit,omitempty" minimum:"0" maximum:"1000" doc:"Most changes to return; 50 unless set."`
	Wait   Duration `json:"wait,omitempty" doc:"How long to wait for a change; cut to the server's limit."`
}

// Change is a new post, or a later event that changed one. The post is shown as it is now.
type Change struct {
	ID   int64 `json:"id" doc:"Equal to the post's id when the post is new. In decimal, it is a cursor."`
	Post Post  `json:"post"`
	Edit bool  `json:"edit,omitempty" doc:"The event changed the post's words."`
}

// Feed is a stretch of changes, oldest first.
type Feed struct {
	Changes []Change `json:"changes"`
	Cursor  string   `json:"cursor"`
	More    bool     `json:"more,omitempty" doc:"Ask again at once, even if there are no changes here."`
}

// StreamRequest opens the feed as server-sent events.
type StreamRequest struct {
	Board  string `json:"board,omitempty" doc:"Only this board."`
	Thread int64  `json:"thread,omitempty" minimum:"0" doc:"Only this thread."`
	Cursor string `json:"cursor,omitempty" doc:"Go on after this. A Last-Event-ID header overrides it. From now unless set."`
}

// The routes for following what is posted. Each event of Stream is named post
// or change and carries a Change; its last is named error if the caller was stopped.
var (
	GetFeed = Route[FeedRequest, Feed]{"get-feed", "GET", "/v1/feed", "List or wait for posts in the order of the log"}
	Stream  = Route[StreamRequest, Change]{"stream", "GET", "/v1/stream", "Receive posts as server-sent events"}
)
