package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/hook"
	"example.org/commons/internal/agent/worktree"
)

func claimRelease() *cobra.Command {
	cmd := command("release [RESOURCE] [PATH]...", "Give up your claims, which commons lease list lists",
		"commons repo claim release", "commons repo claim release db.go", "commons repo claim release repo store")
	key := cmd.Flags().String("idempotency-key", "", "repeating the command with this `KEY` changes nothing more")
	var named api.ReleaseClaimsRequest
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		ended, err := client.Call(cmd.Context(), c, api.ReleaseClaims, named, client.WithIdempotencyKey(*key))
		if code := api.CodeOf(err); named.Resource != "" && (code == api.CodeNotFound || code == api.CodeInvalid) {
			ended, err = releaseFiles(cmd, c, cmd.Flags().Args(), *key, err)
		}
		if err != nil {
			return err
		}
		return display(cmd, ended, showClaims)
	}, nameArg(&named.Resource), laterArgs(&named.Paths))
}

// releaseFiles takes all of the arguments for paths. If the first is no file either, noResource stands.
func releaseFiles(cmd *cobra.Command, c *client.Client, args []string, key string, noResource error) (api.Claims, error) {
	in := api.ReleaseClaimsRequest{Paths: args}
	if tree, err := worktree.Find("."); err == nil {
		rules, err := client.Call(cmd.Context(), c, api.GetRules, api.None{})
		if err != nil {
			return api.Claims{}, err
		}
		// Another repository may have a file of the same name.
		if own := hook.RulesFor(tree, rules.Rules); len(own) == 1 {
			in.Resource = own[0].Resource
		}
		in.Paths = nil
		for _, arg := range args {
			in.Paths = append(in.Paths, pathInTree(tree, arg))
		}
	}
	ended, err := client.Call(cmd.Context(), c, api.ReleaseClaims, in, client.WithIdempotencyKey(key))
	if err == nil && len(ended.Leases) == 0 && !isThere(args[0]) {
		return ended, noResource
	}
	return ended, err
}

// pathInTree reads a path from the present folder, or from the tree's root if it is only there, as denials write it.
func pathInTree(tree worktree.Tree, arg string) string {
	if !isThere(arg) && isThere(filepath.Join(tree.Root, arg)) {
		return arg
	}
	if path, ok := tree.Within(arg); ok {
		return path
	}
	return arg
}

func isThere(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
