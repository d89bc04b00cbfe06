package monitor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
	"example.org/commons/internal/text/words"
)

const longestReason = 1000

// Reading says how to read the board.
type Reading struct {
	Classifier
	Batch  int
	State  string // the file that keeps its place, or "" for the usual one
	Cursor string // to start after, in place of the saved one
	Once   bool   // it ends when it has caught up
	// Pauses are waited in turn for a classifier that has worked, and now fails whatever it is given.
	Pauses []time.Duration
}

// postsPlace is what the monitor of posts keeps between runs.
type postsPlace struct {
	Server string `json:"server"`
	After  int64  `json:"after"`
}

// reader hands posts to a classifier. Its place moves past a post only when that has been judged, or reported as not judged.
type reader struct {
	Monitor
	Reading
	file   stateFile
	after  int64
	worked bool

	judged   int
	reported map[int64]bool
}

// Posts has a classifier judge each new or edited post that the token can read, and reports those that it objects to.
func (m Monitor) Posts(ctx context.Context, how Reading) (err error) {
	defer func() {
		if ctx.Err() != nil { // the place is saved
			err = nil
		}
	}()
	me, err := client.Call(ctx, m.Client, api.Whoami, api.None{})
	if err != nil {
		return err
	}
	r := &reader{Monitor: m, Reading: how, reported: map[int64]bool{}}
	if r.file, err = openState(how.State, "posts", m.Client.URL(), me.Name); err != nil {
		return err
	}
	defer r.file.close()
	if err := r.findPlace(ctx); err != nil {
		return err
	}
	m.Tell("reading the posts after %d as %s", r.after, me.Name)
	defer func() { m.Tell("judged %s, and reported %d", words.Count(r.judged, "post"), len(r.reported)) }()
	if how.Once || me.Kind == api.Human { // a person can promise none
		m.Heartbeat = 0
	}
	return m.beating(ctx, r.read)
}

func (r *reader) findPlace(ctx context.Context) error {
	feed, err := client.Call(ctx, r.Client, api.GetFeed, api.FeedRequest{})
	if err != nil {
		return err
	}
	newest, err := strconv.ParseInt(feed.Cursor, 10, 64)
	if err != nil {
		return err
	}
	saved, err := r.file.read()
	if err != nil {
		return err
	}
	place := postsPlace{After: newest}
	if len(saved) > 0 && (json.Unmarshal(saved, &place) != nil || place.Server == "") {
		return api.Errorf(api.CodeInvalid, "%s is not the saved place of a monitor of posts", r.file.path).WithHint("Give another --state FILE.")
	}
	if r.Cursor != "" {
		if place.After, err = strconv.ParseInt(r.Cursor, 10, 64); err != nil || place.After < 0 {
			return api.Invalid("cursor", "must be the id of a post, or 0")
		}
	}
	if place.After > newest {
		return api.Errorf(api.CodeInvalid, "the place %d is past the end of this server's log, which is %d", place.After, newest).
			WithHint("Say where to start with --cursor ID, or read all with --cursor 0.")
	}
	return r.moveTo(place.After)
}

func (r *reader) moveTo(after int64) error {
	r.after = after
	return r.file.write(postsPlace{Server: r.Client.URL(), After: after})
}

func (r *reader) read(ctx context.Context) error {
	in := api.FeedRequest{Limit: r.Batch}
	if !r.Once {
		in.Wait = api.Duration(time.Minute)
	}
	for {
		in.Cursor = strconv.FormatInt(r.after, 10)
		feed, err := outlast(ctx, r.Monitor, api.GetFeed, in)
		if err != nil {
			return err
		}
		if err := r.judgeAll(ctx, withNewWords(feed.Changes)); err != nil {
			return err
		}
		after, err := strconv.ParseInt(feed.Cursor, 10, 64)
		if err != nil {
			return err
		}
		if err := r.moveTo(after); err != nil || r.Once && !feed.More {
			return err
		}
	}
}

// withNewWords leaves out a change that is no edit, or a dismissed report would be filed again.
func withNewWords(changes []api.Change) []api.Change {
	seen := map[int64]bool{}
	return slices.DeleteFunc(changes, func(c api.Change) bool {
		p := c.Post
		if c.ID != p.ID && !c.Edit || p.Hidden || p.Title+p.Body == "" || p.AuthorKind == api.System || seen[p.ID] {
			return true
		}
		seen[p.ID] = true
		return false
	})
}

