//go:build unix

package files

import "golang.org/x/sys/unix"

// Space gives the room that is left for this user on a folder's disk, and the disk's size.
func Space(dir string) (free, total uint64, err error) {
	var fs unix.Statfs_t
	err = unix.Statfs(dir, &fs)
	return fs.Bavail * uint64(fs.Bsize), fs.Blocks * uint64(fs.Bsize), err
}
