package worktree

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Name is what a resource calls the repository: its origin without any
// credentials, which every clone shares, or else its folder.
func (t Tree) Name(ctx context.Context) string {
	if origin, err := Git(ctx, t.Root, "config", "remote.origin.url"); err == nil && strings.Contains(origin, ":") && !filepath.IsAbs(origin) {
		return address(origin)
	}
	return t.Home()
}

// Is reports whether name stands for the tree's repository. It may be its
// folder, that folder's name, or the address of a remote or the end of one.
func (t Tree) Is(name string) bool { return t.Names()(name) }

// Names gives Is for many names, reading the remotes once.
func (t Tree) Names() func(name string) bool {
	home, remotes := t.Home(), sync.OnceValue(t.remotes)
	return func(name string) bool {
		if name == "" {
			return false
		}
		if filepath.IsAbs(name) && isOneOf(name, home, t.Root) || name == filepath.Base(home) {
			return true
		}
		end := "/" + address(name)
		return slices.ContainsFunc(remotes(), func(remote string) bool { return strings.HasSuffix(remote, end) })
	}
}

// isOneOf reports whether path leads to one of some folders.
func isOneOf(path string, folders ...string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(folders, func(folder string) bool {
		other, err := os.Stat(folder)
		return err == nil && os.SameFile(info, other)
	})
}

// remotes gives their addresses, each after a slash.
func (t Tree) remotes() (addresses []string) {
	config, _ := os.ReadFile(filepath.Join(t.Common, "config")) // without it there are no remotes
	for _, m := range regexp.MustCompile(`(?mi)^\s*url\s*=\s*"?([^"\r\n]+)`).FindAllStringSubmatch(submodules().ReplaceAllString(string(config), ""), -1) {
		addresses = append(addresses, "/"+address(m[1]))
	}
	return addresses
}

func submodules() *regexp.Regexp { return regexp.MustCompile(`\[submodule [^\[]*`) }

// address gives host/path, however a remote is written.
func address(remote string) string {
	remote = strings.TrimSpace(remote)
	if u, err := url.Parse(remote); err == nil && strings.Contains(remote, "://") {
		remote = u.Hostname() + u.Path
	} else {
		remote = strings.Replace(remote[strings.LastIndex(remote, "@")+1:], ":", "/", 1)
	}
	return strings.TrimSuffix(strings.Trim(strings.ToLower(remote), "/"), ".git")
}

// trunks are the branches into which work is merged.
func (t Tree) trunks() []string {
	names := []string{"main", "master", "trunk"}
	if data, err := os.ReadFile(filepath.Join(t.Common, "refs/remotes/origin/HEAD")); err == nil {
		names = []string{strings.TrimPrefix(strings.TrimSpace(string(data)), "ref: refs/remotes/origin/")}
	}
	var refs []string
	for _, name := range names {
		refs = append(refs, "refs/heads/"+name, "refs/remotes/origin/"+name)
	}
	return refs
}

// TrunkFiles are the files of which one changes when a trunk moves.
func (t Tree) TrunkFiles() (files []string) {
	for _, name := range append(t.trunks(), "packed-refs", "reftable/tables.list") {
		files = append(files, filepath.Join(t.Common, name))
	}
	return files
}

// Merged gives those of paths in which this tree has nothing that a trunk lacks.
func (t Tree) Merged(ctx context.Context, paths []string) (merged []string, err error) {
	refs, err := Git(ctx, t.Root, append([]string{"for-each-ref", "--format=%(refname)"}, t.trunks()...)...)
	if err != nil {
		return nil, err
	}
	status, err := Git(ctx, t.Root, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	for ref := range strings.FieldsSeq(refs) {
		// A squashed branch is still ahead, but no different. A merged one may differ, as the trunk goes on.
		ahead, err := t.Changed(ctx, ref+"...HEAD")
		if err != nil {
			continue // they share no history
		}
		different, err := t.Changed(ctx, ref, "HEAD", "--")
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			dirty := slices.ContainsFunc(strings.Split(status, "\x00"), func(entry string) bool { return len(entry) > 3 && entry[3:] == path })
			if !dirty && (!slices.Contains(ahead, path) || !slices.Contains(different, path)) && !slices.Contains(merged, path) {
				merged = append(merged, path)
			}
		}
	}
	return merged, nil
}
