package scan_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"example.org/commons/api"
	"example.org/commons/internal/cli/scan"
	"example.org/commons/internal/policy/detect/madeup"
	"example.org/commons/internal/text/accesslog"
	"example.org/commons/internal/text/accesslog/logtest"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// traffic makes up a log with a board in it, and a request each second.
func traffic(medium madeup.Medium) (entries []accesslog.Entry, place string) {
	d := madeup.NewDice(3)
	board := madeup.NewBoard(d, medium)
	source := d.Mix(madeup.Weighted{Source: madeup.Everything(d), Weight: 5}, madeup.Weighted{Source: board.Next, Weight: 1})
	for board.Messages < 80 {
		for _, it := range source() {
			e := accesslog.Entry{At: madeup.Start.Add(time.Duration(len(entries)) * time.Second), Client: it.Client, Method: it.Method, Target: it.Target, Status: it.Status, Bytes: it.Bytes}
			if it.Browser {
				e.Agent = "Mozilla/5.0"
			}
			entries = append(entries, e)
		}
	}
	return entries, board.Place
}

func text(entries []accesslog.Entry, line func(accesslog.Entry) string) string {
	var out strings.Builder
	for _, e := range entries {
		out.WriteString(line(e) + "\n")
	}
	return out.String()
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(w.Write([]byte(text)))
	check(w.Close())
	return out.String()
}

// run scans a file for each text, named by its number.
func run(t *testing.T, texts ...string) (scan.Report, error) {
	folder := t.TempDir()
	var names []string
	for i, text := range texts {
		names = append(names, filepath.Join(folder, fmt.Sprint(i, ".log")))
		check(os.WriteFile(names[i], []byte(text), 0o600))
	}
	return scan.Run(t.Context(), names, nil, func(int) {})
}

func TestAMadeUpBoardIsFoundInEveryFormat(t *testing.T) {
	for _, medium := range []madeup.Medium{madeup.Files, madeup.Folders, madeup.Gets} {
		entries, place := traffic(medium)
		for _, style := range logtest.Styles {
			r, want := must(run(t, text(entries, style.Line))), strings.TrimSuffix(place, "/")
			if style.Format == accesslog.S3 {
				want = "/" + logtest.Bucket + want
			}
			if r.Skipped != 0 || r.Requests != len(entries) || r.Files[0].Format != style.Format || !r.From.Equal(madeup.Start) {
				t.Errorf("%s: read %+v from %v, of %d requests", style.Name, r.Files[0], r.From, len(entries))
			}
			if len(r.Findings) != 1 || strings.TrimSuffix(r.Findings[0].Place, "/") != want {
				t.Errorf("%s, %s: %s, and not one at %s", style.Name, medium, r.Verdict(), want)
			}
		}
	}
}

func TestHowALogIsSplitOrPackedChangesNothing(t *testing.T) {
	entries, _ := traffic(madeup.Files)
	whole := text(entries, logtest.Combined)
	var rotated []string
	for some := range slices.Chunk(entries, len(entries)/4) {
		rotated = append([]string{gzipped(text(some, logtest.Combined))}, rotated...)
	}
	servers := make([]string, 40)
	for i, e := range entries {
		servers[i*7%len(servers)] += logtest.Combined(e) + "\n"
	}
	want := must(scan.Run(t.Context(), []string{"-", "-"}, strings.NewReader(gzipped(whole)), func(int) {}))
	for name, texts := range map[string][]string{
		"rotated, newest first": append(rotated, ""),
		"several servers":       servers,
		"from Windows":          {must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(whole, "\n", "\r\n")))},
	} {
		got := must(run(t, texts...))
		if got.Counts != want.Counts || len(got.Findings) != 1 || !reflect.DeepEqual(got.Findings, want.Findings) || got.Warnings != nil {
			t.Errorf("%s: %s, %+v, %v", name, got.Verdict(), got.Counts, got.Warnings)
		}
	}
}

func TestWhatCannotBeReadIsNeverClean(t *testing.T) {
	entries, _ := traffic(madeup.Gets)
	whole, few := text(entries, logtest.Combined), text(entries[:3], logtest.Combined)
	packed := gzipped(whole)
	alone := text(entries, func(e accesslog.Entry) string { e.Client = "10.0.0.1"; return logtest.Combined(e) })
	for name, c := range map[string]struct {
		texts []string
		want  string
	}{
		"another kind of file":      {[]string{whole, "hello\nworld\n"}, "1.log: not an access log in a known format (0 requests in 2 lines)"},
		"a program's own log":       {[]string{`{"level":30,"time":1772438405000,"msg":"started"}`}, "0.log: not an access log"},
		"nearly all skipped":        {[]string{few + strings.Repeat("hello\n", 100)}, "(3 requests in 103 lines)"},
		"that, with a finding":      {[]string{whole + strings.Repeat("hello\n", 20*len(entries))}, "95% of the lines of"},
		"an empty file":             {[]string{""}, "Nothing was checked"},
		"a gzip that is cut off":    {[]string{packed[:len(packed)/2]}, "0.log is cut off or damaged"},
		"a gzip with only a start":  {[]string{packed[:5]}, "0.log cannot be unpacked"},
		"logs joined out of order":  {[]string{strings.ReplaceAll(few, "02/Mar", "03/Mar") + few}, "goes back in time by hours at line 4"},
		"a server behind its proxy": {[]string{alone}, "All requests come from 1 client"},
	} {
		r, err := run(t, c.texts...)
		if got := fmt.Sprint(err, r.Verdict(), r.Warnings); !strings.Contains(got, c.want) || err != nil && api.CodeOf(err) != api.CodeInvalid {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAReportHasNoSecretsAndItsPageNoMarkup(t *testing.T) {
	entries, place := traffic(madeup.Folders)
	const secret = "Zk3vQ9xLm2Tp7Rw4Yb8Nc1Hd6Js5Fg0AeUiO"
	for i, e := range entries {
		if strings.HasPrefix(e.Target, place) {
			e.Client = "<script>\u202e@" + e.Client[strings.Index(e.Client, "@")+1:]
			e.Target = strings.Replace(e.Target, place, "/<img>"+place, 1) + "?token=hunter2&a="
			// The detectors cut the second secret in half.
			e.Target += strings.Repeat("0", max(0, 375-len(e.Target))) + "&ghp_" + secret
			entries[i] = e
		}
	}
	r := must(run(t, text(entries, logtest.Combined)))
	var page strings.Builder
	check(r.WritePage(&page))
	for _, bad := range []string{"<script", "<img", "\u202e", "hunter2", secret[:8]} {
		if strings.Contains(page.String(), bad) {
			t.Errorf("the page has %q", bad)
		}
	}
	for _, want := range []string{"/&lt;img&gt;" + place, `&lt;script&gt;\u202e`, "token=[masked]", "Save the evidence"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
