package words

import (
	"fmt"

	"example.org/commons/api"
)

// FilterRun says what a filter has found among past posts.
func FilterRun(r api.FilterRun) string {
	text := fmt.Sprintf("%d of %s matched, and %d joined the moderation queue.", r.Matched, Count(r.Checked, "past post"), r.Queued)
	switch {
	case !r.Done:
		return "Still running. So far " + text
	case r.Left > 0:
		return text + fmt.Sprintf(" That is the most for one run: run it again for the other %d.", r.Left)
	}
	return text
}
