package logtail_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/commons/internal/agent/logtail"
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

// scene is a server that logs numbered requests, what rotates its log, and a tail.
type scene struct {
	path    string
	out     *os.File
	half    string // the rest of a line that is being written
	written int
	rotated int
	now     time.Time

	tail *logtail.Tail
	got  []string
	told []string
}

func newScene(folder string) *scene {
	s := &scene{path: filepath.Join(folder, "access.log"), now: time.Unix(1772438405, 0)}
	s.reopen()
	check(os.WriteFile(s.path+".90", []byte(s.line(-1)), 0o600))
	s.open(logtail.Place{})
	return s
}

func (s *scene) line(n int) string {
	return logtest.Combined(accesslog.Entry{At: s.now, Client: "::1", Method: "GET", Target: fmt.Sprintf("/%05d", n), Status: 200}) + "\n"
}

func (s *scene) open(p logtail.Place) {
	s.tail = must(logtail.Open(s.path, p, func(format string, args ...any) { s.told = append(s.told, fmt.Sprintf(format, args...)) }))
}

func (s *scene) close() {
	s.tail.Close()
	check(s.out.Close())
}

func (s *scene) write(lines int) {
	must(s.out.WriteString(s.half))
	for s.half = ""; lines > 0; lines, s.written = lines-1, s.written+1 {
		must(s.out.WriteString(s.line(s.written)))
	}
}

func (s *scene) writeHalf() {
	s.write(0)
	line := s.line(s.written)
	must(s.out.WriteString(line[:len(line)-8]))
	s.half, s.written = line[len(line)-8:], s.written+1
}

func (s *scene) reopen() {
	if s.out != nil {
		s.write(0)
		check(s.out.Close())
	}
	s.out = must(os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
}

// shift makes room for access.log.1, as logrotate does, and may gzip what was that.
func (s *scene) shift(pack bool) {
	name := func(n int) string { return fmt.Sprint(s.path, ".", n) }
	for n := s.rotated; n > 0; n-- {
		if os.Rename(name(n), name(n+1)) != nil {
			check(os.Rename(name(n)+".gz", name(n+1)+".gz"))
		}
	}
	if s.rotated++; pack && s.rotated > 1 {
		var packed bytes.Buffer
		w := must(gzip.NewWriterLevel(&packed, gzip.HuffmanOnly))
		must(w.Write(must(os.ReadFile(name(2)))))
		check(w.Close())
		check(os.WriteFile(name(2)+".gz", packed.Bytes(), 0o600))
		check(os.Remove(name(2)))
	}
}

func (s *scene) copyTruncate(pack bool) {
	s.write(0)
	s.shift(pack)
	check(os.WriteFile(s.path+".1", must(os.ReadFile(s.path)), 0o600))
	check(os.Truncate(s.path, 0))
}

func (s *scene) read(most int) {
	check(s.tail.Read(s.now, func(l logtail.Line) bool {
		if s.got = append(s.got, l.Target); l.Bad != nil {
			s.told = append(s.told, l.Bad.Error())
		}
		most--
		return most > 0
	}))
}

func (s *scene) restart() {
	place := s.tail.Place()
	s.tail.Close()
	s.open(place)
}

func TestEveryLineIsReadOnceWhateverHappens(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s := newScene(t.TempDir())
		defer s.close()
		some := func(label string) int { return rapid.IntRange(0, 4).Draw(rt, label) }
		var stopped *logtail.Place
		resume := func() {
			if stopped != nil {
				s.open(*stopped)
				stopped = nil
			}
		}
		rt.Repeat(map[string]func(*rapid.T){
			"write":         func(*rapid.T) { s.write(some("lines")) },
			"write half":    func(*rapid.T) { s.writeHalf() },
			"copy-truncate": func(*rapid.T) { s.copyTruncate(some("pack") > 2) },
			"rename": func(*rapid.T) {
				s.shift(some("pack") > 2)
				check(os.Rename(s.path, s.path+".1"))
				if some("create") > 2 {
					check(os.WriteFile(s.path, nil, 0o600))
				}
				if some("look") > 2 {
					resume()
					s.read(100)
				}
				s.write(some("late lines"))
				s.reopen()
			},
			"read": func(*rapid.T) { resume(); s.read(some("most")) },
			"wait": func(*rapid.T) { s.now = s.now.Add(2 * time.Minute) },
			"stop": func(*rapid.T) {
				if stopped == nil {
					stopped = new(s.tail.Place())
					s.tail.Close()
				}
			},
		})
		resume()
		s.write(1)
		s.read(s.written + 1)
		var want []string
		for n := range s.written {
			want = append(want, fmt.Sprintf("/%05d", n))
		}
		if slices.Sort(s.got); !slices.Equal(s.got, want) || s.told != nil {
			rt.Fatalf("of %d lines, got %v, and was told %q", s.written, s.got, s.told)
		}
	})
}

func TestALogThatIsGoneIsToldOf(t *testing.T) {
	s := newScene(t.TempDir())
	defer s.close()
	s.write(2)
	s.read(10)
	s.write(1)
	check(os.Rename(s.path, filepath.Join(filepath.Dir(s.path), "access-8080.log")))
	s.reopen()
	s.write(1)
	s.restart()
	s.read(10)
	if got := fmt.Sprint(s.got, s.told); !strings.HasPrefix(got, "[/00000 /00001 /00003] [lines may be missing") || !strings.HasSuffix(got, "up to line 2]") {
		t.Error(got)
	}
}
