package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.org/commons/internal/text/termtext"
)

// screen gathers output for people. Each of its methods escapes control
// characters, so no caller has to know which text is someone else's.
type screen struct {
	out     bytes.Buffer
	notes   []string
	columns int // 0 unless the output is a terminal
}

// Print writes v as JSON if --json was given, and otherwise the lines of text.
func Print(cmd *cobra.Command, v any, text string) error {
	return display(cmd, v, func(s *screen, _ any) { s.out.WriteString(termtext.Block(text, "", 0)) })
}

func display[T any](cmd *cobra.Command, v T, show func(*screen, T)) error {
	if switchedOn(cmd, "json") {
		return printJSON(cmd, v)
	}
	var s screen
	if columns, _, err := term.GetSize(descriptor(cmd.OutOrStdout())); err == nil {
		s.columns = columns
	}
	show(&s, v)
	_, err := s.out.WriteTo(cmd.OutOrStdout())
	for _, note := range s.notes {
		notef(cmd, "%s", note)
	}
	return err
}

// printJSON writes v on one line.
func printJSON(cmd *cobra.Command, v any) error {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return err
	}
	_, err := cmd.OutOrStdout().Write(termtext.JSON(buf.Bytes()))
	return err
}

// notef writes one line to standard error.
func notef(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln(termtext.Line(fmt.Sprintf(format, args...)))
}

func (s *screen) linef(format string, args ...any) {
	s.out.WriteString(termtext.Line(fmt.Sprintf(format, args...)) + "\n")
}

// notef adds a line for standard error, which a pipe or $(…) does not catch.
func (s *screen) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// quote sets a principal's words behind a margin that nothing of the server's has.
func (s *screen) quote(text string) { s.out.WriteString(termtext.Block(text, "  | ", s.columns)) }

// indent sets the server's words, which may cite a principal's, off the left edge.
func (s *screen) indent(text string) {
	s.out.WriteString(termtext.Block(termtext.Line(text), "  ", s.columns))
}

// heading starts a part, after an empty line unless it is the first.
func (s *screen) heading(format string, args ...any) {
	if s.out.Len() > 0 {
		s.linef("")
	}
	s.linef(format, args...)
}

func (s *screen) align(rows [][]string) {
	w := tabwriter.NewWriter(&s.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = termtext.Line(cmp.Or(cell, "-"))
		}
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t")) // a buffer takes everything
	}
	_ = w.Flush()
}

// fields prints names and values in turn, and leaves out a pair with no value.
func (s *screen) fields(pairs ...string) {
	var rows [][]string
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			rows = append(rows, []string{pairs[i] + ":", pairs[i+1]})
		}
	}
	s.align(rows)
}

// table prints a row for each item under the header's words.
func table[T any](s *screen, things, header string, items []T, row func(T) []string) {
	if len(items) == 0 {
		s.notef("No %s.", things)
		return
	}
	rows := [][]string{strings.Fields(header)}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	s.align(rows)
}

// when writes a time in UTC, as the server's own messages do.
func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04:05Z")
}

func id(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func commas(items []string) string { return strings.Join(items, ", ") }

func brief(text string) string { return termtext.Brief(text, 60) }

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// progress gives a function that tells of long work on standard error: in place
// on a terminal, and otherwise in a line now and then.
func progress(cmd *cobra.Command, doing string) func(done, total int64) {
	every, format := 2*time.Second, "%s %d of %d\n"
	terminal := isTerminal(cmd.ErrOrStderr())
	if terminal {
		every, format = 100*time.Millisecond, "%s %d of %d\r"
	}
	var last time.Time
	return func(done, total int64) {
		if last.IsZero() && done >= total {
			return
		}
		if done >= total {
			cmd.PrintErrf("%s %d of %d\n", doing, done, total)
			last = time.Time{}
		} else if time.Since(last) >= every {
			cmd.PrintErrf(format, doing, done, total)
			last = time.Now()
		}
	}
}
