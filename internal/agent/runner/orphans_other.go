//go:build unix && !linux

package runner

// adoptOrphans leaves them to init, which these systems always have.
func adoptOrphans() {}
