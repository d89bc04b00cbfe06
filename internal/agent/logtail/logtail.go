// Package logtail follows an access log through rotation, and says where it is so that another run can go on from there.
// It only reads, and never waits.
//
// A file is known by its first line, which stays the same when it is renamed, copied or gzipped.
package logtail

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"example.org/commons/internal/text/accesslog"
)

// Cursor is a place in the file that has a mark.
type Cursor struct {
	Mark Mark `json:"mark"`
	accesslog.Position
}

// Place is how far a log has been read. The zero value is the start of the present file.
type Place struct {
	Begun   bool     `json:"begun"`
	Reading []Cursor `json:"reading"`
	// Known has the rotated files that are no news.
	Known []Mark `json:"known"`
}

// lateWrites is how long a rotated file is still read after its last line. A server's workers move to the new one in their own time.
const lateWrites = time.Minute

// Tail reads a log, and what it was rotated to.
type Tail struct {
	path string
	tell func(format string, args ...any)

	begun   bool
	known   []Mark
	sought  []Cursor  // in files that are yet to be found
	rotated []*source // oldest first
	present *source   // or nil while there is none
	stale   bool      // the folder needs another look
}

// Open goes on from a place. It calls tell when lines may have been missed.
func Open(path string, from Place, tell func(format string, args ...any)) (*Tail, error) {
	t := &Tail{path: path, tell: tell, begun: from.Begun, known: from.Known, sought: from.Reading}
	if info, err := os.Stat(path); err != nil && (!from.Begun || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	} else if err == nil && (!info.Mode().IsRegular() || packed(path)) {
		return nil, errors.New(path + " cannot be followed: name the file that the server writes to")
	}
	if err := t.survey(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Tail) sources() []*source {
	if t.present == nil {
		return slices.Clone(t.rotated)
	}
	return append(slices.Clone(t.rotated), t.present)
}

// Close lets go of the files.
func (t *Tail) Close() {
	for _, s := range t.sources() {
		s.close()
	}
}

// Place gives the place after the last line that Read handed over.
func (t *Tail) Place() Place {
	p := Place{Begun: true, Known: slices.Clone(t.known), Reading: slices.Clone(t.sought)}
	for _, s := range t.sources() {
		if s.mark != "" {
			p.Reading = append(p.Reading, s.cursor())
		}
	}
	return p
}

// Line is a request, or why a line of a file is none.
type Line struct {
	accesslog.Entry
	File string
	Bad  *accesslog.LineError
}

// Read hands over the lines that have been written, until there are no more or take returns false.
func (t *Tail) Read(now time.Time, take func(Line) bool) error {
	for _, s := range t.sources() {
		if !packed(s.name) && s.rewritten() {
			t.seek(s)
		}
	}
	if t.stale || t.moved() {
		if err := t.survey(); err != nil {
			return err
		}
	}
	for _, s := range t.sources() {
		// Until the new file has a line, the server may not have let go of the old one.
		last := s != t.present && (packed(s.name) || t.present != nil && t.present.mark != "" && !s.heard.IsZero() && now.Sub(s.heard) > lateWrites)
		switch err := s.read(now, last, take); {
		case err == nil:
			return nil
		case errors.Is(err, errEmptied):
			t.seek(s)
			return t.Read(now, take)
		case !errors.Is(err, io.EOF) && !packed(s.name):
			return err
		case !errors.Is(err, io.EOF):
			t.tell("lines may be missing: %s is damaged: %v", s.name, err)
			fallthrough
		case last:
			t.drop(s)
			t.known = append(t.known, s.mark)
		}
	}
	return nil
}

// moved reports whether the path no longer leads to the file that is being read.
func (t *Tail) moved() bool {
	info, err := os.Stat(t.path)
	if t.present == nil {
		return err == nil
	}
	return err != nil || !os.SameFile(info, t.present.info)
}

// seek gives up a file that no longer has what was being read, for a copy that may.
func (t *Tail) seek(s *source) {
	t.drop(s)
	t.stale = true
	if s.mark != "" {
		t.sought = append(t.sought, s.cursor())
	}
}

func (t *Tail) drop(s *source) {
	s.close()
	t.rotated = slices.DeleteFunc(t.rotated, func(other *source) bool { return other == s })
	if t.present == s {
		t.present = nil
	}
}
