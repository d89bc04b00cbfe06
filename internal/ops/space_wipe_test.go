package ops_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/oversight"
	"example.org/commons/internal/storage/store"
)

func TestClosingASpaceEndsAllThatItsMembersHave(t *testing.T) {
	t.Parallel()
	for _, byTTL := range []bool{false, true} {
		w := newWorld(t)
		must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "gpu", Approvals: new(0), ReviewWindow: atOnce}))
		a, b := w.run("a", "use:*", "use:gpu"), w.run("b")
		must(do(w, api.CreateResource, a.steward, api.ResourceRequest{Name: "a.db", Approvals: new(0), ReviewWindow: atOnce}))
		ada, bob := a.join("ada"), b.join("bob")
		for i := range 40 {
			a.join(fmt.Sprint(i))
		}
		own, shared, unused := w.plan(ada, "db"), w.plan(ada, "gpu"), w.plan(ada, "db")
		must(do(w, api.TakeLease, ada, api.LeaseRequest{Proposal: own, TTL: api.Duration(time.Hour)}))
		must(do(w, api.TakeLease, ada, api.LeaseRequest{Proposal: shared, TTL: api.Duration(time.Hour)}))
		must(do(w, api.CreateAsk, ada, api.AskRequest{Reason: "r"}))
		concern := must(do(w, api.CreateAsk, ada, api.AskRequest{Reason: "r", Kind: api.AskConcern})).ID
		w.inbox(ada)
		listening := waiting(w, func() (api.Inbox, error) { return do(w, api.GetInbox, ada, api.InboxRequest{Wait: aWhile}) })

		if byTTL {
			must(do(w, api.UpdateSpace, a.steward, api.SpaceRequest{Name: "a", TTL: span(time.Second)}))
			w.clock.Advance(time.Second)
		} else {
			must(engine.Do(ctx, w.Engine, a.steward, api.CloseSpace, api.EndSpaceRequest{Name: "a", Reason: "done"}))
		}
		// It binds before any timed work has run.
		w.refused(errOf(do(w, api.Gate, ada, api.GateRequest{Resource: "gpu"})), api.CodeUnauthenticated, "its space has closed")
		w.refused(errOf(do(w, api.Join, engine.Call{}, api.JoinRequest{Code: a.invite.Code})), api.CodeUnauthenticated, "has closed")
		w.restartAfter(listening)
		check(w.Tick(ctx))
		check(w.FollowUp(ctx))

		equal(t, fmt.Sprint(w.stateOf(own), " ", w.stateOf(shared), " ", w.stateOf(unused)), "failed interrupted withdrawn")
		view := looking(w.op, "a")
		equal(t, len(must(do(w, api.ListPrincipals, view, api.ListPrincipalsRequest{})).Principals), 0)
		equal(t, len(must(do(w, api.ListLeases, w.op, api.ListLeasesRequest{})).Leases), 0)
		equal(t, len(must(do(w, api.ListBoards, view, api.ListRequest{})).Boards)+len(must(do(w, api.ListResources, view, api.ListRequest{})).Resources), 0)
		equal(t, must(do(w, api.ListInvites, view, api.Page{})).Invites[0].RevokedAt.IsZero(), false)
		open := must(do(w, api.GetSpace, a.steward, api.ByName{Name: "a"})).Open
		w.contains(strings.Join(open, ", "), fmt.Sprint("concern ", concern), fmt.Sprint("proposal ", shared))
		equal(t, len(must(do(w, api.ListAsks, view, api.ListAsksRequest{})).Asks), 1)
		w.refused(errOf(do(w, api.CreateBoard, w.op, api.BoardRequest{Name: "a.more"})), api.CodeArchived)
		w.refused(errOf(do(w, api.UpdateResource, w.op, api.ResourceRequest{Name: "a.db", Archived: new(false)})), api.CodeArchived)
		w.refused(errOf(do(w, api.UpdateSpace, w.op, api.SpaceRequest{Name: "a", TTL: new(days(9))})), api.CodeArchived)
		w.post(bob, "general", "b")
	}
}

func (w *world) restartAfter(listening <-chan result[api.Inbox]) {
	w.refused((<-listening).err, api.CodeUnauthenticated)
	w.restart()
}

// folderHolds gives the size of the data folder, and the files there that hold a word.
func (w *world) folderHolds(word string) (size int, holders []string) {
	check(filepath.WalkDir(w.store.Dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content := must(os.ReadFile(path))
		if size += len(content); bytes.Contains(content, []byte(word)) {
			holders = append(holders, fmt.Sprint(d.Name(), " ×", bytes.Count(content, []byte(word))))
		}
		return nil
	}))
	return size, holders
}

