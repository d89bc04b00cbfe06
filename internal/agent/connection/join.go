package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/agent/worktree"
)

func lockFile(tree worktree.Tree) string { return filepath.Join(Dir(tree), "join.lock") }

// Join gives a tree its agent, through the invite of a client, unless it has one.
func (r Repo) Join(ctx context.Context, tree worktree.Tree, program string) (credentials.Credential, error) {
	// A program starts its hook and its MCP server side by side.
	lock := flock.New(lockFile(tree))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return credentials.Credential{}, fault.Within(err, "this working tree has no agent yet")
	}
	defer func() { _ = lock.Unlock() }()
	if who, err := recorded(tree); !errors.Is(err, credentials.ErrNone) {
		return who, err
	}
	var made api.Spawned
	server := client.New(r.URL, "", client.WithRetries(0))
	err := UnderFreeName(NameFrom(program, filepath.Base(tree.Root)), func(name string) (err error) {
		made, err = client.Call(ctx, server, api.Join, api.JoinRequest{Code: r.Invites[program].Code, Name: name, Labels: api.Labels{Program: program}})
		return err
	})
	if err != nil {
		return credentials.Credential{}, api.Errorf(cmp.Or(api.CodeOf(err), api.CodeUnavailable), "this working tree has no agent yet, and cannot get one: %v", err).
			WithHint("See what is wrong with: commons doctor")
	}
	if err := record(tree, credentials.Credential{URL: r.URL, Name: made.Name, Token: made.Token}); err != nil {
		return credentials.Credential{}, err
	}
	return recorded(tree)
}

var notInName = regexp.MustCompile(`[^a-z0-9._-]+`)

// NameFrom makes a name of a folder's, with room for a number after it.
func NameFrom(words ...string) string {
	name := notInName.ReplaceAllString(strings.ToLower(strings.Join(words, "-")), "-")
	return strings.Trim(name[:min(len(name), 55)], "._-")
}

// UnderFreeName calls create with name, and with a number after it while that is taken.
// After the first few the numbers are random, so that a much-used name takes a hook no longer.
func UnderFreeName(name string, create func(name string) error) error {
	const inOrder, most = 9, 20
	err := create(name)
	for try := 2; api.CodeOf(err) == api.CodeNameTaken && try < most; try++ {
		n := try
		if try > inOrder {
			n += rand.IntN(1_000_000) //nolint:gosec // It need only be free.
		}
		err = create(fmt.Sprintf("%s-%d", name, n))
	}
	return err
}
