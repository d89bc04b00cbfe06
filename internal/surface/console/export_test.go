package console

import (
	"maps"
	"slices"
)

// Actions gives the operations that have a form.
func Actions() []string { return slices.Sorted(maps.Keys(actions)) }
