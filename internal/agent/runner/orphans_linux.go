package runner

import "golang.org/x/sys/unix"

// adoptOrphans makes the command's orphans ours to reap. In a container with no
// init they would stay as zombies, and their group would never seem to end.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
