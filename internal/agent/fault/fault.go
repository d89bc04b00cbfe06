// Package fault says where an error arose without mixing a problem's detail
// and hint into one text, which nothing could part again.
package fault

import (
	"fmt"

	"example.org/commons/api"
)

// Within puts words before err's own. An *api.Error stays one, with its other fields.
func Within(err error, format string, args ...any) error {
	where := fmt.Sprintf(format, args...)
	problem, ok := err.(*api.Error) //nolint:errorlint // Taking a wrapped one would lose the wrapper's words.
	if !ok {
		return fmt.Errorf("%s: %w", where, err)
	}
	placed := *problem
	placed.Detail = where + ": " + problem.Detail
	return &placed
}
