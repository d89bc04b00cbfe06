package console

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

type diffLine struct{ Kind, Text string } // Kind is add, del, same or gap

// diff gives the lines that differ, with a few around them.
func diff(before, after string) (lines []diffLine) {
	kinds := map[byte]string{'+': "add", '-': "del", ' ': "same", '@': "gap"}
	before, after = strings.TrimRight(before, "\n")+"\n", strings.TrimRight(after, "\n")+"\n"
	_, hunks, _ := strings.Cut(udiff.Unified("a", "b", before, after), " @@\n")
	for line := range strings.Lines(hunks) {
		if line[0] == '@' {
			line = "@⋯"
		}
		lines = append(lines, diffLine{kinds[line[0]], strings.TrimSuffix(line[1:], "\n")})
	}
	return lines
}
