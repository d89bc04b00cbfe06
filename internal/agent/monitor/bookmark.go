package monitor

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"example.org/commons/api"
	"example.org/commons/internal/agent/logtail"
)

// bookmark is what the monitor of an access log keeps between runs.
type bookmark struct {
	Resource   string              `json:"resource"`
	Place      logtail.Place       `json:"place"`      // after Unsent
	Understood bool                `json:"understood"` // some line was in a known format
	Unsent     []api.LoggedRequest `json:"unsent,omitempty"`
	Key        string              `json:"key,omitempty"`

	stateFile
}

func openBookmark(path, server, resource, log string) (b *bookmark, err error) {
	resource = strings.ToLower(strings.TrimSpace(resource))
	if log, err = filepath.Abs(log); err != nil {
		return nil, err
	}
	b = &bookmark{}
	if b.stateFile, err = openState(path, "access-logs", server, resource, log); err != nil {
		return nil, err
	}
	if err := b.load(resource); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bookmark) load(resource string) error {
	saved, err := b.read()
	if err != nil || len(saved) == 0 {
		b.Resource = resource
		return err
	}
	if json.Unmarshal(saved, b) != nil || b.Resource != resource {
		return api.Errorf(api.CodeInvalid, "%s is not the saved place of a monitor of %s", b.path, resource).
			WithHint("Give another --state FILE. The log is then sent from its start.")
	}
	return nil
}

func (b *bookmark) save() error { return b.write(b) }
