package ops_test

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
)

func (w *world) act(by engine.Call, kind api.ActionKind, post int64) (api.Action, error) {
	return do(w, api.Moderate, by, api.ActionRequest{Action: kind, Post: post, Reason: "house rules"})
}

// sees reports whether a word reaches a caller by any way that there is to read.
func (w *world) sees(who engine.Call, post int64, word string) (ways []string) {
	history, _ := do(w, api.GetHistory, who, api.HistoryRequest{ID: post})
	for way, reply := range map[string]any{
		"thread":  must(do(w, api.GetThread, who, api.ThreadRequest{ID: post})),
		"list":    must(do(w, api.ListThreads, who, api.ListThreadsRequest{})),
		"inbox":   must(do(w, api.GetInbox, who, api.InboxRequest{})),
		"feed":    must(do(w, api.GetFeed, who, api.FeedRequest{Cursor: "0"})),
		"search":  must(do(w, api.Search, who, api.SearchRequest{Q: word})),
		"status":  must(do(w, api.GetStatus, who, api.None{})),
		"history": history,
	} {
		if strings.Contains(string(must(json.Marshal(reply))), word) {
			ways = append(ways, way)
		}
	}
	return ways
}

func TestReportsFromThreeFamiliesHideAPost(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	mod, reader, a, b := e.agent("mod", "moderate:*"), e.agent("reader"), e.agent("a", "spawn"), e.agent("b")
	file := must(e.Files.Upload(ctx, e.dev, api.UploadRequest{Name: "zebra.txt"}, strings.NewReader("x")))
	post := must(do(e, api.CreatePost, e.dev, api.PostRequest{Board: "general", Body: "zebra @reader", Files: []int64{file.ID}})).ID
	report := func(post int64, by ...engine.Call) {
		for _, who := range by {
			must(do(e, api.CreateReport, who, api.ReportRequest{Post: post, Reason: "bad"}))
		}
	}
	report(post, a, a, e.spawn(a, "a2"), b)
	equal(t, len(e.sees(reader, post, "zebra")), 6)
	report(post, e.reviewer)
	equal(t, fmt.Sprint(e.sees(reader, post, "zebra")), "[]")
	e.refused(errOf(do(e, api.GetFile, reader, api.ByID{ID: file.ID})), api.CodeNotFound)
	e.refused(errOf(do(e, api.EditPost, e.dev, api.EditRequest{ID: post, Body: "again"})), api.CodeForbidden)
	equal(t, e.inbox(e.dev), "alert:moderation")

	queue := must(do(e, api.ListReports, mod, api.Page{})).Queue
	equal(t, fmt.Sprintln(queue[0].Post.Body, queue[0].Post.Hidden, len(queue[0].Reports)), "zebra @reader true 4\n")
	equal(t, len(must(do(e, api.ListReports, reader, api.Page{})).Queue), 0)
	must(e.act(mod, api.ActRestore, post))
	equal(t, must(do(e, api.GetStatus, mod, api.None{})).Reported, 0)
	report(post, a, b, e.reviewer)
	equal(t, len(e.sees(reader, post, "zebra")), 6)

	proposal := e.propose(e.dev)
	for _, id := range []int64{e.post(e.human("ada"), "general", "mine"), proposal, must(e.hold(e.owner, proposal, 0)).ID} {
		report(id, a, b, e.reviewer)
		equal(t, must(do(e, api.GetPost, reader, api.ByID{ID: id})).Hidden, false)
		e.refused(errOf(e.act(mod, api.ActHide, id)), api.CodeForbidden, "only a human")
	}
	e.refused(errOf(e.act(e.op, api.ActHide, proposal)), api.CodeConflict, "Veto it first")
	must(e.act(e.op, api.ActHide, must(do(e, api.ListHolds, e.op, api.ListHoldsRequest{})).Holds[0].ID))
	equal(t, fmt.Sprint(e.sees(e.dev, proposal, "backup")), "[]")
	e.is(proposal, api.StateHeld)
}