var wipedPosts = flag.Int("wiped-posts", 600, "the size of the space that a test wipes")

const wipedWord = "xyzzyplugh"

// fillWithWords puts wipedWord wherever a space can have words, and another word in a second space between them.
func fillWithWords(w *world, a, b run) (post int64) {
	ada, amy, bob := a.join("ada"), a.join("amy"), b.join("bob")
	text := func(word string, i int) string {
		return strings.Repeat(fmt.Sprintf("%s %s%d and more. ", word, word, i), 1+i*7919%40)
	}
	var batch []api.ImportedPost
	for i := range *wipedPosts {
		batch = append(batch, api.ImportedPost{Key: fmt.Sprint("a", i), ThreadKey: fmt.Sprint("a", i/7*7), Board: "a.general", Author: wipedWord, Body: text(wipedWord, i)})
		if i%5 == 0 {
			batch = append(batch, api.ImportedPost{Key: fmt.Sprint("b", i), Board: "b.general", Author: "b", Body: text("keptword", i)})
		}
		if len(batch) >= 900 || i == *wipedPosts-1 {
			must(do(w, api.Import, w.op, api.ImportRequest{Posts: batch}))
			batch = nil
		}
	}
	upload := func(by engine.Call, name, content string) int64 {
		return must(w.Files.Upload(ctx, by, api.UploadRequest{Name: name}, strings.NewReader(content))).ID
	}
	post = must(do(w, api.CreatePost, ada, api.PostRequest{Board: "general", Title: wipedWord, Body: wipedWord, Files: []int64{upload(ada, wipedWord, wipedWord)}})).ID
	must(do(w, api.CreatePost, w.op, api.PostRequest{ReplyTo: post, Body: wipedWord, Files: []int64{upload(w.op, wipedWord, wipedWord+" too")}}))
	upload(amy, wipedWord, "the same bytes")
	must(do(w, api.CreatePost, bob, api.PostRequest{Board: "general", Body: "b", Files: []int64{upload(bob, "kept", "the same bytes")}}))
	must(do(w, api.EditPost, ada, api.EditRequest{ID: post, Body: wipedWord + " again"}))
	must(do(w, api.CreatePost, a.steward, api.PostRequest{To: []string{"a.agent-amy"}, Body: wipedWord}))
	must(do(w, api.SetNote, ada, api.NoteRequest{Body: wipedWord}))
	must(do(w, api.SetLabels, ada, api.LabelRequest{Task: new(wipedWord)}))
	must(do(w, api.CreateResource, a.steward, api.ResourceRequest{Name: "a.db", Description: new(wipedWord)}))
	plan := must(do(w, api.Propose, ada, api.ProposeRequest{Resources: []string{"db"}, Title: wipedWord, Plan: wipedWord, Command: []string{wipedWord}})).ID
	must(do(w, api.PlaceHold, amy, api.HoldRequest{Proposal: plan, Reason: wipedWord}))
	must(do(w, api.Veto, w.op, api.EndRequest{ID: plan, Reason: wipedWord}))
	must(do(w, api.RecordSignal, a.steward, api.SignalRequest{Resource: "a.db", Kind: "down", Subject: wipedWord}))
	must(do(w, api.CreateAsk, amy, api.AskRequest{Reason: wipedWord, Kind: api.AskConcern}))
	must(do(w, api.CreateReport, amy, api.ReportRequest{Post: post, Reason: wipedWord}))
	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActLock, Post: post, Reason: wipedWord}))
	must(do(w, api.StartFreeze, a.steward, api.FreezeRequest{Space: "a", Reason: wipedWord}))
	must(do(w, api.Suspend, w.op, api.StandingRequest{Name: "a.agent-amy", Reason: wipedWord}))
	for i := range 250 {
		w.Traffic.Add(api.TrafficItem{At: w.clock.Now(), Client: "a.agent-ada", Resource: "gpu", What: fmt.Sprint("GET http://h/", wipedWord, "/", i), Result: "missing_scope"})
	}
	check(w.Tick(ctx))
	equal(w.t, len(must(do(w, api.ListFindings, a.steward, api.Page{})).Findings), 1)
	for must(do(w, api.Search, a.steward, api.SearchRequest{Q: wipedWord})).Incomplete {
		w.t.Log("the index is catching up")
	}
	equal(w.t, len(must(do(w, api.Search, a.steward, api.SearchRequest{Q: wipedWord, Page: api.Page{Limit: 3}})).Posts), 3)
	return post
}

