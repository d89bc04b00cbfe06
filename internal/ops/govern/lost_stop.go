package govern

import (
	"strings"

	"example.org/commons/internal/engine"
)

// freezeForLostStops keeps agents from going on with what a person tried to stop, until an operator has looked.
func freezeForLostStops(w *engine.Writer, _ int64, lost engine.StopsLost) error {
	which := "the server's output says whose"
	if len(lost.Stops) > 0 {
		which = strings.Join(lost.Stops, ", ")
	}
	_, err := Freeze(w, "the server could not record a person's stop ("+which+"), which must be repeated before this freeze is lifted")
	return err
}
