package logtail

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.org/commons/internal/text/accesslog"
)

// survey finds the present file, the files that were being read, and those that have come and gone unseen.
func (t *Tail) survey() error {
	if t.present != nil && t.moved() {
		t.rotated, t.present = append(t.rotated, t.present), nil
	}
	if t.present == nil {
		if err := t.openPresent(); err != nil {
			return err
		}
	}
	names, err := rotatedNames(t.path)
	if err != nil {
		return err
	}
	var known []Mark
	for _, name := range names {
		s, err := openSource(name)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) && t.begun {
				t.tell("lines may be missing: %v", err)
			}
			continue
		}
		if known = append(known, s.mark); !t.adopt(s) {
			s.close()
		}
	}
	for _, lost := range t.sought {
		t.tell("lines may be missing: the file that %s was rotated to is not beside it, and was read up to line %d", t.path, lost.Line)
	}
	// A file that is being renamed can be missed by one look at the folder, so marks are kept for a while.
	const spare = 100
	gone := slices.DeleteFunc(t.known, func(m Mark) bool { return slices.Contains(known, m) })
	t.known = slices.Concat(gone[max(0, len(gone)-spare):], known)
	t.begun, t.sought, t.stale = true, nil, false
	return nil
}

func (t *Tail) openPresent() error {
	s, err := openSource(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if i := slices.IndexFunc(t.rotated, func(r *source) bool { return os.SameFile(r.info, s.info) }); i >= 0 { // it was moved back
		s.close()
		t.present = t.rotated[i]
		t.rotated = slices.Delete(t.rotated, i, i+1)
		return nil
	}
	var at accesslog.Position
	if !t.stale { // if it was emptied, a like first line means nothing
		at, _ = t.find(s)
	}
	s.begin(at)
	t.present = s
	return nil
}

// find gives where to go on in a file that is sought.
func (t *Tail) find(s *source) (at accesslog.Position, found bool) {
	i := slices.IndexFunc(t.sought, func(c Cursor) bool { return c.Mark == s.mark && (packed(s.name) || c.Offset <= s.info.Size()) })
	if i < 0 {
		return at, false
	}
	at = t.sought[i].Position
	t.sought = slices.Delete(slices.Clone(t.sought), i, i+1)
	return at, true
}

// adopt starts to read a rotated file, if it has lines that are yet to be read.
func (t *Tail) adopt(s *source) bool {
	at, sought := t.find(s)
	isOpen := slices.ContainsFunc(t.sources(), func(o *source) bool { return os.SameFile(o.info, s.info) || o.mark == s.mark && s.mark != "" })
	// One with no line yet may still get some, and is then looked at again.
	if !sought && (isOpen || !t.begun || s.mark != "" && slices.Contains(t.known, s.mark)) {
		return false
	}
	s.begin(at)
	t.rotated = append(t.rotated, s)
	return true
}

// rotatedNames gives the files that rotation has made of a log, oldest first. Of access.log,
// they are such as access.log.1, access.log-20300131.gz and access-2030-01-31T10-00-00.000.log, but not access-8080.log.
func rotatedNames(path string) ([]string, error) {
	folder, base := filepath.Dir(path), filepath.Base(path)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	const date = `[-._]20\d\d-?\d\d-?\d\d[\dTZ:._-]*(size|time)?`
	ext := filepath.Ext(base)
	whole, stem := regexp.QuoteMeta(base), regexp.QuoteMeta(strings.TrimSuffix(base, ext))
	pattern, err := regexp.Compile(`^(` + whole + `(\.\d+|\.old|` + date + `)|` + stem + `(\.\d{1,3}|` + date + `)` + regexp.QuoteMeta(ext) + `)(\.gz)?$`)
	if err != nil {
		return nil, err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		// While both are there, the gzipped one is still being written.
		plain, isPacked := strings.CutSuffix(entry.Name(), ".gz")
		if !pattern.MatchString(entry.Name()) || isPacked && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == plain }) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int {
		return cmp.Or(a.ModTime().Compare(b.ModTime()), cmp.Compare(b.Name(), a.Name()))
	})
	names := make([]string, len(files))
	for i, info := range files {
		names[i] = filepath.Join(folder, info.Name())
	}
	return names, nil
}
