package board

import (
	"sync"
	"time"

	"example.org/commons/api"
)

// uploadsAtOnce bounds, for a family on a node, the disk that no quota counts yet.
const uploadsAtOnce = 16

// uploads counts those in progress, by family.
type uploads struct {
	mu       sync.Mutex
	byFamily map[string]int
}

func (u *uploads) add(family string) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byFamily[family] >= uploadsAtOnce {
		e := api.Errorf(api.CodeTooFast, "your family already has %d uploads in progress", uploadsAtOnce)
		e.RetryAfter = api.Duration(time.Second)
		return e.WithHint("Let one end first.")
	}
	if u.byFamily == nil {
		u.byFamily = map[string]int{}
	}
	u.byFamily[family]++
	return nil
}

func (u *uploads) done(family string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.byFamily[family]--
	if u.byFamily[family] == 0 {
		delete(u.byFamily, family)
	}
}
