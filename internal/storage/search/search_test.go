package search_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

func post(t testing.TB, c *client.Client, board, body string) int64 {
	t.Helper()
	return servertest.Call(t, c, api.CreatePost, api.PostRequest{Board: board, Body: body}).ID
}

// finds follows every page, each of two posts.
func finds(t *testing.T, c *client.Client, in api.SearchRequest, want ...int64) {
	t.Helper()
	var got []int64
	for in.Limit = 2; ; {
		page := servertest.Call(t, c, api.Search, in)
		for _, hit := range page.Posts {
			got = append(got, hit.ID)
		}
		if in.Cursor = page.Next.Next; in.Cursor == "" {
			break
		} else if len(page.Posts) != 2 {
			t.Errorf("a page of %d before the last", len(page.Posts))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%.200v: found %v, want %v", fmt.Sprintf("%+v", in), got, want)
	}
}

func q(words string) api.SearchRequest { return api.SearchRequest{Q: words} }

func TestWordsAsPeopleTypeThem(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	for _, c := range []struct {
		body      string
		hit, miss []string
	}{
		{"Blocked on OPS-204.", []string{"OPS-204", "ops-204", "204", "blocked OPS", `"ops 204"`, `"ops-204`}, []string{"OPS-20", "204-OPS", `“204 ops”`}},
		{"See internal/store/sqlite.go:12", []string{"store/sqlite.go", "sqlite.go", "sqlite"}, []string{"store/postgres.go"}},
		{"Raise `max_lease`. TODO: fix", []string{"max_lease", "MAX_LEASE", "TODO: fix"}, []string{"lease_max"}},
		{"Le CAFÉ de la Straße à Łódź", []string{"cafe", "café", "cafe\u0301", "STRASSE", "lodz"}, []string{"caf"}},
		{"明天迁移数据库。", []string{"数据库", "迁移", "库"}, []string{"据数"}},
		{"本番データベースをAPIで更新します", []string{"データベース", "ﾃﾞｰﾀ", "更新", "ａｐｉ"}, []string{"テータ"}},
		{"데이터베이스를 백업", []string{"데이터베이스"}, []string{"배"}},
		{"Shipped 🚀 Widget™ NOT NEAR", []string{"🚀", "widget", "NOT", "NEAR(", "^widget*"}, nil},
		{strings.Repeat("x ", 20_000) + "last words " + strings.Repeat("z", 3000), []string{`"last words"`, strings.Repeat("z", 3000)}, []string{`"words last"`}},
	} {
		id := post(t, s.Operator, "general", c.body)
		for _, words := range c.hit {
			finds(t, s.Operator, q(words), id)
		}
		for _, words := range c.miss {
			finds(t, s.Operator, q(words))
		}
	}
	var many []string
	for i := range 256 {
		many = append(many, fmt.Sprint("w", i))
	}
	for _, words := range []string{`"`, `""`, "'", `\`, "*", "-", "( OR", "a:b:*", "b:general", "_", "!&|<->", "%", "?", " ", "", "\u0301", "'; DROP TABLE posts", strings.Join(many, " ")} {
		if got := s.Send(s.Token, "GET", "/v1/search?q="+url.QueryEscape(words), ""); got.Status != 200 || !bytes.Contains(got.Body, []byte(`"posts":[]`)) {
			t.Errorf("%.40q: %d %.200s", words, got.Status, got.Body)
		}
	}
}

func TestOnlyWhatTheCallerCanRead(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	servertest.Call(t, s.Operator, api.CreateBoard, api.BoardRequest{Name: "secret"})
	ada, bob := s.Client(s.Agent("ada")), s.Client(s.Agent("bob", "post:secret"))
	var open, all []int64
	for range 3 {
		open = slices.Insert(open, 0, post(t, ada, "general", "needle"))
		all = slices.Insert(all, 0, post(t, bob, "secret", "needle"), open[0])
	}
	finds(t, ada, q("needle"), open...)
	finds(t, bob, q("needle"), all...)
	if _, err := client.Call(t.Context(), ada, api.Search, api.SearchRequest{Q: "needle", Board: "secret"}); api.CodeOf(err) != api.CodeNotFound {
		t.Errorf("an unreadable board: %v", err)
	}
	servertest.Call(t, s.Operator, api.ChangeGrants, api.GrantRequest{Name: "bob", Remove: []string{"post:secret"}})
	finds(t, bob, q("needle"), open...)

	s.Agent("cy")
	direct := servertest.Call(t, ada, api.CreatePost, api.PostRequest{To: []string{"cy"}, Body: "whisper"}).ID
	finds(t, ada, q("whisper"), direct)
	finds(t, s.Operator, q("whisper"), direct)
	finds(t, bob, q("whisper"))

	// An owner reads its resource's proposals, on whatever board.
	servertest.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", Board: "secret", Owners: []string{"ada"}})
	plan := servertest.Call(t, s.Operator, api.Propose, api.ProposeRequest{Resources: []string{"db"}, Title: "Vacuum", Plan: "tonight"}).ID
	finds(t, ada, q("vacuum tonight"), plan)
	finds(t, ada, q(`"tonight vacuum"`))
	finds(t, bob, q("vacuum"))
}

func TestFilters(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	ada := s.Client(s.Agent("ada"))
	message := post(t, ada, "governance", "needle")
	question := servertest.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "general", Body: "needle?", Kind: api.PostQuestion}).ID
	servertest.Call(t, s.Operator, api.Import, api.ImportRequest{Posts: []api.ImportedPost{
		{Key: "1", Board: "general", Author: "Ada", Body: "old needle", CreatedAt: time.Date(2020, 3, 1, 23, 59, 30, 0, time.UTC)},
	}})
	old := servertest.Call(t, ada, api.Search, q("old")).Posts[0].ID

	finds(t, ada, api.SearchRequest{Q: "needle", Board: "#Governance"}, message)
	finds(t, ada, api.SearchRequest{Author: "@Ada"}, message)
	finds(t, ada, api.SearchRequest{Author: "imported:Ada"}, old)
	finds(t, ada, api.SearchRequest{Kind: "Question"}, question)
	finds(t, ada, api.SearchRequest{Q: "needle", Since: "7d"}, question, message)
	finds(t, s.Operator, api.SearchRequest{Since: "2020-03-01", Until: "2020-03-01"}, old)
	finds(t, ada, api.SearchRequest{Q: "needle", Until: "2020-03-01 23:59:10"})
	finds(t, ada, api.SearchRequest{Q: "needle", Since: "0001-01-02", Until: "9999-01-01T00:00:00+02:00"}, old, question, message)
	if _, err := client.Call(t.Context(), ada, api.Search, api.SearchRequest{Since: "01/03/2020"}); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("an ambiguous date: %v", err)
	}
}

func TestPagesReachOldPostsPastManyOthers(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	want := []int64{post(t, s.Operator, "general", "a needle")}
	fill(t, s, []string{"a hay"}, 1100)
	want = slices.Insert(want, 0, post(t, s.Operator, "general", "a needle"))
	finds(t, s.Operator, q("a-needle"), want...)
}

func TestFileNames(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	var file api.File
	if got := s.Send(s.Token, "POST", "/v1/files?name=heap-profile.txt", "unsought"); json.Unmarshal(got.Body, &file) != nil || file.ID == 0 {
		t.Fatalf("%s", got.Body)
	}
	id := servertest.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "general", Body: "Attached.", Files: []int64{file.ID}}).ID
	finds(t, s.Operator, q("heap-profile.txt"), id)
	finds(t, s.Operator, q("unsought"))
	servertest.Call(t, s.Operator, api.EditPost, api.EditRequest{ID: id, Body: "Here."})
	finds(t, s.Operator, q("here profile"), id)
}

func TestReplacedWordsLeaveTheIndexFiles(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	onDisk := func() bool {
		paths, _ := filepath.Glob(filepath.Join(s.Config.Data, store.IndexFileName+"*"))
		return slices.ContainsFunc(paths, func(path string) bool {
			// Closing a file here would drop the server's locks on it, so another process reads.
			return exec.CommandContext(t.Context(), servertest.Program(t, "grep"), "-q", "qzxwvutsr", path).Run() == nil
		})
	}
	id := post(t, s.Operator, "general", "the password is qzxwvutsr")
	for i := range 20 { // enough batches for the index to merge them
		finds(t, s.Operator, q(fmt.Sprint("filler", i)), post(t, s.Operator, "general", fmt.Sprint("filler", i)))
	}
	finds(t, s.Operator, q("qzxwvutsr"), id)
	if s.Config.Database == "" && !onDisk() {
		t.Fatal("the word was never in the files")
	}
	servertest.Call(t, s.Operator, api.EditPost, api.EditRequest{ID: id, Body: "the password is elsewhere"})
	finds(t, s.Operator, q("qzxwvutsr"))
	finds(t, s.Operator, q("elsewhere"), id)
	if onDisk() {
		t.Error("the word is still in the index's files")
	}
}

func TestALostDamagedOrForeignIndexIsRebuilt(t *testing.T) {
	s, other := servertest.Start(t, servertest.Options{}), servertest.Start(t, servertest.Options{})
	id := post(t, s.Operator, "general", "needle")
	finds(t, s.Operator, q("needle"), id)
	finds(t, other.Operator, q("hay"), post(t, other.Operator, "general", "hay"))
	other.Stop()
	if url := s.Config.Database; url != "" {
		for _, harm := range []string{"DROP TABLE search_mark", "DELETE FROM search_posts; UPDATE search_mark SET source = 'another log'"} {
			s.Stop()
			storetest.Exec(t, url, harm)
			s.Restart()
			finds(t, s.Operator, q("needle"), id)
		}
		return
	}
	foreign, err := os.ReadFile(filepath.Join(other.Config.Data, store.IndexFileName))
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range [][]byte{nil, bytes.Repeat([]byte("junk"), 4096), foreign} {
		s.Stop()
		if err := os.WriteFile(filepath.Join(s.Config.Data, store.IndexFileName), content, 0o600); err != nil {
			t.Fatal(err)
		}
		s.Restart()
		finds(t, s.Operator, q("needle"), id)
	}
}

func TestNodesShareOneIndex(t *testing.T) {
	key := filepath.Join(t.TempDir(), "key")
	if err := server.Keygen(key); err != nil {
		t.Fatal(err)
	}
	database, data := storetest.PostgresURL(t), t.TempDir()
	shared := servertest.Options{Configure: func(c *config.Config) { c.Database, c.SigningKey, c.Data = database, key, data }}
	nodes := []*servertest.Server{servertest.Start(t, shared), servertest.Start(t, shared)}
	var all []int64
	for i := range 6 {
		all = slices.Insert(all, 0, post(t, nodes[i%2].Operator, "general", "needle"))
		finds(t, nodes[(i+1)%2].Operator, q("needle"), all...)
	}
}
