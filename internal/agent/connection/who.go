package connection

import (
	"context"
	"errors"
	"path/filepath"

	"example.org/commons/api"
	"example.org/commons/internal/agent/credentials"
	"example.org/commons/internal/agent/worktree"
)

// Agent gives COMMONS_TOKEN, or else the agent of the first of dirs that is
// connected for a program, and that folder. It makes the agent at first use.
// An empty program stands for any. Without an agent, the error is credentials.ErrNone.
func Agent(ctx context.Context, program string, dirs ...string) (who credentials.Credential, dir string, err error) {
	who, err = credentials.First(func() (credentials.Credential, error) {
		for _, candidate := range dirs {
			if candidate == "" {
				continue
			}
			if who, err := around(ctx, program, candidate); !errors.Is(err, credentials.ErrNone) {
				dir = candidate
				return who, err
			}
		}
		return credentials.Credential{}, credentials.ErrNone
	})
	return who, dir, err
}

// around looks in the tree that holds dir, and then in the trees around that one, as from a submodule.
func around(ctx context.Context, program, dir string) (credentials.Credential, error) {
	for {
		who, err := credentials.Around(dir)
		tree, treeErr := worktree.Find(dir)
		if errors.Is(treeErr, worktree.ErrNone) || err != nil && !errors.Is(err, credentials.ErrNone) {
			return who, err
		} else if treeErr != nil {
			return who, treeErr
		}
		if err != nil {
			who, err = ofTree(ctx, program, tree)
		} else if Given(tree) {
			_ = adopt(tree, who) // without a record it is only not retired by itself
		}
		if err == nil {
			Sweep(ctx, tree)
		}
		if dir = filepath.Dir(tree.Root); !errors.Is(err, credentials.ErrNone) || dir == tree.Root {
			return who, err
		}
	}
}

func ofTree(ctx context.Context, program string, tree worktree.Tree) (credentials.Credential, error) {
	repo, err := Load(tree)
	if err != nil {
		return credentials.Credential{}, err
	}
	if program == "" && len(repo.Invites) > 0 {
		program = repo.Clients()[0]
	}
	if _, connected := repo.Invites[program]; !connected {
		return credentials.Credential{}, credentials.ErrNone
	}
	if who, err := recorded(tree); !errors.Is(err, credentials.ErrNone) {
		return who, err
	}
	return repo.Join(ctx, tree, program)
}

// Acting gives the agent that a command acts as: under an agent's program that
// program's agent, wherever the command stands, and otherwise only COMMONS_TOKEN or
// the agent that the tree was given to. Without one, the error is credentials.ErrNone.
func Acting(ctx context.Context) (credentials.Credential, error) {
	if run, under := Under(); under {
		who, _, err := Agent(ctx, run.Program, run.Dirs(".")...)
		return who, err
	}
	if tree, err := worktree.Find("."); err == nil {
		Sweep(ctx, tree)
	}
	return credentials.First(func() (credentials.Credential, error) { return credentials.Around(".") })
}

// Find gives who a command acts as. Under an agent's program that is never the saved sign-in.
func Find(ctx context.Context) (credentials.Credential, error) {
	who, err := Acting(ctx)
	if !errors.Is(err, credentials.ErrNone) {
		return who, err
	}
	if run, under := Under(); under {
		return who, api.Errorf(api.CodeUnauthenticated, "this command runs under %s, which has no agent here, and it does not act as the person who signed in", run.Program).
			WithHint("Connect the repository with: commons connect %s. A person who typed this can add --me.", run.Program)
	}
	if _, treeErr := credentials.Around("."); treeErr == nil { // its token is for another server than COMMONS_URL
		return who, err
	}
	return credentials.Maker()
}
