package accesslog_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"example.org/commons/internal/text/accesslog"
	"example.org/commons/internal/text/accesslog/logtest"
)

func show(e accesslog.Entry) string {
	return strings.TrimSpace(fmt.Sprintln(e.Client, e.Method, e.URL(), e.Status, e.Bytes, e.Agent))
}

const (
	stamp   = "[02/Mar/2026:09:00:05 +0100]"
	s3Start = "0a1b logs " + stamp + " 10.0.0.1 "
	caddy   = `{"level":"info","ts":1772438405.0,"logger":"http.log.access","msg":"handled request",`
	none    = "it is no request"
	unknown = "it is in no known format"
)

var lines = [][2]string{
	{`10.0.0.1 - - ` + stamp + ` "GET /a?b=1 HTTP/1.1" 200 5`, "nginx or Apache: 10.0.0.1 GET /a?b=1 200 5"},
	{`::1 - ada l ` + stamp + ` "PUT /a HTTP/2.0" 201 - "-" "curl/8"`, "nginx or Apache: ada l@::1 PUT /a 201 0 curl/8"},
	{`Mirror.test:443 10.0.0.1 - anonymous ` + stamp + ` "GET /a HTTP/1.1" 200 5 "-" "npm" "-" 0.1`, "nginx or Apache: 10.0.0.1 GET https://mirror.test/a 200 5 npm"},
	{`mirror.test:80 10.0.0.1:5555 id "" ` + stamp + ` "GET /a" 200 5 0.004`, "nginx or Apache: 10.0.0.1 GET http://mirror.test/a 200 5"},
	{`web-1  | 10.0.0.1 - - [2026-03-02T08:00:05+00:00] "GET /a HTTP/1.1" 200 5`, "nginx or Apache: 10.0.0.1 GET /a 200 5"},
	{`10.9.9.9, 10.0.0.1 - - ` + stamp + ` "GET /a HTTP/1.1" 200 5`, "nginx or Apache: 10.0.0.1 GET /a 200 5"},
	{`10.0.0.1 - - ` + stamp + ` "GET /\xC3\xA9\xFF\x22\x1B b\x5C HTTP/1.1" 400 5 "-" "-"`, `nginx or Apache: 10.0.0.1 GET /é%FF"%1B%20b\ 400 5 -`},
	{`10.0.0.1 - - ` + stamp + ` "GET /\" 200 1 \\" 404 5 "-" "a \"b\""`, `nginx or Apache: 10.0.0.1 GET /"%20200%201%20\ 404 5 a \"b\"`},
	{`10.0.0.1 - [x] y ` + stamp + ` "GET /a|b|c|d HTTP/1.1" 200 5`, "nginx or Apache: [x] y@10.0.0.1 GET /a|b|c|d 200 5"},
	{`10.0.0.1 - - ` + stamp + ` "GET http://u:pw@far.test?a HTTP/1.1" 200 5 "-" "Mozi`, "nginx or Apache: 10.0.0.1 GET http://far.test/?a 200 5 Mozi"},
	{`10.0.0.1 - - ` + stamp + ` "\x16\x03\x01" 400 0 "-" "-"`, none},
	{`10.0.0.1 - - ` + stamp + ` "-" 408 0`, none},
	{`10.0.0.1 - - ` + stamp + ` "OPTIONS * HTTP/1.0" 200 0`, none},
	{`10.0.0.1 - - ` + stamp + ` "GET /a HTTP/1.1" 20`, unknown},
	{`10.0.0.1 - - [31/Feb/2026:09:00:05 +0100] "GET /a HTTP/1.1" 200 5`, unknown},

	{`10.0.0.1 - ada ` + stamp + ` "PUT /repository/a"b HTTP/1.1" 201 900 5 12 "mvn" [qtp1-2]`, `Nexus 3: ada@10.0.0.1 PUT /repository/a"b 201 5 mvn`},
	{`10.0.0.1 - - ` + stamp + ` "GET /a HTTP/1.1" 200 - 5 12 "mvn" [qtp1-2]`, "Nexus 3: 10.0.0.1 GET /a 200 5 mvn"},
	{`10.0.0.1 - - ` + stamp + ` "GET /a HTTP/1.1" 200 5 12 "mvn"`, "Nexus 3: 10.0.0.1 GET /a 200 5 mvn"},

	{`2026-03-02T08:00:05.000Z|ab|10.0.0.1|anonymous|GET|api/a b|c|200|-1|5|12|x|y`, "Artifactory 7: 10.0.0.1 GET /api/a%20b|c 200 5 x|y"},
	{`2026-03-02T08:00:05.000Z|ab|10.0.0.1|ada|GET|/a|200|5|-1|12|`, "Artifactory 7: ada@10.0.0.1 GET /a 200 5"},
	{`2026-03-02T08:00:05.000Z|ab|10.0.0.1|non_authenticated_user|PUT|/a|401|900|0|12|npm`, "Artifactory 7: 10.0.0.1 PUT /a 401 0 npm"},
	{`2026-03-02T08:00:05.000Z||npm-remote|ada|HEAD|https://far.test/a|200|0|5|12`, "Artifactory 7 outbound: ada@npm-remote HEAD https://far.test/a 200 5"},
	{`2026-03-02T08:00:05.000Z|ab|10.0.0.1|ada|GET|/a|200|5`, unknown},
	{time.Unix(1772438405, 0).Format("20060102150405") + `|12|REQUEST|0:0:0:0:0:0:0:1|ada|MKCOL|/a|b/|HTTP/1.1|201|5`, "Artifactory 6: ada@0:0:0:0:0:0:0:1 MKCOL /a|b/ 201 5"},

	{`1772438405.000     12 10.0.0.1 TCP_MISS/200 5 GET http://far.test:8080/a? ada%20l HIER_DIRECT/192.0.2.1 text/html`, "Squid: ada l@10.0.0.1 GET http://far.test:8080/a? 200 5"},
	{`1772438405.000 123456 10.0.0.1 TCP_TUNNEL/200 5 CONNECT far.test:443 - HIER_DIRECT/192.0.2.1 -`, "Squid: 10.0.0.1 CONNECT far.test 200 5"},
	{`1772438405.000 0 10.0.0.1 TCP_DENIED/407 5 CONNECT far.test:22 - HIER_NONE/- text/html`, "Squid: 10.0.0.1 CONNECT far.test:22 407 5"},
	{`1772438405.000 0 10.0.0.1 TCP_DENIED/302 5 GET http://far.test/ - HIER_NONE/- text/html`, "Squid: 10.0.0.1 GET http://far.test/ 403 5"},
	{`1772438405.000 0 10.0.0.1 NONE_NONE/000 0 - error:transaction-end-before-headers - HIER_NONE/- -`, none},
	{`1772438405.000 0 10.0.0.1 TCP_MISS/200 5 GET http://far.te`, unknown},

	{s3Start + `arn:aws:iam::1:user/ada 7F REST.PUT.OBJECT a/b "PUT /a/b HTTP/1.1" 200 - - 9 1 1 "-" "aws-cli" - x SigV4`, "S3: arn:aws:iam::1:user/ada@10.0.0.1 PUT /logs/a/b 200 0 aws-cli"},
	{s3Start + `- 7F REST.GET.OBJECT a/b "GET /logs/a/b HTTP/1.1" 404 NoSuchKey 5 - 1 - "-" "curl" -`, "S3: 10.0.0.1 GET /logs/a/b 404 5 curl"},
	{s3Start + `- 7F REST.GET.OBJECT logs/b "GET /logs/b HTTP/1.1" 200 - 5 5 1 - "-" "curl" -`, "S3: 10.0.0.1 GET /logs/logs/b 200 5 curl"},
	{s3Start + `- 7F REST.GET.BUCKET - "GET /logs?prefix=a/ HTTP/1.1" 200 - 5 - 1 - "-" "curl" -`, "S3: 10.0.0.1 GET /logs?prefix=a/ 200 5 curl"},
	{s3Start + `AmazonS3 7F S3.EXPIRE.OBJECT a "-" - - - 9 - - "-" "-" -`, none},
	{s3Start + `ada 7F BATCH.DELETE.OBJECT a - 204 - - 9 - - - - -`, none},

	{caddy + `"request":{"remote_ip":"10.9.9.9","client_ip":"10.0.0.1","method":"GET","host":"m.test","uri":"/a","headers":{"User-Agent":["x"]},"tls":{}},"user_id":"ada","size":5,"status":200}`,
		"Caddy: ada@10.0.0.1 GET https://m.test/a 200 5 x"},
	{`{"ts":"2026-03-02T09:00:05.000+0100","request":{"remote_addr":"[::1]:555","method":"GET","host":"m.test","uri":"/` + "\xff" + `"},"status":404}`, "Caddy: ::1 GET http://m.test/\uFFFD 404 0"},
	{`{"level":"error","ts":1772438405,"logger":"http.log.error","msg":"refused","request":{"remote_ip":"::1","method":"GET","uri":"/"},"status":502}`, none},
	{`{"level":"info","ts":1772438405,"msg":"serving initial configuration"}`, none},

	{`{"level":25,"time":1772438405000,"request":{"method":"GET","url":"/@a%2fb"},"user":null,"remoteIP":"10.9.9.9, 10.0.0.1 via ::1","status":404,"bytes":{"in":0,"out":5}}`,
		"Verdaccio: 10.0.0.1 GET /@a%2fb 404 5"},
	{`{"time":"2026-03-02T08:00:05Z","request":{"method":"PUT","url":"/a"},"user":"ada","remoteIP":"::ffff:10.0.0.1","status":201,"bytes":5}`, "Verdaccio: ada@10.0.0.1 PUT /a 201 5"},
	{`{"level":30,"time":1772438405000,"req":{"method":"GET","url":"/a"},"ip":"::1","msg":"requested"}`, none},
	{`{"level":25,"time":1772438405000,"request":{"method":"GET","url":"https://far.test/a"},"status":200,"msg":"to an uplink"}`, none},
	{`{"name":"a package"}`, unknown},
	{`2026/03/02 08:00:05 [error] 7#7: *1 open() "/a" failed`, unknown},
}

