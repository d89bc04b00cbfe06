package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"example.org/commons/internal/cli"
)

func find(t *testing.T, root *cobra.Command, spelling string) *cobra.Command {
	t.Helper()
	cmd, rest, err := root.Find(strings.Fields(spelling))
	if err != nil || len(rest) > 0 {
		t.Fatalf("there is no command %s", spelling)
	}
	return cmd
}

// twins maps each older spelling, and those of its subcommands, to the listed one.
func twins(t *testing.T, root *cobra.Command) map[string]string {
	all := map[string]string{}
	for older, listed := range cli.OlderSpellings {
		all[older] = listed
		for _, sub := range find(t, root, older).Commands() {
			if _, own := cli.OlderSpellings[spelling(sub)]; !own && !sub.Hidden {
				all[spelling(sub)] = listed + " " + sub.Name()
			}
		}
	}
	return all
}

func TestAnOlderSpellingHasItsTwinsArgumentsAndFlags(t *testing.T) {
	describe := func(cmd *cobra.Command) string {
		return strings.TrimPrefix(cmd.Use, cmd.Name()) + "\n" + cmd.Short + "\n" + cmd.LocalFlags().FlagUsages()
	}
	root := cli.Root(local())
	all := twins(t, root)
	for older, listed := range all {
		was, is := find(t, root, older), find(t, root, listed)
		if isListed(was) || !isListed(is) {
			t.Errorf("the help must list %s, and not %s", listed, older)
		}
		if describe(was) != describe(is) {
			t.Errorf("%s is%s\nbut %s is%s", older, describe(was), listed, describe(is))
		}
	}
	for _, cmd := range root.Commands() {
		if cmd.Hidden && all[cmd.Name()] == "" && cmd.Name() != "version" {
			t.Errorf("%s is neither listed nor an older spelling", cmd.Name())
		}
	}
}

// TestAnOlderSpellingSendsWhatItsTwinSends types each example both ways, at a server that refuses all.
func TestAnOlderSpellingSendsWhatItsTwinSends(t *testing.T) {
	requests := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- fmt.Sprintf("%s %s %s", r.Method, r.URL, body)
		http.Error(w, "no", http.StatusForbidden)
	}))
	defer server.Close()
	t.Chdir(t.TempDir())
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	t.Setenv("COMMONS_URL", server.URL)
	t.Setenv("COMMONS_TOKEN", "cmn_test")
	t.Setenv("COMMONS_INVITE", "code")
	typeIn := func(args []string) (sent []string, outcome string) {
		root := cli.Root(local())
		root.SetIn(strings.NewReader(""))
		root.SetOut(io.Discard)
		root.SetErr(io.Discard)
		root.SetArgs(args)
		err := root.ExecuteContext(t.Context())
		for len(requests) > 0 {
			sent = append(sent, <-requests)
		}
		return sent, fmt.Sprint(err)
	}

	// These act on this machine, so they are left to the transcripts.
	onMachine := []string{"server", "repo hook", "repo mcp"}
	root, compared := cli.Root(local()), 0
	for older, listed := range twins(t, root) {
		cmd := find(t, root, listed)
		if cmd.HasSubCommands() || slices.ContainsFunc(onMachine, func(prefix string) bool { return strings.HasPrefix(listed, prefix) }) {
			continue
		}
		for _, args := range examples(cmd) {
			rest := args[len(strings.Fields(listed)):]
			want, wantOutcome := typeIn(args)
			got, outcome := typeIn(append(strings.Fields(older), rest...))
			if !slices.Equal(got, want) || outcome != wantOutcome {
				t.Errorf("%s %q sent %q (%s), but %s sent %q (%s)", older, rest, got, outcome, listed, want, wantOutcome)
			}
			compared += len(want)
		}
	}
	if compared == 0 {
		t.Error("no example sent a request")
	}
}