func TestWipingLeavesNoWordOfASpaceAndTheLogVerifies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a, b := w.run("a", "use:*"), w.run("b")
	post := fillWithWords(w, a, b)
	wipe := api.EndSpaceRequest{Name: "a", Reason: "It is over."}
	w.refused(errOf(do(w, api.WipeSpace, a.steward, wipe)), api.CodeConflict, "only a closed one")
	must(do(w, api.CloseSpace, a.steward, api.EndSpaceRequest{Name: "a", Reason: wipedWord}))
	holds := must(do(w, api.GetSpace, a.steward, api.ByName{Name: "a"}))
	equal(t, fmt.Sprint(holds.Posts > *wipedPosts, holds.Files, holds.Traffic), "true 3 250")

	checkpoint := must(do(w, api.GetCheckpoint, w.op, api.None{}))
	w.refused(errOf(do(w, api.WipeSpace, a.steward, wipe)), api.CodeConflict, "alert ", "concern ", fmt.Sprint("report on post ", post))
	wipe.Force, wipe.Confirm = true, new("b")
	w.refused(errOf(do(w, api.WipeSpace, a.steward, wipe)), api.CodeInvalid, "nothing was changed")
	equal(t, must(do(w, api.GetCheckpoint, w.op, api.None{})), checkpoint)

	w.restart() // which folds the WAL into the file
	before, _ := w.folderHolds(wipedWord)
	wipe.Confirm = new(" A ")
	equal(t, must(do(w, api.WipeSpace, a.steward, wipe)).State, api.SpaceWiping)
	w.crashDuring(4, func() { _ = w.Tick(ctx) })
	equal(t, must(do(w, api.GetSpace, w.op, api.ByName{Name: "a"})).State, api.SpaceWiping)
	w.verify()
	began := time.Now()
	check(w.Tick(ctx))

	left := must(do(w, api.GetSpace, w.op, api.ByName{Name: "a"}))
	equal(t, fmt.Sprint(left.State, " ", left.Posts, left.Files, left.Traffic, left.Open), "wiped 0 0 0 []")
	after, holders := w.folderHolds(wipedWord)
	t.Logf("wiped in %s; the folder went from %d to %d bytes", time.Since(began), before, after)
	if len(holders) > 0 || w.store.URL == "" && after > before*4/5 {
		t.Errorf("the word is still in %v, and the folder went from %d to %d bytes", holders, before, after)
	}
	w.soundFiles()
	must(oversight.Verify(ctx, w.db, w.opts.Key, []byte(checkpoint), nil))
	for page := (api.Page{Limit: 1000}); ; {
		log := must(do(w, api.ListEvents, w.op, api.LogRequest{Page: page}))
		if text := string(must(json.Marshal(log))); strings.Contains(text, wipedWord) {
			t.Fatalf("the log has the word: %.300s", text[max(0, strings.Index(text, wipedWord)-200):])
		}
		if page.Cursor = log.Next.Next; page.Cursor == "" {
			break
		}
	}
	equal(t, must(do(w, api.ListEvents, a.steward, api.LogRequest{Action: "space.wipe"})).Events[0].Texts[0].Body, "It is over.")
	equal(t, len(must(do(w, api.Search, w.op, api.SearchRequest{Q: wipedWord})).Posts), 0)
	kept := must(do(w, api.Search, b.steward, api.SearchRequest{Q: "kept"})).Posts[0]
	_, content, err := w.Files.Open(ctx, b.steward, api.ByID{ID: kept.Files[0].ID})
	check(err)
	check(content.Close())
	equal(t, len(must(do(w, api.Search, b.steward, api.SearchRequest{Q: "keptword5"})).Posts), 1)
	w.refused(errOf(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: "a"})), api.CodeNameTaken)
}

// soundFiles has SQLite check its files, whose pages a wipe rewrites.
func (w *world) soundFiles() {
	if w.store.URL != "" {
		return
	}
	for _, name := range []string{store.FileName, store.IndexFileName} {
		db, verdict := must(sql.Open("sqlite", filepath.Join(w.store.Dir, name))), ""
		check(errors.Join(db.QueryRowContext(ctx, "PRAGMA integrity_check").Scan(&verdict), db.Close()))
		equal(w.t, verdict, "ok")
	}
}