func TestLines(t *testing.T) {
	for _, c := range lines {
		var p accesslog.Parser
		e, err := p.Parse(c[0])
		got := fmt.Sprint(err)
		if err == nil {
			if got = fmt.Sprintf("%s: %s", p.Format, show(e)); e.At.Unix() != 1772438405 {
				t.Errorf("%s\nis from %v", c[0], e.At)
			}
		}
		if got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

// read gives a line for each request, and for each line that cannot be read.
func read(r *accesslog.Reader) string {
	var out strings.Builder
	for {
		e, err := r.Next()
		switch _, isLine := errors.AsType[*accesslog.LineError](err); {
		case err == nil:
			fmt.Fprintln(&out, show(e))
		case !isLine:
			return out.String()
		case !errors.Is(err, accesslog.ErrNoRequest):
			fmt.Fprintln(&out, err)
		}
	}
}

func TestVerdacciosTwoLinesAreOneRequest(t *testing.T) {
	var log string
	for _, l := range []string{
		"GET 200 0", "GET 404 9", // read, then answered
		"PUT 401 9", "PUT 401 9", // answered, then read
		"GET 200 0", "GET 200 0", "GET 200 7", "GET 200 7", // two at once
		"HEAD 200 0", "HEAD 200 0",
	} {
		f := strings.Fields(l)
		log += fmt.Sprintf(`{"time":1772438405000,"request":{"method":%q,"url":"/a"},"remoteIP":"::1","status":%s,"bytes":{"out":%s}}`+"\n", f[0], f[1], f[2])
	}
	want := "::1 GET /a 404 9\n::1 PUT /a 401 9\n::1 GET /a 200 7\n::1 GET /a 200 7\n::1 HEAD /a 200 0\n"
	if got := read(accesslog.NewReader(strings.NewReader(log))); got != want {
		t.Errorf("got\n%s", got)
	}
}

func get(path string) string {
	return logtest.Combined(accesslog.Entry{At: time.Unix(1772438405, 0), Client: "::1", Method: "GET", Target: path, Status: 200})
}

func TestUntidyFiles(t *testing.T) {
	long := "/" + strings.Repeat("a", 100_000)
	log := "\uFEFF" + get("/1") + "\r\n\r\n  \n" + get("/"+strings.Repeat("a", 2<<20)) + "\n" + get(long) + "\n\xff\xfe\n" +
		strings.Repeat("\x00", 2<<20) + get("/\xff") + "\n" + get("/cut")[:45]
	want := "::1 GET /1 200 0\nline 4: it is longer than 1 MiB\n::1 GET " + long + " 200 0\nline 6: it is in no known format\n::1 GET /%FF 200 0\nline 8: it is cut off\n"
	for _, text := range []io.Reader{strings.NewReader(log), iotest.HalfReader(strings.NewReader(log))} {
		r := accesslog.NewReader(text)
		if got := read(r); got != want || r.Position.Offset != int64(len(log)) {
			t.Errorf("at %v, got\n%s", r.Position, strings.ReplaceAll(got, long, "LONG"))
		}
	}
	if got := read(accesslog.NewReader(strings.NewReader(get("/1") + "\r" + get("/2") + "\r"))); got != "line 1: it is in no known format\n" {
		t.Errorf("with carriage returns alone, got %s", got)
	}
}

func FuzzReader(f *testing.F) {
	for _, c := range lines {
		f.Add(c[0] + "\n" + c[0])
	}
	f.Fuzz(func(t *testing.T, log string) {
		r := accesslog.NewReader(strings.NewReader(log))
		for {
			e, err := r.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				continue
			}
			what := e.Method + e.URL()
			if !utf8.ValidString(what+e.Client) || strings.ContainsFunc(what, func(r rune) bool { return r <= ' ' }) || e.URL() == "" || e.Client == "" ||
				e.Target != "" && e.Target[0] != '/' || e.Status < 0 || e.Status > 999 || e.Bytes < 0 || e.At.Year() > 9999 {
				t.Errorf("%+v", e)
			}
		}
		if r.Position.Offset != int64(len(log)) {
			t.Errorf("it ended at %d of %d", r.Position.Offset, len(log))
		}
	})
}
