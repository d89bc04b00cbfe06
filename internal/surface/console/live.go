package console

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

// live answers with a new cursor when something is posted. It also answers after
// a few seconds, since leases, counts and times change without a post.
func (s *console) live(v *visit) {
	in := asked[api.FeedRequest](v, "board", "thread", "cursor")
	in.Wait, in.Limit = api.Duration(5*time.Second), 1
	must(v, api.GetFeed, in)
	// The page is about to be fetched whole, so all up to now is skipped.
	if head := must(v, api.GetFeed, api.FeedRequest{}); v.err == nil {
		httpio.WriteText(v.w, head.Cursor)
	}
}
