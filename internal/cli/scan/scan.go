// Package scan runs the detectors over access logs, for `commons scan`. It needs no server, and changes no log.
package scan

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/text/accesslog"
	"example.org/commons/internal/text/secrets"
	"example.org/commons/internal/text/words"
)

// Counts says what became of the lines that are not blank. Those that are neither requests nor skipped are a server's other messages.
type Counts struct {
	Lines    int `json:"lines"`
	Skipped  int `json:"skipped"`
	Requests int `json:"requests"`
}

// File is what was read of one log.
type File struct {
	Name   string           `json:"name"`
	Format accesslog.Format `json:"format,omitempty"`
	Counts
}

// Skip is a line that could not be read.
type Skip struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Why  string `json:"why"`
}

// Report is the result of a scan. Secrets in it are masked.
type Report struct {
	Counts
	Findings     []api.Finding `json:"findings"`
	From         time.Time     `json:"from,omitzero"`
	Until        time.Time     `json:"until,omitzero"`
	Files        []File        `json:"files"`
	FirstSkipped []Skip        `json:"first_skipped,omitempty"`
	// Warnings say why something could have been missed.
	Warnings []string `json:"warnings,omitempty"`
}

// Run scans the logs of some names, of which "-" is stdin. It tells now and then how many requests it has read.
func Run(ctx context.Context, names []string, stdin io.Reader, progress func(requests int)) (Report, error) {
	logs, err := survey(names, stdin)
	defer func() {
		for _, l := range logs {
			l.close()
		}
	}()
	if err != nil {
		return Report{}, err
	}
	if err := refuseUnknown(logs, (*log).unknown); err != nil {
		return Report{}, err
	}

	// One core reads while another detects.
	batches := make(chan []accesslog.Entry, 4)
	go func() {
		defer close(batches)
		err = merge(ctx, logs, batches)
	}()
	var r Report
	var clients fewClients
	detector := detect.New()
	for batch := range batches {
		for _, e := range batch {
			r.cover(e.At)
			clients.add(e.Client)
			detector.Observe(detect.Item{
				At: e.At, Client: e.Client, Host: e.Host, Method: e.Method, Target: e.Target, Status: e.Status, Bytes: e.Bytes, Browser: detect.IsBrowser(e.Agent),
			})
		}
		r.Requests += len(batch)
		progress(r.Requests)
	}
	if err != nil {
		return Report{}, err
	}
	r.Findings = masked(detector.Findings())
	r.account(logs, clients)
	// What is found in a few lines is worth telling. That nothing is found in them is not.
	return r, refuseUnknown(logs, func(l *log) bool {
		return r.Requests == 0 && l.Lines > 0 || len(r.Findings) == 0 && l.Skipped*10 > l.Lines*9
	})
}

func refuseUnknown(logs []*log, unknown func(*log) bool) error {
	var names []string
	var lines, requests int
	for _, l := range logs {
		if unknown(l) {
			names, lines, requests = append(names, l.Name), lines+l.Lines, requests+l.Requests
		}
	}
	if names == nil {
		return nil
	}
	return api.Errorf(api.CodeInvalid, "%s: not an access log in a known format (%s in %s)",
		words.List(names, "and"), count(requests, "request"), count(lines, "line")).WithHint("%s", accesslog.Known)
}

func (r *Report) cover(at time.Time) {
	if r.From.IsZero() || at.Before(r.From) {
		r.From = at
	}
	if at.After(r.Until) {
		r.Until = at
	}
}

const (
	mostSkipsNamed = 5
	mostWarnings   = 10
)

func (r *Report) account(logs []*log, clients fewClients) {
	switch {
	case r.Requests == 0:
		r.Warnings = append(r.Warnings, "There are no requests to check.")
	case r.Requests >= 100 && len(clients) < enoughClients:
		r.Warnings = append(r.Warnings, fmt.Sprintf("All requests come from %s, and a board is found by its many. "+
			"If the server is behind a proxy, scan the proxy's log, or have the server log each client's own address.", count(len(clients), "client")))
	}
	for _, l := range logs {
		r.Files, r.Lines, r.Skipped = append(r.Files, l.File), r.Lines+l.Lines, r.Skipped+l.Skipped
		r.FirstSkipped = append(r.FirstSkipped, l.skips[:min(len(l.skips), mostSkipsNamed-len(r.FirstSkipped))]...)
		r.Warnings = append(r.Warnings, l.warnings()...)
	}
	if more := len(r.Warnings) - mostWarnings; more > 1 {
		r.Warnings = append(r.Warnings[:mostWarnings], fmt.Sprintf("There are %d more warnings.", more))
	}
}

const enoughClients = 3

// fewClients has the first clients, until they are enough.
type fewClients map[string]bool

func (f *fewClients) add(client string) {
	if *f == nil {
		*f = fewClients{}
	}
	if len(*f) < enoughClients {
		(*f)[client] = true
	}
}

func masked(findings []api.Finding) []api.Finding {
	for i := range findings {
		f := &findings[i]
		f.Host, f.Place, f.First = secrets.Mask(f.Host), secrets.Mask(f.Place), secrets.Mask(f.First)
		for j, p := range f.Participants {
			f.Participants[j].Client = secrets.Mask(p.Client)
		}
		for j, s := range f.Samples {
			f.Samples[j].Client, f.Samples[j].What = secrets.Mask(s.Client), maskedSample(s.What)
		}
	}
	return findings
}

// maskedSample also drops the end of a sample that the detectors may have cut, since half a secret is not recognised.
func maskedSample(what string) string {
	const mayBeCut, longestHalf = 400, 100
	text := secrets.Mask(what)
	if len(what) < mayBeCut {
		return text
	}
	end := max(strings.LastIndexAny(text, "/?&=]")+1, len(text)-longestHalf)
	return strings.ToValidUTF8(text[:end], "") + "…"
}
