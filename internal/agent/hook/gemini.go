package hook

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"

	"example.org/commons/internal/agent/worktree"
)

// geminiFile gives the file that one of Gemini's tools takes a path to mean. They
// drop an @ before it. With search, as in replace, a path that is not in the folder
// means the one file below it whose path ends so. With several the tool fails.
func geminiFile(ctx context.Context, dir, path string, search bool) string {
	exists := func(path string) bool {
		_, err := os.Lstat(worktree.From(dir, path))
		return err == nil
	}
	if first, _, _ := strings.Cut(filepath.ToSlash(path), "/"); strings.HasPrefix(path, "@") && !exists(first) {
		path = strings.TrimLeft(path[1:], `/\`)
	}
	if !search || filepath.IsAbs(path) || len(path) > longestPath || exists(path) {
		return path
	}
	listed, err := worktree.Git(ctx, cmp.Or(dir, "."), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return path
	}
	// Its search goes level by level and gives up early, so of several it may find just the nearest.
	found, depth := path, math.MaxInt
	for file := range strings.SplitSeq(listed, "\x00") {
		fits := filepath.Base(file) == filepath.Base(path) && strings.HasSuffix(file, filepath.ToSlash(path))
		if n := strings.Count(file, "/"); fits && n < depth && exists(file) {
			found, depth = file, n
		}
	}
	return found
}
