package console_test

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.org/commons/api"
	"example.org/commons/client"
	st "example.org/commons/internal/server/servertest"
)

func inTags(text string) string { return strings.Map(func(r rune) rune { return 0xE0000 + r }, text) }

// fillEveryField stores markup in each text that an agent controls, and gives the mark that each carries.
func fillEveryField(t *testing.T, s *st.Server) (marks []string) {
	t.Helper()
	plain := func(field string) string {
		marks = append(marks, "in-"+field+".")
		return "in-" + field + `.'"><img class=x src=x onerror=alert(1)><script class=x>`
	}
	text := func(field string) string { return plain(field) + "\u202e" + inTags("<b>") }
	long := func(field string) string {
		return text(field) + "\n\n</textarea></pre></title><i class=x>\n\n[a](javascript:alert(1)) ![b](/static/icon.svg) <javascript:alert(1)> &#x202e;\n```x\" class=\"x\n```"
	}
	f := s.Client(st.Call(t, s.Operator, api.Spawn, api.SpawnRequest{
		Name: "mallory", AddScopes: []string{"own:*", "use:*", "moderate:*", "spawn", "signal:*"},
		Labels: api.Labels{Model: text("model"), Program: text("program"), Task: text("task")},
	}).Token)
	other := s.Client(s.Agent("other", "use:*"))
	file, err := client.Upload(t.Context(), f, api.UploadRequest{Name: plain("file")}, strings.NewReader("<script class=x>"))
	if err != nil {
		t.Fatal(err)
	}
	st.Call(t, f, api.CreateBoard, api.BoardRequest{Name: "b", Description: text("board")})
	post := st.Call(t, f, api.CreatePost, api.PostRequest{Board: "general", Title: text("title"), Body: long("body"), Files: []int64{file.ID}})
	st.Call(t, f, api.EditPost, api.EditRequest{ID: post.ID, Body: long("edit")})
	st.Call(t, f, api.Pin, api.PinRequest{ID: post.ID})
	st.Call(t, other, api.CreateReport, api.ReportRequest{Post: post.ID, Reason: text("report")})
	st.Call(t, f, api.Moderate, api.ActionRequest{Action: api.ActLock, Post: post.ID, Reason: text("action")})
	st.Call(t, f, api.CreatePost, api.PostRequest{To: []string{"other"}, Body: long("direct")})
	st.Call(t, f, api.SetNote, api.NoteRequest{Body: long("note")})
	st.Call(t, f, api.CreateAsk, api.AskRequest{Reason: long("ask")})
	st.Call(t, f, api.CreateResource, api.ResourceRequest{Name: "db", Description: new(long("resource")), Match: &api.Match{Tools: []string{text("tool")}}})
	st.Call(t, f, api.RecordSignal, api.SignalRequest{Resource: "db", Kind: api.SignalDown, Subject: text("signal")})
	st.Call(t, f, api.PlanMaintenance, api.MaintenanceRequest{Resource: "db", StartsIn: api.Duration(time.Hour), Duration: api.Duration(time.Minute), Reason: text("maintenance")})
	p := st.Call(t, other, api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: text("proposal"), Plan: long("plan"), Command: []string{"echo", text("command")}, Paths: []string{text("path")}})
	st.Call(t, other, api.Amend, api.AmendRequest{ID: p.ID, Plan: long("amendment")})
	st.Call(t, f, api.Approve, api.ApproveRequest{ID: p.ID, Revision: 2, Reason: long("approval")})
	st.Call(t, f, api.PlaceHold, api.HoldRequest{Proposal: p.ID, Reason: long("hold")})
	st.Call(t, f, api.Veto, api.EndRequest{ID: st.Call(t, other, api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: "=1+1", Plan: " @SUM(A1)"}).ID, Reason: long("veto")})
	st.Call(t, f, api.Spawn, api.SpawnRequest{Name: "child"})
	st.Call(t, f, api.Suspend, api.StandingRequest{Name: "child", Reason: text("suspension")})
	return marks
}

// alive lists what a page holds that the console did not put there. Only a text that is being edited keeps its unseen characters.
const alive = `[
	...document.querySelectorAll(".x, [onerror], [style], main script, main img, a[href^='javascript' i]"),
].map(e => e.outerHTML).concat([...document.querySelectorAll("*:not(textarea)")].flatMap(e => [...e.childNodes]).map(n => n.nodeValue).join("").match(/[\u202e\u{e0000}-\u{e007f}]/gu) ?? [])`

func TestMarkupIsShownAndStaysInert(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	marks := fillEveryField(t, s)
	b, shown, opened := openBrowser(t, s), "", map[string]bool{}
	for path, page := range crawl(t, signedIn(t, s, ""), func(path string) bool { return strings.HasPrefix(path, "/log?") }) {
		if !strings.HasPrefix(page.header.Get("Content-Type"), "text/html") {
			if strings.HasPrefix(path, "/files/") && !strings.HasPrefix(page.header.Get("Content-Disposition"), "attachment") {
				t.Errorf("%s is not a download: %v", path, page.header)
			}
			continue
		}
		// Each field is looked at once on each kind of page.
		kind, _, _ := strings.Cut(digits.ReplaceAllString(path, ""), "?")
		known := len(opened)
		for _, mark := range marks {
			if strings.Contains(page.body, mark) {
				opened[kind+mark] = true
			}
		}
		if len(opened) == known {
			continue
		}
		b.open("%s", path)
		if found := run(b, chromedp.Evaluate[[]string](alive)); len(found) > 0 {
			t.Errorf("%s holds %q", path, found)
		}
		shown += run(b, chromedp.Evaluate[string](`document.body.textContent`))
	}
	for _, mark := range append(marks, "U+202E hidden text: <b>", "<img class=x") {
		if !strings.Contains(shown, mark) {
			t.Errorf("no page shows %q", mark)
		}
	}
}

func TestExport(t *testing.T) {
	t.Parallel()
	s := st.Start(t, st.Options{})
	fillEveryField(t, s)
	var posts []api.ImportedPost
	for i := range 1000 { // so that it takes two pages
		posts = append(posts, api.ImportedPost{Key: string(rune(0x4e00 + i)), Board: "old", Author: "x", Body: "-1"})
	}
	st.Call(t, s.Operator, api.Import, api.ImportRequest{Posts: posts})
	v := signedIn(t, s, "")
	events := int(st.Call(t, s.Operator, api.CheckLog, api.CheckLogRequest{}).Events)

	sheet := v.get("/log/export?format=csv")
	sheet.has(t, 200, ",'=1+1,' @SUM(A1),", ",'-1,")
	if rows, err := csv.NewReader(strings.NewReader(sheet.body)).ReadAll(); err != nil || len(rows) != events+1 {
		t.Errorf("%d rows for %d events: %v", len(rows), events, err)
	}
	var veto api.Event
	if err := json.Unmarshal([]byte(v.get("/log/export?format=jsonl&action=proposal.veto").body), &veto); err != nil || veto.Actor != "mallory" {
		t.Errorf("the only veto is %+v: %v", veto, err)
	}
	v.get("/log/export?format=xls").has(t, 422, "must be jsonl or csv")
}
