package scan

import (
	_ "embed"
	"html/template"
	"io"

	"example.org/commons/api"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/text/termtext"
)

//go:embed page.html
var pageText string

// mostRows is how many clients, samples or files a table shows.
const mostRows = 100

type bar struct {
	api.Stretch
	X, Y, Height int // in a chart that is 100 high, and 10 wide for each
}

func barsOf(f api.Finding) []bar {
	bars, most := make([]bar, len(f.Timeline)), max(peak(f), 1)
	for i, s := range f.Timeline {
		height := (s.Requests*100 + most - 1) / most
		bars[i] = bar{s, i * 10, 100 - height, height}
	}
	return bars
}

type ends struct{ First, Last []api.Sample }

// WritePage writes the report as one page, which runs no script and loads nothing.
func (r Report) WritePage(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		// The template escapes markup, and text spells out what could reorder or hide other text.
		"text": termtext.Line,
		"when": when, "count": count, "who": Who, "pace": Pace, "bars": barsOf,
		"headline": detect.Headline, "explanation": detect.Explanation, "where": detect.Where,
		"saveFirst": func() string { return detect.SaveFirst },
		"limits":    func() string { return Limits },
		"number":    func(i int) int { return i + 1 },
		"width":     func(f api.Finding) int { return max(len(f.Timeline), 12) * 10 },
		"clients":   func(f api.Finding) []api.Participant { return f.Participants[:min(len(f.Participants), mostRows)] },
		"files":     func() []File { return r.Files[:min(len(r.Files), mostRows)] },
		"ends": func(f api.Finding) ends {
			first, last := Ends(f, 4)
			return ends{first, last}
		},
	}).Parse(pageText)
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}
