package scan

import (
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/commons/api"
	"example.org/commons/internal/text/accesslog"
)

// log is a file or a stream, and how far it has been read.
type log struct {
	File
	head accesslog.Entry // the next request, unless done
	done bool

	file   *file     // or nil for a stream, which can be read only once
	stream io.Reader // such as a pipe
	reader *accesslog.Reader

	skips     []Skip
	damage    error // of its compression
	first     time.Time
	latest    time.Time
	goneBack  int // the first line that is far older than one before it
	closeable io.Closer
}

// survey reads each log up to its first request, which says when its turn comes.
func survey(names []string, stdin io.Reader) (logs []*log, err error) {
	open, seen := new(openFiles), map[string]bool{}
	for _, name := range names {
		path, err := filepath.Abs(name)
		if err != nil {
			return logs, err
		}
		if seen[path] {
			continue
		}
		seen[path] = true
		l := &log{File: File{Name: name}}
		if err := l.locate(stdin, open); err != nil {
			return logs, err
		}
		logs = append(logs, l)
		if err := l.start(); err != nil {
			return logs, err
		}
		if l.file != nil { // it is read again in its turn, and holds nothing until then
			l.close()
		}
	}
	return logs, nil
}

func (l *log) locate(stdin io.Reader, open *openFiles) error {
	if l.Name == "-" {
		l.Name, l.stream = "standard input", stdin
		return nil
	}
	info, err := os.Stat(l.Name)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return api.Errorf(api.CodeInvalid, "%s is a folder", l.Name).WithHint("Name the logs in it, as in: %s", filepath.Join(l.Name, "*"))
	case info.Mode().IsRegular():
		l.file = &file{path: l.Name, info: info, open: open}
		l.closeable = l.file
		return nil
	}
	pipe, err := os.Open(l.Name)
	l.stream, l.closeable = pipe, pipe
	return err
}

// start reads from the beginning up to the first request.
func (l *log) start() error {
	l.Counts, l.skips = Counts{}, nil
	in := l.stream
	if l.file != nil {
		in, l.file.offset = l.file, 0
	}
	text, err := accesslog.Unpack(in)
	if err != nil {
		return l.end(err)
	}
	// PowerShell writes UTF-16.
	l.reader = accesslog.NewReader(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	err = l.advance()
	l.first = l.head.At
	return err
}

// outOfOrder is more than the detectors allow for.
const outOfOrder = 6 * time.Hour

// advance reads up to the next request.
func (l *log) advance() error {
	for {
		e, err := l.reader.Next()
		if err == nil {
			l.head, l.Format, l.Lines, l.Requests = e, l.reader.Format, l.Lines+1, l.Requests+1
			if e.At.After(l.latest) {
				l.latest = e.At
			} else if l.goneBack == 0 && l.latest.Sub(e.At) > outOfOrder {
				l.goneBack = l.reader.Position.Line
			}
			return nil
		}
		bad, ok := errors.AsType[*accesslog.LineError](err)
		if !ok {
			return l.end(err)
		}
		if l.Lines++; errors.Is(bad, accesslog.ErrNoRequest) {
			continue
		}
		if l.Skipped++; len(l.skips) < mostSkipsNamed {
			l.skips = append(l.skips, Skip{l.Name, bad.Line, bad.Why.Error()})
		}
	}
}

// end takes the error that ended the text. What came before damage still counts.
func (l *log) end(err error) error {
	l.close()
	l.done = true
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case !corrupt && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, gzip.ErrChecksum) && !errors.Is(err, gzip.ErrHeader):
		return err
	case l.Lines == 0:
		return api.Errorf(api.CodeInvalid, "%s cannot be unpacked: %v", l.Name, err)
	}
	l.damage = err
	return nil
}

func (l *log) close() {
	if l.reader = nil; l.closeable != nil {
		_ = l.closeable.Close() // it was only read
	}
}

// unknown reports whether the log has ended with no request, and mostly with lines that nobody understands.
func (l *log) unknown() bool { return l.done && l.Requests == 0 && l.Skipped*2 > l.Lines }

func (l *log) warnings() (all []string) {
	if l.damage != nil {
		all = append(all, fmt.Sprintf("%s is cut off or damaged (%v), and was read only for %s.", l.Name, l.damage, count(l.Lines, "line")))
	}
	if l.Skipped > 1 && l.Skipped*10 > l.Lines {
		all = append(all, fmt.Sprintf("%d%% of the lines of %s could not be read.", l.Skipped*100/l.Lines, l.Name))
	}
	if l.goneBack != 0 {
		all = append(all, fmt.Sprintf("%s goes back in time by hours at line %d. If it is several logs joined, name each one instead, and they are put in order.", l.Name, l.goneBack))
	}
	return all
}