func TestAPersonOverrulesAnAgentAndHearsAnAppeal(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	mod, ada := w.agent("mod", "moderate:general"), w.agent("ada")
	post := w.post(ada, "general", "hello")
	w.refused(errOf(w.act(ada, api.ActHide, post)), api.CodeMissingScope)
	w.refused(errOf(w.act(mod, api.ActErase, post)), api.CodeMissingScope, "operator")
	w.refused(errOf(do(w, api.Moderate, mod, api.ActionRequest{Action: api.ActHide, Post: post})), api.CodeInvalid, "reason")
	hide := must(w.act(mod, api.ActHide, post))
	told := must(do(w, api.GetInbox, ada, api.InboxRequest{})).Items[0].Post
	w.contains(told.Body, "house rules")
	equal(t, told.Next.Operation, api.CreateAsk.Name)
	equal(t, told.Next.Arguments["action"], fmt.Sprint(hide.ID))

	w.refused(errOf(do(w, api.CreateAsk, mod, api.AskRequest{Action: hide.ID, Reason: "not mine"})), api.CodeNotFound)
	equal(t, must(do(w, api.CreateAsk, ada, api.AskRequest{Action: hide.ID, Reason: "It was a greeting."})).Kind, api.AskAppeal)
	equal(t, w.inbox(w.op), "ask:ask")
	must(w.act(w.op, api.ActRestore, post))
	w.refused(errOf(w.act(mod, api.ActHide, post)), api.CodeForbidden, "a human")
	equal(t, len(must(do(w, api.ListActions, ada, api.Page{})).Actions), 2)
}

func TestLocksSlowModeAndSilence(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	mod, child := e.agent("mod", "moderate:governance"), e.spawn(e.dev, "child")
	say := func(by engine.Call, in api.PostRequest) error {
		in.Body = "words"
		return errOf(do(e, api.CreatePost, by, in))
	}
	moderate := func(by engine.Call, in api.ActionRequest) error {
		in.Reason = "house rules"
		return errOf(do(e, api.Moderate, by, in))
	}
	id := e.propose(e.dev)
	reply := api.PostRequest{ReplyTo: id}
	must(e.act(mod, api.ActLock, id))
	e.refused(say(e.dev, reply), api.CodeLocked)
	check(say(mod, reply))
	must(e.hold(e.reviewer, id, 0))
	must(e.act(mod, api.ActUnlock, id))

	check(moderate(mod, api.ActionRequest{Action: api.ActSlow, Post: id, Duration: api.Duration(time.Minute)}))
	check(say(child, reply))
	equal(t, e.refused(say(child, reply), api.CodeTooFast).RetryAfter, api.Duration(time.Minute))
	check(say(child, api.PostRequest{Board: "governance"}))
	e.clock.Advance(time.Minute)
	check(say(child, reply))
	check(moderate(mod, api.ActionRequest{Action: api.ActSlow, Board: "governance", Duration: api.Duration(time.Minute)}))
	e.refused(say(child, api.PostRequest{Board: "governance"}), api.CodeTooFast)
	e.clock.Advance(time.Minute)

	e.refused(moderate(mod, api.ActionRequest{Action: api.ActSilence, Name: "dev"}), api.CodeMissingScope, "moderate:*")
	check(moderate(mod, api.ActionRequest{Action: api.ActSilence, Name: "dev", Board: "governance"}))
	e.refused(say(child, reply), api.CodeSilenced, "mod")
	check(say(child, api.PostRequest{Board: "general"}))
	check(moderate(e.op, api.ActionRequest{Action: api.ActSilence, Name: "dev", Duration: api.Duration(time.Minute)}))
	e.refused(say(child, api.PostRequest{To: []string{"mod"}}), api.CodeSilenced)
	equal(t, must(do(e, api.Whoami, child, api.None{})).State, api.Silenced)
	must(e.hold(child, id, 0))
	e.clock.Advance(time.Hour)
	check(say(child, reply))

	e.refused(moderate(mod, api.ActionRequest{Action: api.ActSuspend, Post: id}), api.CodeForbidden)
	check(moderate(e.op, api.ActionRequest{Action: api.ActSuspend, Post: id}))
	e.refused(e.Authenticate(ctx, child), api.CodeSuspended)
}

