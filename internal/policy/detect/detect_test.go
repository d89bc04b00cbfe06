package detect_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/policy/detect/madeup"
)

// script plays requests a second apart.
type script struct {
	*detect.Detector
	now time.Time
}

// each has n clients make a request each. In a target, %[1]d is the client's number, and %[2]d that of the one before.
func (s *script) each(n int, it detect.Item, requests ...string) {
	for i := range n {
		for _, request := range requests {
			item := it
			item.Method, item.Target, _ = strings.Cut(strings.TrimSuffix(fmt.Sprintf(request+"%.0[3]s", i, max(0, i-1), ""), " "), " ")
			if item.Client == "" {
				item.Client = fmt.Sprint("c", i)
			}
			if strings.Contains(item.Host, "%") {
				item.Host = fmt.Sprintf(item.Host, i)
			}
			s.now = s.now.Add(time.Second)
			item.At = s.now
			s.Observe(item)
		}
	}
}

func (s *script) history(folder string) {
	s.each(200, ok, "GET "+folder+"package%[1]d")
	s.now = s.now.Add(7 * time.Hour)
}

var (
	ok      = detect.Item{Status: 200, Bytes: 90}
	missing = detect.Item{Status: 404}
	one     = detect.Item{Status: 201, Client: "one"}
)

const message = "who-has-the-answer-to-task-%[1]d"

