package shellmatch

import "fmt"

// Variables, wrappers and lines within lines each multiply what there is to
// read, so all draw on one budget. It is in bytes, roughly those of memory.
const (
	longestLine = 256 << 10
	mostBytes   = 4 << 20
	wordCost    = 16 // beside its letters
	parseCost   = 4  // for each byte of a line
)

var (
	errTooLong = fmt.Errorf("the command is longer than the limit of %d KiB", longestLine>>10)
	errExpands = fmt.Errorf("the command expands past the limit of %d MiB", mostBytes>>20)
)

type budget struct{ spent int }

func (b *budget) exhausted() bool { return b.spent > mostBytes }

// spend reports whether the work may be done.
func (b *budget) spend(bytes int) bool {
	if !b.exhausted() {
		b.spent += bytes
	}
	return !b.exhausted()
}

// spendOn pays for a command, which each pattern will read.
func (b *budget) spendOn(args []string) bool {
	for _, arg := range args {
		b.spend(wordCost + len(arg))
	}
	return !b.exhausted()
}
