// Package finding owns what is found in the live traffic: running the detectors,
// keeping each finding beside its alert, and the operators' responses.
//
// What counts as a finding is in policy/detect.
package finding

import (
	"time"

	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/traffic"
)

// Feature gives the operations on findings, and the timed work that makes and ends them.
func Feature(recorder *traffic.Recorder, files *board.Files) engine.Feature {
	return engine.Feature{
		Operations: []engine.Operation{
			listFindings, getFinding, save(recorder, files), deny, write, suspend, reinstate, expect, watchAgain,
		},
		Chores: []engine.Chore{
			{Every: time.Second, Run: newWatcher().run},
			{Every: time.Minute, Run: engine.Sweep(goneQuiet, endQuiet)},
		},
	}
}
