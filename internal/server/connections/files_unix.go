//go:build unix

package connections

import "golang.org/x/sys/unix"

// fileLimit gives the soft limit, which Go has raised as far as the hard one allows.
func fileLimit() int {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil || limit.Cur > mostFiles {
		return mostFiles
	}
	return int(limit.Cur)
}
