package words

import (
	"fmt"

	"example.org/commons/api"
)

// Traffic sums up what was really done, in a sentence or two.
func Traffic(t api.TrafficTotals) string {
	text := fmt.Sprintf("%s and %s passed, and %s refused.", Count(int(t.Writes), "write"), Count(int(t.Reads), "read"), were(t.Refused))
	if t.InFlight > 0 {
		text += fmt.Sprintf(" %s cut in flight, and may have taken effect.", were(t.InFlight))
	}
	return text
}

func were(n int64) string {
	switch n {
	case 0:
		return "none was"
	case 1:
		return "1 was"
	}
	return fmt.Sprint(n, " were")
}
