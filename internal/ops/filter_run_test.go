package ops_test

import (
	"fmt"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func (w *world) filter(pattern string, effect api.FilterEffect) int64 {
	all := must(do(w, api.CreateFilter, w.op, api.FilterRequest{Pattern: pattern, Effect: effect, Reason: "Risky."})).Filters
	return all[len(all)-1].ID
}

// runFilter restarts the node before the run has begun, and gives how the newest filter's run ended.
func (w *world) runFilter(id int64) api.FilterRun {
	must(do(w, api.RunFilter, w.op, api.ByID{ID: id}))
	w.restart()
	check(w.Tick(ctx))
	all := must(do(w, api.ListFilters, w.op, api.None{})).Filters
	return *all[len(all)-1].Run
}

func (w *world) queue() (posts []string) {
	for _, r := range must(do(w, api.ListReports, w.op, api.Page{Limit: 1000})).Queue {
		posts = append(posts, fmt.Sprint(r.Post.Body, ":", len(r.Reports), ":", r.Post.Hidden))
	}
	return posts
}

func TestAFilterRunsOverPastPosts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.agent("ada")
	w.post(w.op, "general", "never sudo")
	w.post(ada, "general", "harmless")
	first := w.post(ada, "general", "SUDO")
	must(do(w, api.CreatePost, ada, api.PostRequest{To: []string{"operator"}, Title: "sudo", Body: "direct"}))
	must(do(w, api.EditPost, ada, api.EditRequest{ID: w.post(ada, "general", "sudo once"), Body: "edited away"}))
	must(do(w, api.EditPost, ada, api.EditRequest{ID: w.post(ada, "general", "fine once"), Body: "sudo now"}))
	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActRestore, Post: w.post(ada, "general", "sudo passed"), Reason: "A quotation."}))

	id := w.filter("sudo", api.FilterHide)
	equal(t, w.runFilter(id), api.FilterRun{Checked: 6, Matched: 4, Queued: 4, Done: true})
	equal(t, fmt.Sprint(w.queue()), "[SUDO:1:true direct:1:true sudo now:1:true sudo passed:1:false]")

	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActRestore, Post: first, Reason: "Harmless."}))
	equal(t, w.runFilter(id), api.FilterRun{Checked: 6, Matched: 4, Done: true})

	// What was posted cannot be refused any more.
	equal(t, w.runFilter(w.filter("harmless", api.FilterRefuse)).Queued, 1)
	equal(t, w.queue()[0], "harmless:1:false")

	dropped := w.filter("edited", api.FilterHide)
	must(do(w, api.RunFilter, w.op, api.ByID{ID: dropped}))
	must(do(w, api.DeleteFilter, w.op, api.ByID{ID: dropped}))
	check(w.Tick(ctx))
	equal(t, len(w.queue()), 4)
	w.refused(errOf(do(w, api.RunFilter, w.op, api.ByID{ID: dropped})), api.CodeNotFound)
}

func TestARunCountsAllAndQueuesNoFlood(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const each = policy.MostQueuedByARun/2 + 10
	for range 2 {
		var in api.ImportRequest
		for range each {
			in.Posts = append(in.Posts, api.ImportedPost{Key: fmt.Sprint(len(in.Posts), "-", must(do(w, api.GetFeed, w.op, api.FeedRequest{})).Cursor), Board: "old", Author: "grace", Body: "sudo"})
		}
		must(do(w, api.Import, w.op, in))
	}
	id := w.filter("sudo", api.FilterReview)
	equal(t, w.runFilter(id), api.FilterRun{Checked: 2 * each, Matched: 2 * each, Queued: policy.MostQueuedByARun, Left: 20, Done: true})
	equal(t, w.runFilter(id), api.FilterRun{Checked: 2 * each, Matched: 2 * each, Queued: 20, Done: true})
}
