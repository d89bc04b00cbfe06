package search_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/server/servertest"
	"example.org/commons/internal/storage/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refuses(t *testing.T, s *servertest.Server, words string, code api.Code, want string) {
	t.Helper()
	if _, err := client.Call(t.Context(), s.Operator, api.Search, q(words)); api.CodeOf(err) != code || !strings.Contains(err.Error(), want) {
		t.Errorf("%.40q: got %v, want %s", words, err, want)
	}
}

func numbered(format string, n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprintf(format, i))
	}
	return texts
}

func TestAQueryThatAsksTooMuchIsRefused(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	refuses(t, s, strings.Join(numbered(`"of the %d"`, 32), " "), api.CodeInvalid, "more than the limit of 16 phrases")
	refuses(t, s, strings.Join(numbered("w%d", 257), " "), api.CodeInvalid, "more than the limit of 256 words")
	refuses(t, s, strings.Repeat("a-", 257), api.CodeInvalid, "more than the limit of 256 words")

	// The index is asked for the start of this phrase, which every post has.
	start := strings.Repeat("a ", 40)
	fill(t, s, []string{start + "c b" + strings.Repeat(" .", 30_000)}, 300)
	refuses(t, s, `"`+start+`b"`, api.CodeInvalid, "nearly matches more posts than one search may read")
}

func onSQLite(t *testing.T) (s *servertest.Server, index string) {
	s = servertest.Start(t, servertest.Options{})
	if s.Config.Database != "" {
		t.Skip("the index is a file only beside SQLite")
	}
	return s, filepath.Join(s.Config.Data, store.IndexFileName)
}

func TestTheServerStartsWithoutItsIndex(t *testing.T) {
	s, index := onSQLite(t)
	before := post(t, s.Operator, "general", "needle")
	s.Stop()
	must(t, os.Remove(index))
	must(t, os.MkdirAll(filepath.Join(index, "in the way"), 0o700))
	s.Restart()
	meanwhile := post(t, s.Operator, "general", "needle")
	servertest.Call(t, s.Operator, api.StartFreeze, api.FreezeRequest{Reason: "stops work"})
	refuses(t, s, "needle", api.CodeUnavailable, "cannot open its search index")
	must(t, os.Rename(index, index+".moved"))
	finds(t, s.Operator, q("needle"), meanwhile, before)
}

func TestAnIndexThatIsCorruptInTheMiddleIsRebuilt(t *testing.T) {
	for _, firstUse := range []string{"search", "post"} {
		t.Run(firstUse, func(t *testing.T) {
			s, index := onSQLite(t)
			fill(t, s, numbered("hay and straw number %d, in a stack that is large", 2000), 2000)
			want := []int64{post(t, s.Operator, "general", "needle")}
			finds(t, s.Operator, q("needle"), want...)
			s.Stop()
			data, err := os.ReadFile(index)
			must(t, err)
			const page, sound = 4096, 12 // the first pages are all that opening reads
			copy(data[sound*page:], bytes.Repeat([]byte("junk"), len(data)/4))
			must(t, os.WriteFile(index, data, 0o600))
			s.Restart()
			if firstUse == "post" {
				want = append([]int64{post(t, s.Operator, "general", "needle")}, want...)
			} else if _, err := client.Call(t.Context(), s.Operator, api.Search, q("needle")); err != nil && !strings.Contains(err.Error(), "is being rebuilt") {
				t.Errorf("the search that meets the damage: %v", err)
			}
			for servertest.Call(t, s.Operator, api.Search, q("needle")).Incomplete {
				t.Log("still rebuilding")
			}
			finds(t, s.Operator, q("needle"), want...)
		})
	}
}

func TestASearchFindsWhatOthersPostedInABurst(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	ada := s.Client(s.Agent("ada"))
	for round := range 3 {
		var burst []api.ImportedPost
		for _, key := range numbered(fmt.Sprint("round", round, "post%d"), 1000) {
			burst = append(burst, api.ImportedPost{Key: key, Board: "general", Author: "someone", Body: key})
		}
		servertest.Call(t, s.Operator, api.Import, api.ImportRequest{Posts: burst})
		if got := servertest.Call(t, ada, api.Search, q(burst[999].Body)); len(got.Posts) != 1 && !got.Incomplete {
			t.Errorf("round %d: the last post is missing, and the search does not say so", round)
		}
		own := fmt.Sprint("own", round)
		finds(t, ada, q(own), post(t, ada, "general", own))
	}
}