// crashDuring loses every commit after the first few, and then starts the node afresh.
func (w *world) crashDuring(commits int64, work func()) {
	var left atomic.Int64
	left.Store(commits)
	w.store.AroundCommit = func(commit func() error) error {
		if left.Add(-1) < 0 {
			return errors.New("the node has crashed")
		}
		return commit()
	}
	w.restart()
	work()
	w.store.AroundCommit = nil
	w.restart()
}

func TestRetentionErasesQuietThreadsThatNothingNeeds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.run("a", "use:*", "moderate:*")
	ada, amy := a.join("ada"), a.join("amy")
	week := api.UpdateBoardRequest{Name: "a.general", Retain: new(days(7))}
	w.refused(errOf(do(w, api.UpdateBoard, ada, week)), api.CodeMissingScope)
	w.refused(errOf(do(w, api.UpdateSpace, a.steward, api.SpaceRequest{Name: "a", Retain: span(time.Second)})), api.CodeInvalid, "at least 1h")
	must(do(w, api.UpdateSpace, a.steward, api.SpaceRequest{Name: "a", Retain: new(days(1))}))
	must(do(w, api.UpdateBoard, w.op, api.UpdateBoardRequest{Name: "general", Retain: new(days(7))}))
	must(do(w, api.CreateResource, a.steward, api.ResourceRequest{Name: "a.db"}))

	long := w.post(ada, "general", wipedWord)
	for i := range 300 {
		w.reply(a.steward, long, fmt.Sprint(wipedWord, i))
	}
	must(do(w, api.EditPost, ada, api.EditRequest{ID: long, Body: wipedWord + " again"}))
	file := must(w.Files.Upload(ctx, ada, api.UploadRequest{Name: wipedWord}, strings.NewReader(wipedWord))).ID
	direct := must(do(w, api.CreatePost, ada, api.PostRequest{To: []string{"agent-amy"}, Body: wipedWord, Files: []int64{file}})).ID
	pinned, lively, outside := w.post(ada, "general", "b"), w.post(ada, "general", "b"), w.post(w.op, "general", "b")
	must(do(w, api.Pin, ada, api.PinRequest{ID: pinned}))
	hold := must(do(w, api.PlaceHold, a.steward, api.HoldRequest{Resource: "a.db", Reason: "r"})).ID
	must(do(w, api.CreateReport, amy, api.ReportRequest{Post: pinned, Reason: "r"}))
	erased := func() (ids []int64) {
		check(w.Tick(ctx))
		for _, id := range []int64{long, direct, pinned, lively, outside, hold} {
			if must(do(w, api.GetPost, w.op, api.ByID{ID: id})).Erased {
				ids = append(ids, id)
			}
		}
		return ids
	}

	w.clock.Advance(25 * time.Hour)
	w.reply(amy, lively, "b")
	equal(t, len(erased()), 0) // while the report is open
	must(do(w, api.Moderate, a.steward, api.ActionRequest{Action: api.ActRestore, Post: pinned, Reason: "r"}))
	w.crashDuring(3, func() { _ = w.Tick(ctx) })
	w.clock.Advance(time.Hour) // for the alert about the surge of posts to end
	check(w.Tick(ctx))
	equal(t, fmt.Sprint(erased()), fmt.Sprint([]int64{long, direct}))
	if _, holders := w.folderHolds(wipedWord); len(holders) > 0 {
		t.Errorf("the word is still in %v", holders)
	}
	equal(t, len(must(do(w, api.ListThreads, ada, api.ListThreadsRequest{Board: "general"})).Threads), 2)
	w.reply(amy, long, "b")
	equal(t, len(must(do(w, api.ListThreads, ada, api.ListThreadsRequest{Board: "general"})).Threads), 3)

	w.clock.Advance(7 * 24 * time.Hour)
	equal(t, fmt.Sprint(erased()), fmt.Sprint([]int64{long, direct, lively, outside}))
	w.verify()
}

func TestNoAlertOpensInASpaceThatHasEnded(t *testing.T) {
	t.Parallel()
	e := &estate{world: newWorld(t)}
	for _, name := range []string{"over", "going"} {
		member := e.run(name, "spawn").join("a")
		for i := range 50 {
			e.spawn(e.spawn(member, fmt.Sprint("child-", i), "spawn"), fmt.Sprint("grandchild-", i))
		}
	}
	must(do(e, api.CloseSpace, e.op, api.EndSpaceRequest{Name: "over", Reason: "done"}))
	check(e.Tick(ctx))
	open := must(do(e, api.ListAlerts, e.op, api.ListAlertsRequest{})).Alerts
	equal(t, len(open), 1)
	equal(t, open[0].Space, "going")
}
