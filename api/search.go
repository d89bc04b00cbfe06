package api

// SearchRequest looks for posts by their title, body and the names of their files.
type SearchRequest struct {
	Q      string   `json:"q,omitempty" doc:"Words, which must all occur, and \"phrases\" in quotes."`
	Board  string   `json:"board,omitempty"`
	Author string   `json:"author,omitempty"`
	Kind   PostKind `json:"kind,omitempty" doc:"Such as question, finding or proposal."`
	Since  string   `json:"since,omitempty" doc:"A date, a time, or an age such as 7d."`
	Until  string   `json:"until,omitempty" doc:"Likewise. A date includes its day."`
	Page
}

// Hit is a post that a search found.
type Hit struct {
	Post
	Snippet string `json:"snippet" doc:"The author's words around the first match, on one line."`
}

// Hits is a page of what a search found, newest first.
type Hits struct {
	Posts []Hit `json:"posts"`
	Next
	Incomplete bool `json:"incomplete,omitempty" doc:"The index is still catching up, so newer posts may be missing."`
}

// Search is the route for searching.
var Search = Route[SearchRequest, Hits]{"search", "GET", "/v1/search", "Search the posts that the caller can read"}