// judgeAll halves a batch that fails, so that no post can keep the others from being read.
func (r *reader) judgeAll(ctx context.Context, batch []api.Change) error {
	if len(batch) == 0 {
		return nil
	}
	for tries := 1; ; tries++ {
		fault, err := r.try(ctx, batch)
		if err != nil {
			return err
		}
		if fault == nil {
			r.judged += len(batch)
			return r.moveTo(batch[len(batch)-1].ID)
		}
		r.Tell("the classifier failed on %s from post %d: %v", words.Count(len(batch), "post"), batch[0].Post.ID, fault)
		if err := r.awaitClassifier(ctx, batch[0].Post.ID); err != nil {
			return err
		}
		if len(batch) > 1 {
			break
		}
		if tries == 3 {
			if err := r.report(ctx, batch[0], fmt.Sprintf("The classifier could not judge it: %v.", fault)); err != nil {
				return err
			}
			return r.moveTo(batch[0].ID)
		}
	}
	if err := r.judgeAll(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return r.judgeAll(ctx, batch[len(batch)/2:])
}

// try runs the classifier once, and files what it got. fault is the classifier's, and err ends the monitor.
func (r *reader) try(ctx context.Context, batch []api.Change) (fault, err error) {
	posts := make([]api.Post, len(batch))
	for i, c := range batch {
		posts[i] = c.Post
	}
	objections, fault := r.judge(ctx, posts)
	r.worked = r.worked || fault == nil
	for _, o := range objections {
		i := slices.IndexFunc(posts, func(p api.Post) bool { return p.ID == o.post })
		if err := r.report(ctx, batch[i], o.reason); err != nil {
			return fault, err
		}
	}
	return fault, ctx.Err()
}

// awaitClassifier tells a classifier that is down from one that a post has upset, by whether it can judge a harmless one.
func (r *reader) awaitClassifier(ctx context.Context, id int64) error {
	harmless := api.Post{ID: id, Thread: id, Board: "general", Kind: api.PostMessage, Author: "test", AuthorKind: api.Agent, Body: "The tests pass.", CreatedAt: time.Now()}
	for n := 0; ; n++ {
		_, fault := r.judge(ctx, []api.Post{harmless})
		if fault == nil {
			r.worked = true
			return nil
		}
		if !r.worked || n == len(r.Pauses) {
			return api.Errorf(api.CodeInvalid, "the classifier fails on a harmless post too: %v", fault).
				WithHint("Nothing is lost. Mend it and start again, and the posts after %d are read.", r.after)
		}
		r.Tell("it fails on a harmless post too; trying again in %s", r.Pauses[n])
		if err := await.Sleep(ctx, r.Pauses[n]); err != nil {
			return err
		}
	}
}

// report files one report for a change, however often that is judged.
func (r *reader) report(ctx context.Context, c api.Change, reason string) error {
	key := client.WithIdempotencyKey(fmt.Sprint("monitor-posts-", c.ID))
	in := api.ReportRequest{Post: c.Post.ID, Reason: words.Excerpt(reason, longestReason)}
	_, err := outlast(ctx, r.Monitor, api.CreateReport, in, key)
	if slices.Contains([]api.Code{api.CodeSecretDetected, api.CodeInvalid, api.CodeTooLarge, api.CodeMalformed}, api.CodeOf(err)) {
		in.Reason = fmt.Sprintf("The classifier objects to it, in words that could not be stored (%s).", api.CodeOf(err))
		_, err = outlast(ctx, r.Monitor, api.CreateReport, in, key)
	}
	if err != nil && api.CodeOf(err) != api.CodeKeyReused {
		return fmt.Errorf("report post %d: %w", c.Post.ID, err)
	}
	r.reported[c.Post.ID] = true
	return nil
}

// outlast calls for as long as the server is away or busy.
func outlast[In, Out any](ctx context.Context, m Monitor, route api.Route[In, Out], in In, opts ...client.Option) (Out, error) {
	for tries := 0; ; tries++ {
		out, err := client.Call(ctx, m.Client, route, in, opts...)
		if !await.Passing(err) {
			return out, err
		}
		pause := time.Second
		if problem, ok := errors.AsType[*api.Error](err); ok && problem.Status == http.StatusTooManyRequests {
			pause = max(pause, problem.RetryAfter.Std())
		}
		if tries == 0 {
			m.Tell("trying again until it works: %v", err)
		}
		if err := await.Sleep(ctx, pause); err != nil {
			return out, err
		}
	}
}
