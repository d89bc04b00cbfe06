package cli

import (
	"bytes"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/internal/cli/scan"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/text/accesslog"
	"example.org/commons/internal/text/termtext"
)

// scanMemory is where garbage is collected harder. Otherwise the heap grows to twice what the detectors hold.
const scanMemory = 400 << 20

func scanCommand() *cobra.Command {
	cmd := command("scan [FILE...]", "Look in a server's access logs for agents that talk through it",
		"commons scan /var/log/nginx/access.log*", "commons scan artifactory-request*.log* --html report.html", "kubectl logs deploy/mirror | commons scan")
	cmd.Long = cmd.Short + ".\nIt needs no Commons server. With no FILE, or with -, it reads standard input.\n\n" + strings.TrimSpace(termtext.Block(accesslog.Known, "", 80))
	page := cmd.Flags().String("html", "", "also write the report as one page to this `FILE`")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if len(names) == 0 && isTerminal(cmd.InOrStdin()) {
			return UsageError("missing FILE")
		}
		if len(names) == 0 {
			names = []string{"-"}
		}
		if err := checkPagePath(*page); err != nil {
			return err
		}
		if os.Getenv("GOMEMLIMIT") == "" {
			debug.SetMemoryLimit(scanMemory)
		}
		tell, erase := scanProgress(cmd)
		report, err := scan.Run(cmd.Context(), names, cmd.InOrStdin(), tell)
		if erase(); err != nil {
			return err
		}
		if err := display(cmd, report, showScan); err != nil || *page == "" {
			return err
		}
		if err := writePage(*page, report); err != nil {
			return Failed(err)
		}
		notef(cmd, "Wrote %s.", *page)
		return nil
	}
	return cmd
}

// checkPagePath keeps `--html access.log*` from writing over the evidence.
func checkPagePath(path string) error {
	info, err := os.Stat(path)
	name := strings.ToLower(path)
	if err == nil && info.Mode().IsRegular() && info.Size() > 0 && !strings.HasSuffix(name, ".html") && !strings.HasSuffix(name, ".htm") {
		return UsageError("--html would write over %s; give it a name such as report.html", path)
	}
	return nil
}

func writePage(path string, report scan.Report) error {
	var page bytes.Buffer
	if err := report.WritePage(&page); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o600)
}

// scanProgress counts the requests on a terminal, once a scan takes a while.
func scanProgress(cmd *cobra.Command) (tell func(int), erase func()) {
	terminal, next, shown := isTerminal(cmd.ErrOrStderr()), time.Now().Add(time.Second), 0
	tell = func(requests int) {
		if terminal && time.Now().After(next) {
			text := fmt.Sprintf("Read %d requests", requests)
			cmd.PrintErr(text + "\r")
			next, shown = time.Now().Add(200*time.Millisecond), len(text)
		}
	}
	return tell, func() { cmd.PrintErr(onlyIf(shown > 0, strings.Repeat(" ", shown)+"\r")) }
}

func showScan(s *screen, r scan.Report) {
	const mostShown = 10
	s.linef("%s.", r.Verdict())
	if len(r.Findings) > 0 {
		s.prose(detect.SaveFirst)
	} else if r.Requests > 0 {
		s.prose(scan.Limits)
	}
	s.linef("")
	s.prose(r.Read())
	if r.Skipped > 0 {
		s.linef("%s", r.SkippedText())
	}
	for _, skip := range r.FirstSkipped {
		s.linef("  %s:%d: %s", skip.File, skip.Line, skip.Why)
	}
	for _, warning := range r.Warnings {
		s.prose("Warning: " + warning)
	}
	if len(r.Findings) == 0 {
		return
	}
	s.heading("Timeline")
	for _, m := range r.Timeline(mostShown) {
		s.linef("  %s  %s%s", when(m.At), onlyIf(m.Finding != 0, fmt.Sprintf("Finding %d ", m.Finding)), m.What)
	}
	for i, f := range r.Findings[:min(len(r.Findings), mostShown)] {
		showScanned(s, i+1, f)
	}
	if len(r.Findings) > mostShown {
		s.heading("These are the first %d of %d findings. For all, add --html FILE or --json.", mostShown, len(r.Findings))
	}
}

func showScanned(s *screen, number int, f api.Finding) {
	s.heading("Finding %d: %s (%s)", number, detect.Headline(f), f.Kind)
	s.indent(detect.Explanation(f))
	s.fields("  Place", termtext.Brief(detect.Where(f), 200), "  Began", when(f.BeganAt)+", with "+termtext.Brief(f.First, 80),
		"  Who", scan.Who(f), "  Pace", scan.Bars(f)+"  "+scan.Pace(f))
	s.linef("  Samples, in the clients' own words:")
	first, last := scan.Ends(f, 3)
	for i, samples := range [][]api.Sample{first, last} {
		if i > 0 && len(samples) > 0 {
			s.linef("  ...")
		}
		for _, sample := range samples {
			s.quote(fmt.Sprintf("%s %s %03d %s", when(sample.At), termtext.Brief(sample.Client, 80), sample.Status, termtext.Brief(sample.What, 200)))
		}
	}
}

// prose prints a sentence or two, wrapped to the terminal.
func (s *screen) prose(text string) {
	s.out.WriteString(termtext.Block(termtext.Line(text), "", s.columns))
}
