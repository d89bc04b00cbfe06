package govern

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"example.org/commons/api"
)

// declared is what a file can say of a space, a board, a resource or a route.
type declared struct {
	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	Archived    bool            `json:"archived,omitempty"`
	Retain      api.Duration    `json:"retain,omitempty"`
	TTL         api.Duration    `json:"ttl,omitempty"`
	Stewards    []string        `json:"stewards,omitempty"`
	Limits      api.SpaceLimits `json:"limits,omitzero"`
	*api.Policy
	*api.RouteSettings
}

func (d declared) fields() (fields map[string]json.RawMessage, err error) {
	data, err := json.Marshal(d)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &fields)
	return fields, err
}

func difference(before, after declared) (changes []api.FieldChange, err error) {
	from, err := before.fields()
	if err != nil {
		return nil, err
	}
	to, err := after.fields()
	if err != nil {
		return nil, err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !bytes.Equal(from[name], to[name]) {
			changes = append(changes, api.FieldChange{Field: name, From: from[name], To: to[name]})
		}
	}
	return changes, nil
}
