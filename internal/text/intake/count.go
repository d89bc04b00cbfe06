package intake

import (
	"encoding/json"

	"example.org/commons/api"
)

// mostSignals is as in api.SignalBatch.
const mostSignals = 5000

// longest counts a list's items without building them, since {} in a list costs
// a hundred times its size. Of a field that comes twice, it keeps the greater count.
type longest int

func (n *longest) UnmarshalJSON(data []byte) error {
	var items []unread
	_ = json.Unmarshal(data, &items) // what is no list has no items
	*n = max(*n, longest(len(items)))
	return nil
}

func (n longest) check(field string) error {
	if n > mostSignals {
		return api.Invalid(field, "has more than %d items", mostSignals)
	}
	return nil
}

// unread stands for any value, and takes no memory.
type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }
