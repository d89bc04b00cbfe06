package console

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

// export streams the events that the log's filters pick, oldest first.
func (s *console) export(v *visit) {
	format := strings.ToLower(v.r.URL.Query().Get("format"))
	start := map[string]func(io.Writer) func(api.Event) error{"jsonl": asLines, "csv": asCSV}[format]
	if start == nil {
		v.err = api.Invalid("format", "must be jsonl or csv")
	}
	in := v.logFilters()
	in.Limit = 1000
	list := must(v, api.ListEvents, in)
	if code := api.CodeOf(v.err); start != nil && (code == api.CodeInvalid || code == api.CodeNotFound) {
		v.err = nil // the log's page shows the mistyped filter in its form
		http.Redirect(v.w, v.r, "/log?"+v.r.URL.Query().Encode(), http.StatusSeeOther)
		return
	}
	if v.err != nil {
		return
	}
	for write := start(httpio.Attachment(v.w, "commons-log."+format)); v.err == nil; list = must(v, api.ListEvents, in) {
		for _, e := range list.Events {
			if write(e) != nil {
				return // the visitor has gone
			}
		}
		if in.Cursor = list.Next.Next; in.Cursor == "" {
			return
		}
	}
	panic(http.ErrAbortHandler) // so that half a log does not pass for all of it
}

func asLines(w io.Writer) func(api.Event) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false) // a leaf commits to the bytes of the details
	return func(e api.Event) error { return enc.Encode(e) }
}

func asCSV(w io.Writer) func(api.Event) error {
	rows := csv.NewWriter(w)
	write := func(cells ...string) error {
		for i := range cells {
			cells[i] = inert(cells[i])
		}
		return rows.WriteAll([][]string{cells})
	}
	_ = write("id", "time", "actor", "token", "action", "target", "details", "title", "body", "other_texts") // the first event fails too
	return func(e api.Event) error {
		var title, body string
		var others []string
		for _, t := range e.Texts {
			switch t.Name {
			case "title":
				title = t.Body
			case "body":
				body = t.Body
			default:
				others = append(others, t.Name+": "+t.Body)
			}
		}
		return write(strconv.FormatInt(e.ID, 10), e.Time.Format(time.RFC3339Nano), e.Actor, strconv.FormatInt(e.Token, 10),
			e.Action, e.Target, string(e.Details), title, body, strings.Join(others, "\n"))
	}
}

// inert keeps a spreadsheet from taking a cell for a formula.
func inert(cell string) string {
	start := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unseen(r) })
	if strings.IndexAny(start, "=+-@＝＋－＠") == 0 || strings.IndexAny(cell, "\t\r") == 0 {
		return "'" + cell
	}
	return cell
}
