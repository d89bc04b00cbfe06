// Package cli is the command line: it reads arguments, calls the server through
// package client, and prints the reply. It decides no rule, and must not import
// engine, store or server. Commands that touch a data folder come in through [Local].
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/storage/ledger"
)

// Local is what only the program around this package can do.
type Local struct {
	// Serve makes the command that runs the server.
	Serve func() *cobra.Command
	// Server makes the commands that go under the noun server, afresh at each call.
	Server func() []*cobra.Command
	// VerifyData checks the log in a data folder or database, and against a
	// saved checkpoint if there is one.
	VerifyData func(ctx context.Context, dataDir, database string, saved []byte, progress func(done, total int64)) (ledger.Report, error)
	// Version is what --version prints.
	Version string
}

// Main runs the command that args name, without the program's own name, and
// gives the exit status.
func Main(ctx context.Context, args []string, local Local) int {
	root := rootFor(args, local)
	root.SetArgs(append([]string{}, args...))
	// cobra does not tell its complaints about arguments from a command's failure.
	started := false
	walk(root, func(cmd *cobra.Command) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				started = true
				return run(cmd, args)
			}
		}
	})
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if !started {
		err = UsageError("%v", strings.Join(strings.Fields(err.Error()), " "))
	}
	return report(cmd, err)
}

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		walk(sub, visit)
	}
}

func switchedOn(cmd *cobra.Command, flag string) bool {
	on, err := cmd.Flags().GetBool(flag)
	return on && err == nil
}

// untilSignal is for a command that has something to do after Ctrl-C or TERM.
func untilSignal(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	if signal.Ignored(os.Interrupt) { // as in a script's background job
		return signal.NotifyContext(cmd.Context(), syscall.SIGTERM)
	}
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
}

func identify(cmd *cobra.Command) (credentials.Credential, error) {
	find := func() (credentials.Credential, error) { return connection.Find(cmd.Context()) }
	if switchedOn(cmd, "me") {
		find = credentials.Saved
	}
	found, err := find()
	if errors.Is(err, credentials.ErrNone) {
		err = api.Errorf(api.CodeUnauthenticated, "%v", err).
			WithHint("Set %s, or sign in with: commons login [URL] --token-file FILE", credentials.EnvToken)
	}
	return found, err
}

func connect(cmd *cobra.Command) (*client.Client, error) {
	found, err := identify(cmd)
	return newClient(cmd, found.URL, found.Token), err
}

// calledAt is the context key for the address that a command last made a client for.
type calledAt struct{}

// newClient notes the address, so that a failure can be told apart by where it happened.
func newClient(cmd *cobra.Command, url, token string, opts ...client.Option) *client.Client {
	cmd.SetContext(context.WithValue(cmd.Context(), calledAt{}, url))
	return client.New(url, token, append([]client.Option{client.WithSpace(chosenSpace(cmd))}, opts...)...)
}

// The exit statuses.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
	exitDenied = 3
)

// exitError ends a command with a status of its own choosing.
type exitError struct {
	status int
	cause  error // nil when there is nothing to say
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprint("exit status ", e.status)
	}
	return e.cause.Error()
}

// Failed ends a command that has printed its result with status 1, and says why on standard error.
func Failed(why error) error { return &exitError{status: exitFailed, cause: why} }

// UsageError makes an error that ends a command with status 2 and a pointer to its help.
func UsageError(format string, args ...any) error {
	return &usageError{fmt.Sprintf(format, args...)}
}

type usageError struct{ text string }

func (e *usageError) Error() string { return e.text }

// report explains err and gives the exit status for it. With --json the
// problem also goes to standard output, unless the command has had its say there.
func report(cmd *cobra.Command, err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		if exit.cause != nil {
			explain(cmd, asProblem(exit.cause))
		}
		return exit.status
	}
	problem, status := asProblem(err), exitFailed
	if problem.Denied() {
		status = exitDenied
	}
	if _, ok := errors.AsType[*usageError](err); ok {
		problem, status = api.Errorf(api.CodeInvalid, "%v", err).WithHint("See: %s --help", cmd.CommandPath()), exitUsage
	}
	if switchedOn(cmd, "json") {
		_ = printJSON(cmd, problem) // the same words follow on standard error
	}
	explain(cmd, problem)
	return status
}

func asProblem(err error) *api.Error {
	if problem, ok := errors.AsType[*api.Error](err); ok {
		whole := *problem
		if err != error(problem) { //nolint:errorlint // A wrapper's text has the hint in it already.
			whole.Detail, whole.Hint = err.Error(), ""
		}
		return &whole
	}
	if errors.Is(err, context.Canceled) {
		return api.Errorf(api.CodeInternal, "interrupted")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return api.Errorf(api.CodeInvalid, "%v", err)
	}
	return api.Errorf(api.CodeInternal, "%v", err)
}

func explain(cmd *cobra.Command, problem *api.Error) {
	adviseStart(cmd, problem)
	notef(cmd, "commons: %s", problem.Detail)
	if problem.Hint != "" {
		notef(cmd, "%s", problem.Hint)
	}
}