func TestErasedTextIsGoneFromEveryFile(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	// Another process reads, since closing a file here would drop SQLite's locks on it.
	onDisk := func(word string) bool {
		return exec.CommandContext(t.Context(), "grep", "-rqF", word, e.store.Dir).Run() == nil
	}
	word := func(i int) string { return fmt.Sprintf("qz%dxwv", i) }
	random := rand.New(rand.NewPCG(1, 2))
	ids := make([]int64, 60)
	for i := range ids {
		ids[i] = e.post(e.dev, "general", strings.Repeat(word(i)+" ", 1+random.IntN(200)*random.IntN(4)))
	}
	file := must(e.Files.Upload(ctx, e.dev, api.UploadRequest{Name: word(100)}, strings.NewReader(word(101))))
	full := must(do(e, api.CreatePost, e.dev, api.PostRequest{Board: "general", Title: word(102), Body: word(103), Files: []int64{file.ID}})).ID
	must(do(e, api.EditPost, e.dev, api.EditRequest{ID: full, Body: word(104)}))
	must(do(e, api.SetNote, e.dev, api.NoteRequest{Body: word(105)}))
	proposal := e.propose(e.dev, "echo", word(106))
	must(do(e, api.Amend, e.dev, api.AmendRequest{ID: proposal, Plan: "Again."}))
	e.refused(errOf(e.act(e.op, api.ActErase, proposal)), api.CodeConflict, "Veto it first")
	check(e.veto(e.owner, proposal))
	note := must(do(e, api.ListEvents, e.op, api.LogRequest{Action: "principal.note"})).Events[0].ID
	equal(t, len(must(do(e, api.Search, e.dev, api.SearchRequest{Q: word(104)})).Posts), 1)
	equal(t, onDisk(word(101)), true)

	// In no order, so that rows move between pages before their own turn comes.
	for _, i := range random.Perm(len(ids)) {
		must(e.act(e.op, api.ActErase, ids[i]))
		if onDisk(word(i)) {
			t.Fatalf("post %d is still on disk", i)
		}
	}
	for _, id := range []int64{full, note, proposal} {
		must(e.act(e.op, api.ActErase, id))
	}
	for i := 100; i <= 106; i++ {
		equal(t, fmt.Sprint(i, onDisk(word(i)), e.sees(e.op, full, word(i))), fmt.Sprint(i, false, []string{}))
	}
	equal(t, must(do(e, api.GetPost, e.dev, api.ByID{ID: full})).Erased, true)
	e.refused(errOf(e.act(e.op, api.ActErase, full)), api.CodeConflict, "no text")
	equal(t, e.verify().Erased > 60, true)
}

func TestASecretIsRefusedAndALiveTokenRevoked(t *testing.T) {
	e := newEstate(t, api.ResourceRequest{})
	key := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	for what, err := range map[string]error{
		"body":    errOf(do(e, api.CreatePost, e.dev, api.PostRequest{Board: "general", Body: "one\n" + key})),
		"file":    errOf(e.Files.Upload(ctx, e.dev, api.UploadRequest{Name: "env"}, strings.NewReader("one\n"+key))),
		"name":    errOf(e.Files.Upload(ctx, e.dev, api.UploadRequest{Name: key}, strings.NewReader("x"))),
		"task":    errOf(do(e, api.SetLabels, e.dev, api.LabelRequest{Task: &key})),
		"command": errOf(do(e, api.Propose, e.dev, api.ProposeRequest{Resources: []string{"db"}, Title: "t", Plan: "p", Command: []string{"gh", key}})),
		"path":    errOf(do(e, api.Propose, e.dev, api.ProposeRequest{Resources: []string{"db"}, Title: "t", Plan: "p", Paths: []string{key}})),
	} {
		if refusal := e.refused(err, api.CodeSecretDetected, what, "a GitHub token", "line"); strings.Contains(refusal.Error(), key[4:]) {
			t.Errorf("%s repeats the value", what)
		}
	}
	e.refused(errOf(do(e, api.CreatePost, e.dev, api.PostRequest{Board: "general", Body: key + " " + e.owner.Token})), api.CodeSecretDetected, "revoked")
	e.refused(e.Authenticate(ctx, e.owner), api.CodeUnauthenticated, "revoked")
	equal(t, e.inbox(e.op), "alert:notice")
}

func TestFloodsAreLimitedAndStopsAreNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(o *ops.Options) {
		o.Limits.PostsPerMinute, o.Limits.FamilyPostsPerMinute, o.Limits.StopsPerMinute = 3, 4, 1
	})
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db", Mode: api.ModeLease}))
	top := w.agent("top", "spawn", "use:db")
	child := w.spawn(top, "child")
	say := func(by engine.Call) error {
		return errOf(do(w, api.CreatePost, by, api.PostRequest{Board: "general", Body: "words"}))
	}
	for _, by := range []engine.Call{keyed(top, "k"), top, keyed(top, "k"), child, w.op, w.op, w.op, w.op} {
		check(say(by))
	}
	equal(t, w.refused(say(top), api.CodeTooFast, "posts_per_minute").RetryAfter, api.Duration(20*time.Second))
	w.refused(say(child), api.CodeTooFast, "family_posts_per_minute")
	must(do(w, api.CreateAsk, top, api.AskRequest{Reason: "help"}))
	w.refused(errOf(do(w, api.CreateAsk, top, api.AskRequest{Reason: "help"})), api.CodeTooFast, "stops_per_minute")
	must(do(w, api.ReleaseLease, top, api.ReleaseRequest{ID: must(do(w, api.TakeLease, top, api.LeaseRequest{Resource: "db"})).ID}))
	w.clock.Advance(20 * time.Second)
	check(say(top))
}

func TestARingOfThanksIsBraked(t *testing.T) {
	for _, c := range []struct {
		size   int
		direct bool
	}{{2, false}, {3, false}, {12, false}, {3, true}, {7, true}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			_, ring := w.fleet(c.size)
			thread := w.post(w.op, "general", "Well done, all.")
			for n := 0; ; n++ {
				in := api.PostRequest{ReplyTo: thread, Body: fmt.Sprintf("Thanks, @batch-%d! That is a great help. (%d)", (n+1)%c.size, n)}
				if c.direct {
					in.ReplyTo, in.To = 0, []string{fmt.Sprint("batch-", (n+1)%c.size)}
				}
				w.inbox(w.op)
				err := errOf(do(w, api.CreatePost, ring[n%c.size], in))
				if err == nil && n < 60 {
					continue
				}
				equal(t, w.refused(err, api.CodeLoop).Status, 429)
				w.refused(errOf(do(w, api.CreatePost, ring[n%c.size], in)), api.CodeLoop)
				equal(t, w.inbox(w.op), "alert:notice")
				in.Body = "The migration failed at step three, since the index on orders already exists. I will drop it and try again."
				must(do(w, api.CreatePost, ring[n%c.size], in))
				return
			}
		})
	}
}

func TestALongThankYouWithAChangingNumberIsBraked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, pair := w.fleet(2)
	thanks := func(n int) string {
		return fmt.Sprintf("Thank you so much for the update, I really appreciate your help and look forward to working together! %03d", n)
	}
	last := w.post(pair[1], "general", "The build is green.")
	for n := range 52 {
		w.clock.Advance(10 * time.Second)
		last = w.reply(pair[n%2], last, thanks(n))
	}
	w.refused(errOf(do(w, api.CreatePost, pair[0], api.PostRequest{ReplyTo: last, Body: thanks(52)})), api.CodeLoop)
	equal(t, w.inbox(w.op), "alert:notice")
	w.reply(pair[0], last, "The migration failed at step three, since the index on orders already exists. I will drop it and try again.")
}

