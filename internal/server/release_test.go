package server_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	st "example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

// sampleNotes is kept in a release's sample folder, as notes.json.
type sampleNotes struct {
	Now        time.Time
	Checkpoint string
	Replies    map[string]json.RawMessage // to the operator, by path
}

// within reports whether a reply still has all that it had. It may have gained fields.
func within(before, now any) bool {
	switch before := before.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for name, value := range before {
			// The first moves with every call. The others are the server's words, which may be improved.
			if name != "last_seen" && name != "summary" && name != "snippet" && !within(value, object[name]) {
				return false
			}
		}
		return true
	case []any:
		list, _ := now.([]any)
		for i := range before {
			if len(list) != len(before) || !within(before[i], list[i]) {
				return false
			}
		}
		return true
	}
	return reflect.DeepEqual(before, now)
}

// sample is a release's data folder, unpacked. Beside its archive lie a backup and a PostgreSQL dump of the same data, which that release made.
type sample struct {
	sampleNotes
	t         *testing.T
	stem, dir string
}

// eachSample never lets a file in testdata/releases change. A release adds its own.
func eachSample(t *testing.T, test func(sample)) {
	archives, _ := filepath.Glob("testdata/releases/*.zip")
	if len(archives) == 0 {
		t.Fatal("there is no sample")
	}
	for _, path := range archives {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := zip.OpenReader(path)
			if err != nil {
				t.Fatal(err)
			}
			defer archive.Close()
			s := sample{t: t, stem: strings.TrimSuffix(path, ".zip"), dir: t.TempDir()}
			text, err := fs.ReadFile(archive, "notes.json")
			if err != nil || json.Unmarshal(text, &s.sampleNotes) != nil || os.CopyFS(s.dir, archive) != nil || len(s.Replies) == 0 {
				t.Fatal("the sample is damaged: ", err)
			}
			test(s)
		})
	}
}

func (s sample) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// dropTables leaves the folder as a server on PostgreSQL has it.
func (s sample) dropTables() {
	s.check(errors.Join(os.Remove(filepath.Join(s.dir, store.FileName)), os.Remove(filepath.Join(s.dir, "search.db"))))
}

func (s sample) serve(database string) *st.Server {
	return st.Start(s.t, st.Options{Clock: clockwork.NewFakeClockAt(s.Now), Configure: func(c *config.Config) { c.Data, c.Database, c.SigningKey = s.dir, database, "" }})
}

// isWhole compares the replies that are not excepted, writes, and verifies the log against the release's checkpoint.
func (s sample) isWhole(node *st.Server, except *regexp.Regexp) {
	for path, reply := range s.Replies {
		if except != nil && except.MatchString(path) {
			continue
		}
		var before, now any
		got := node.Send(node.Token, "GET", path, "")
		for strings.Contains(string(got.Body), `"incomplete":true`) { // the search index is being made
			got = node.Send(node.Token, "GET", path, "")
		}
		if json.Unmarshal(reply, &before) != nil || json.Unmarshal(got.Body, &now) != nil || !within(before, now) {
			s.t.Errorf("%s was\n%s\nand is\n%s", path, reply, got.Body)
		}
	}
	if again := node.Send(node.Token, "POST", "/v1/posts", sampleRetry, api.HeaderIdempotencyKey, "sample"); !strings.Contains(string(again.Body), `"edited_at"`) {
		s.t.Errorf("a retry of the sample's post gives %s", again.Body)
	}
	st.Call(s.t, node.Operator, api.CreatePost, api.PostRequest{Board: "general", Body: "Years later."})
	node.Stop()
	_, err := server.Verify(s.t.Context(), node.Config, []byte(s.Checkpoint), nil)
	s.check(err)
}

func TestEveryReleasesDataOpensWhole(t *testing.T) {
	eachSample(t, func(s sample) { s.isWhole(s.serve(""), nil) })
}

// firstStatements has, for each released format, how its nodes begin every read. Their writes read the same columns.
var firstStatements = map[string]string{
	"format-1": `SELECT last_at, access_epoch, rules_epoch FROM head`,
	"format-2": `SELECT last_at, epoch_number, epoch FROM head`,
}

// psqlOnly matches the lines of a dump that are for psql, or would leave the test's schema.
var psqlOnly = regexp.MustCompile(`(?m)^(\\|SELECT pg_catalog.set_config).*$|\bpublic\.`)

func TestEveryReleasesPostgreSQLIsUpgradedAndItsNodesShutOut(t *testing.T) {
	eachSample(t, func(s sample) {
		url := storetest.PostgresURL(s.t)
		packed, err := os.ReadFile(s.stem + ".sql.gz")
		s.check(err)
		unpacking, err := gzip.NewReader(bytes.NewReader(packed))
		s.check(err)
		dump, err := io.ReadAll(unpacking)
		s.check(err)
		storetest.Exec(s.t, url, psqlOnly.ReplaceAllString(string(dump), ""))
		s.dropTables()

		// A node of that release is still connected, and has prepared its statement.
		old, err := pgx.Connect(s.t.Context(), url)
		s.check(err)
		defer old.Close(s.t.Context())
		_, err = old.Prepare(s.t.Context(), "first", firstStatements[filepath.Base(s.stem)])
		s.check(err)
		var before, after int
		const format = `SELECT max(version_id) FROM format_versions`
		s.check(old.QueryRow(s.t.Context(), format).Scan(&before))

		node := s.serve(url)
		s.check(old.QueryRow(s.t.Context(), format).Scan(&after))
		if _, err := old.Exec(s.t.Context(), "first"); (err != nil) != (after > before) {
			s.t.Errorf("with format %d, a node of format %d begins to read with the error %v", after, before, err)
		}
		s.isWhole(node, nil)
	})
}

// changedByARestore matches the paths that show the freeze, leases and approvals, and the posts that tell of them.
var changedByARestore = regexp.MustCompile(`^/v1/(leases|proposals|resources/\w+$|digest|threads|feed|inbox|log|tasks)`)

func TestEveryReleasesBackupIsRestored(t *testing.T) {
	eachSample(t, func(s sample) {
		s.dropTables()
		s.check(os.RemoveAll(filepath.Join(s.dir, "files")))
		s.Now = s.Now.Add(time.Second) // a restore needs a clock that is past the log
		cfg := config.Default()
		cfg.Data, cfg.Database = s.dir, storetest.Options(s.t).URL
		opts := server.Options{Logger: slog.New(slog.DiscardHandler), Clock: clockwork.NewFakeClockAt(s.Now)}
		_, err := server.Restore(s.t.Context(), cfg, opts, s.stem+".backup", unwatched)
		s.check(err)
		node := s.serve(cfg.Database)
		if !st.Call(s.t, node.Operator, api.GetFreeze, api.None{}).Frozen {
			s.t.Error("the agents are not frozen")
		}
		s.isWhole(node, changedByARestore)
	})
}
