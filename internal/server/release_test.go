package server_test

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	st "example.org/commons/internal/server/servertest"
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

// TestEveryReleasesDataOpensWhole never lets a file in testdata/releases change. A release adds one, with -write-sample.
func TestEveryReleasesDataOpensWhole(t *testing.T) {
	samples, _ := filepath.Glob("testdata/releases/*.zip")
	if len(samples) == 0 {
		t.Fatal("there is no sample")
	}
	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			archive, err := zip.OpenReader(sample)
			if err != nil {
				t.Fatal(err)
			}
			defer archive.Close()
			var notes sampleNotes
			dir := t.TempDir()
			text, err := fs.ReadFile(archive, "notes.json")
			if err != nil || json.Unmarshal(text, &notes) != nil || os.CopyFS(dir, archive) != nil || len(notes.Replies) == 0 {
				t.Fatal("the sample is damaged: ", err)
			}
			s := st.Start(t, st.Options{Clock: clockwork.NewFakeClockAt(notes.Now), Configure: func(c *config.Config) { c.Data, c.Database, c.SigningKey = dir, "", "" }})
			for path, reply := range notes.Replies {
				var before, now any
				got := s.Send(s.Token, "GET", path, "")
				if json.Unmarshal(reply, &before) != nil || json.Unmarshal(got.Body, &now) != nil || !within(before, now) {
					t.Errorf("%s was\n%s\nand is\n%s", path, reply, got.Body)
				}
			}
			if again := s.Send(s.Token, "POST", "/v1/posts", sampleRetry, api.HeaderIdempotencyKey, "sample"); !strings.Contains(string(again.Body), `"edited_at"`) {
				t.Errorf("a retry of the sample's post gives %s", again.Body)
			}
			st.Call(t, s.Operator, api.CreatePost, api.PostRequest{Board: "general", Body: "Years later."})
			s.Stop()
			if _, err := server.Verify(t.Context(), s.Config, []byte(notes.Checkpoint), nil); err != nil {
				t.Error(err)
			}
		})
	}
}