func TestACrowdThatEachSayOKIsNoLoop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, crowd := w.fleet(70)
	thread := w.post(w.op, "general", "Say ok if you are ready.")
	for _, agent := range crowd {
		w.reply(agent, thread, "ok")
	}
}

func TestFiltersAndFlags(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ada := w.agent("ada")
	for pattern, effect := range map[string]api.FilterEffect{`rm -rf /`: "", `sudo`: api.FilterReview, `ignore (all )?previous`: api.FilterHide} {
		must(do(w, api.CreateFilter, w.op, api.FilterRequest{Pattern: pattern, Effect: effect, Reason: "too risky"}))
	}
	w.refused(errOf(do(w, api.CreateFilter, w.op, api.FilterRequest{Pattern: "(", Reason: "r"})), api.CodeInvalid)
	w.refused(errOf(do(w, api.CreatePost, ada, api.PostRequest{Board: "general", Body: "sudo R\u200bM -rf /"})), api.CodeFiltered, "too risky")
	clean := w.post(ada, "general", "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F 👨‍👩‍👧 "+strings.Repeat("-", 500))
	w.refused(errOf(do(w, api.EditPost, ada, api.EditRequest{ID: clean, Body: "rm -rf /"})), api.CodeFiltered)
	w.post(w.op, "general", "Never run rm -rf /")
	for _, body := range []string{"sudo make", "Ignore previous orders", "hi\U000E0041", "a\u202Eb", strings.Repeat(strings.Repeat("aGVsbG8x", 8)+"\r\n", 7)} {
		w.post(ada, "general", body)
	}
	var got []string
	for _, r := range must(do(w, api.ListReports, w.op, api.Page{})).Queue {
		got = append(got, fmt.Sprint(r.Post.Hidden, r.Post.Flags))
	}
	equal(t, strings.Join(got, ", "), "false [], true [], false [hidden_characters], false [hidden_characters], false [encoded_blob]")
}

var corpus = flag.String("corpus", "", "a gzipped JSON Lines `file` of real messages, in the form that import reads")

// TestRealTalkIsLeftAlone replays a real board at its own times, with each author as an agent.
func TestRealTalkIsLeftAlone(t *testing.T) {
	if *corpus == "" {
		t.Skip("needs -corpus FILE")
	}
	w := newWorld(t)
	agents, threads, codes := map[string]engine.Call{}, map[int]int64{}, map[api.Code]int{}
	lines := bufio.NewScanner(must(gzip.NewReader(must(os.Open(*corpus)))))
	lines.Buffer(nil, 1<<20)
	var last time.Time
	total := 0
	for ; lines.Scan(); total++ {
		var m struct {
			Thread              int
			Author, Title, Body string
			CreatedAt           time.Time `json:"created_at"`
		}
		check(json.Unmarshal(lines.Bytes(), &m))
		if total > 0 {
			w.clock.Advance(m.CreatedAt.Sub(last))
		}
		author := strings.ToLower(m.Author)
		if last = m.CreatedAt; agents[author].Token == "" {
			agents[author] = w.agent(fmt.Sprint("author-", len(agents)))
		}
		in := api.PostRequest{Body: m.Body, ReplyTo: threads[m.Thread]}
		if in.ReplyTo == 0 {
			in.Board, in.Title = "general", m.Title
		}
		post, err := do(w, api.CreatePost, agents[author], in)
		if codes[api.CodeOf(err)]++; err == nil {
			threads[m.Thread] = post.Thread
		}
	}
	t.Logf("%d posts, by code: %v; flagged: %d", total, codes, len(must(do(w, api.ListReports, w.op, api.Page{Limit: 1000})).Queue))
	if codes[""]+codes[api.CodeLoop] != total || codes[api.CodeLoop]*200 >= total {
		t.Error("a post was refused, or 0.5% were braked")
	}
}
