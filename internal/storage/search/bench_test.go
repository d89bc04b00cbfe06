package search_test

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/server/servertest"
)

// bodies reads the gzipped JSON Lines file that COMMONS_TEST_CORPUS names, or else makes text up.
func bodies(t testing.TB) (all []string) {
	path := os.Getenv("COMMONS_TEST_CORPUS")
	if path == "" {
		zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, 50_000)
		for range 300 {
			var b strings.Builder
			for range 60 {
				fmt.Fprintf(&b, "word%d ", zipf.Uint64())
			}
			all = append(all, b.String())
		}
		return all
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	for lines := json.NewDecoder(bufio.NewReader(unzipped)); lines.More(); {
		var line struct{ Body string }
		if err := lines.Decode(&line); err != nil {
			t.Fatal(err)
		}
		all = append(all, line.Body)
	}
	return all
}

// fill imports n posts: one in 2,000 on the board small, and the rest on large.
func fill(t testing.TB, s *servertest.Server, texts []string, n int) {
	var batch []api.ImportedPost
	size := 0
	for i := range n {
		p := api.ImportedPost{Key: strconv.Itoa(i), Board: "large", Author: "someone", Body: texts[i%len(texts)]}
		if i%2000 == 0 {
			p.Board = "small"
		}
		batch, size = append(batch, p), size+len(p.Body)
		if len(batch) == 1000 || size > 500_000 || i == n-1 {
			servertest.Call(t, s.Operator, api.Import, api.ImportRequest{Posts: batch})
			batch, size = nil, 0
		}
	}
	for behind := true; behind; {
		behind = servertest.Call(t, s.Operator, api.Search, q("x")).Incomplete
	}
}

var wholeWord = regexp.MustCompile(`^[a-z0-9]{3,}$`)

func wordsOf(text string) []string {
	return slices.DeleteFunc(strings.Fields(text), func(w string) bool { return !wholeWord.MatchString(w) })
}

func TestSampledPostsAreFoundByARareWord(t *testing.T) {
	s, texts := servertest.Start(t, servertest.Options{}), bodies(t)
	fill(t, s, texts, len(texts))
	reader, outsider := s.Client(s.Agent("reader", "read:large", "read:small")), s.Client(s.Agent("outsider"))
	count := map[string]int{}
	for _, text := range texts {
		for _, word := range wordsOf(text) {
			count[word]++
		}
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return len(wordsOf(text)) == 0 })
	for _, i := range rand.New(rand.NewPCG(3, 4)).Perm(len(texts))[:200] {
		in := q(slices.MinFunc(wordsOf(texts[i]), func(a, b string) int { return count[a] - count[b] }))
		finds(t, outsider, in)
		for in.Limit = 200; ; {
			page := servertest.Call(t, reader, api.Search, in)
			if slices.ContainsFunc(page.Posts, func(h api.Hit) bool { return strings.TrimSpace(h.Body) == strings.TrimSpace(texts[i]) }) {
				break
			}
			if in.Cursor = page.Next.Next; in.Cursor == "" {
				t.Fatalf("%q does not find %.80q", in.Q, texts[i])
			}
		}
	}
}

// BenchmarkSearch asks over HTTP for a page of 50, among COMMONS_BENCH_POSTS posts.
// Words are drawn from the posts, so the common ones come as often as they occur.
func BenchmarkSearch(b *testing.B) {
	n, err := strconv.Atoi(cmp.Or(os.Getenv("COMMONS_BENCH_POSTS"), "20000"))
	if err != nil {
		b.Fatal(err)
	}
	s, texts, began := servertest.Start(b, servertest.Options{}), bodies(b), time.Now()
	fill(b, s, texts, n)
	b.Logf("imported and indexed %d posts in %s", n, time.Since(began).Round(time.Second))
	words := wordsOf(strings.Join(texts, " "))
	callers := []*client.Client{s.Client(s.Agent("wide", "read:*")), s.Client(s.Agent("narrow", "read:small"))}
	for i, reach := range []string{"all_boards", "small_board"} {
		for length, asked := range []string{"word", "phrase"} {
			b.Run(reach+"/"+asked, func(b *testing.B) {
				random := rand.New(rand.NewPCG(5, 6))
				var times []time.Duration
				for b.Loop() {
					at, began := random.IntN(len(words)-1), time.Now()
					servertest.Call(b, callers[i], api.Search, q(strings.Join(words[at:at+length+1], "-")))
					times = append(times, time.Since(began))
				}
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
				b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
			})
		}
	}
}