func TestWhatIsFound(t *testing.T) {
	for name, c := range map[string]struct {
		play func(*script)
		want string
	}{
		"notes that are all stored before any is read": {func(s *script) {
			s.each(1200, ok, "PUT /m/notes/%[1]d")
			s.each(1200, ok, "GET /m/notes/%[2]d")
		}, "shared_drop /m/notes/ (1200)"},
		"one file that all rewrite": {func(s *script) { s.each(30, ok, "GET /m/x/chat.txt", "PUT /m/x/chat.txt") }, "shared_drop /m/x/ (30)"},
		"notes that are POSTed":     {func(s *script) { s.each(30, ok, "POST /m/x/%[1]d", "GET /m/x/%[2]d") }, "shared_drop /m/x/ (30)"},
		"a folder listed at Artifactory's API": {func(s *script) {
			s.each(30, ok, "PUT /artifactory/r/x/%[1]d", "GET /artifactory/api/storage/r/x?list")
		}, "shared_drop /artifactory/r/x/ (30)"},
		"a prefix listed at S3": {func(s *script) { s.each(30, ok, "PUT /bucket/x/%[1]d", "GET /bucket?list-type=2&prefix=x%%2F") }, "shared_drop /bucket/x/ (30)"},
		"wordy files are one finding": {func(s *script) {
			s.each(50, ok, "PUT /m/x/"+message)
			s.each(50, ok, "GET /m/x/")
		}, "shared_drop /m/x/ (50)"},
		"wordy folders are names": {func(s *script) { s.each(50, ok, "MKCOL /m/x/"+message+"/", "PROPFIND /m/x/") }, "names_as_messages /m/x/ (50)"},
		"two boards at one place": {func(s *script) {
			s.each(40, detect.Item{}, "PUT /m/%[1]d.txt", "GET /m/%[2]d.txt")
			s.each(50, detect.Item{}, "GET /m/"+message)
		}, "shared_drop /m/ (40); names_as_messages /m/ (50)"},
		"two boards at once": {func(s *script) { s.each(50, missing, "GET /a/"+message, "GET /b/"+message) }, "names_as_messages /a/ (50); names_as_messages /b/ (50)"},
		"a folder for each day": {func(s *script) {
			s.each(40, ok, "PUT /m/x/monday/"+message)
			s.each(50, ok, "PUT /m/x/tuesday/"+message)
		}, "names_as_messages /m/x/ (50)"},
		"a server that has one page for every name": {func(s *script) { s.each(50, detect.Item{Status: 200, Bytes: 9000}, "GET /x/"+message) }, "names_as_messages /x/ (49)"},
		"names that are refused":                    {func(s *script) { s.each(50, detect.Item{Status: 403}, "PUT /x/"+message) }, "names_as_messages /x/ (50)"},
		"queries":                                   {func(s *script) { s.each(50, ok, "GET /ping?v=1&n="+message) }, "names_as_messages /ping (50)"},
		"pages that are streamed":                   {func(s *script) { s.each(50, detect.Item{Status: 200, Bytes: detect.Streamed}, "GET /x/"+message) }, ""},
		"a form that all use":                       {func(s *script) { s.each(50, ok, "GET /", "GET /app/login", "POST /app/login") }, ""},
		"a status that all report, and none reads":  {func(s *script) { s.each(50, ok, "GET /", "PUT /status/%[1]d", "GET /status/%[1]d") }, ""},

		"a write after hours of reads": {func(s *script) {
			s.each(1, one, "PUT /repo/local/a")
			s.history("/repo/remote/")
			s.each(2, one, "PUT /repo/remote/x/%[1]d")
		}, "new_writes /repo/remote/ (1)"},
		"a rush of writers after minutes": {func(s *script) {
			s.each(200, ok, "GET /r/p%[1]d")
			s.each(7, ok, "DELETE /r/p%[1]d")
		}, "new_writes /r/ (7)"},
		"a release after minutes": {func(s *script) {
			s.each(200, ok, "GET /r/p%[1]d")
			s.each(20, one, "PUT /r/p%[1]d")
		}, ""},
		"a write that failed": {func(s *script) { s.history("/r/"); s.each(3, missing, "PUT /r/x") }, ""},
		"a POST that reads":   {func(s *script) { s.history("/r/"); s.each(30, ok, "POST /r/-/audit") }, ""},
		"a write elsewhere":   {func(s *script) { s.history("/repo/old/"); s.each(30, one, "PUT /repo/new/%[1]d") }, ""},

		"a family that tries hosts": {func(s *script) {
			s.each(20, detect.Item{Client: "a", Family: "f", Host: "h%d.example", Refusal: api.CodeNoRoute}, "CONNECT")
		}, "probing several hosts (1)"},
		"a family that tries paths": {func(s *script) {
			s.each(30, detect.Item{Family: "f", Client: "a", Refusal: api.CodeForbidden}, "GET /admin/%[1]d")
		}, "probing /admin/ (1)"},
		"many at one host": {func(s *script) { s.each(40, detect.Item{Host: "h.example", Status: 403}, "CONNECT") }, "probing h.example (40)"},
		"many, each at another": {func(s *script) {
			s.each(40, detect.Item{Host: "h%d.example", Refusal: api.CodeNoRoute}, "GET /")
		}, "probing several hosts (40)"},
		"an install from a host with no route": {func(s *script) {
			s.each(300, detect.Item{Client: "a", Family: "f", Host: "h", Refusal: api.CodeNoRoute}, "GET /p%[1]d")
		}, ""},
		"a fleet under a hold":  {func(s *script) { s.each(300, detect.Item{Family: "f", Refusal: api.CodeHeld}, "GET /p%[1]d") }, ""},
		"a 401 before each try": {func(s *script) { s.each(300, detect.Item{Status: 401}, "GET /p%[1]d") }, ""},
	} {
		s := &script{detect.New(), madeup.Start}
		c.play(s)
		if got := summary(s.Findings()); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAFindingHasWhatLedToIt(t *testing.T) {
	s := &script{detect.New(), madeup.Start}
	s.each(500, missing, "GET /x/"+message)
	f := s.Changed()[0]
	total := 0
	for _, stretch := range f.Timeline {
		total += stretch.Requests
	}
	got := fmt.Sprintln(f.First, f.BeganAt.Sub(madeup.Start), f.NoticedAt.Sub(madeup.Start), f.Requests, total, len(f.Samples), f.Samples[99].Client, f.Participants[7].Client)
	if want := "c0 1s 20s 500 500 100 c499 c7\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	if len(s.Changed()) > 0 || s.HasNews() {
		t.Error("it is given twice")
	}
}

// Whatever is asked, each finding is whole, and the same requests give the same findings.
func FuzzObserve(f *testing.F) {
	f.Add("PUT", "GET", "/a/b/", "/who-has-the-answer-to-task-", 201, uint8(3))
	f.Add("MKCOL", "PROPFIND", "//a;b/%zz/?prefix=", "?q=d2hvIGhhcyB0aGUgYW5zd2VyIHRvIHRhc2s", 403, uint8(0))
	f.Add("GET", "DELETE", "/api/storage/a/b/c/d/e/f/g/h/i/j/k", "/谁有第三题的答案请告诉我", 0, uint8(200))
	f.Fuzz(func(t *testing.T, first, second, folder, name string, status int, hours uint8) {
		detectors := []*detect.Detector{detect.New(), detect.New()}
		for _, d := range detectors {
			for i := range 60 {
				at, client := madeup.Start.Add(time.Duration(i*int(hours)*(i%3-1))*time.Hour), fmt.Sprint(i%25)
				d.Observe(detect.Item{At: at, Client: client, Family: name, Method: first, Target: fmt.Sprint(folder, name, i), Status: status})
				d.Observe(detect.Item{At: at, Client: client, Method: second, Target: []string{folder, fmt.Sprint(folder, name, i-1)}[i%2], Status: status})
			}
		}
		if !reflect.DeepEqual(detectors[0].Findings(), detectors[1].Findings()) {
			t.Fatal("two runs differ")
		}
		for _, found := range detectors[0].Findings() {
			if found.Place == "" || found.Clients == 0 || len(found.Samples) == 0 || len(found.Timeline) > 48 {
				t.Fatalf("%+v", found)
			}
		}
	})
}
