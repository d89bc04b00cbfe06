package policy

import (
	"testing"
	"time"
)

func TestLastIDAfterRestore(t *testing.T) {
	then := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		lastID int64
		now    time.Time
		want   int64 // 0 for a refusal
	}{
		"a first restore":              {412, then.Add(time.Second), 1893456001000000},
		"a later one":                  {1893456000000005, then.Add(time.Hour), 1893459600000000},
		"a clock that is behind":       {412, then, 0},
		"ids that are ahead of it":     {1893456009000000, then.Add(time.Second), 0},
		"a clock that would pass 2^53": {412, then.AddDate(230, 0, 0), 0},
	} {
		if got, err := LastIDAfterRestore(c.lastID, then, c.now); got != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%s: got %d, %v; want %d", name, got, err, c.want)
		}
	}
}
