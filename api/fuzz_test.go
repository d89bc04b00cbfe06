package api_test

import (
	"testing"

	"example.org/commons/api"
)

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90s", "1d12h", "1.5 hours", "36500d", "0.0000000001d", "10m0s", "1h0m10s", "1ms"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := api.ParseDuration(text)
		if err != nil {
			return
		}
		if again, err := api.ParseDuration(d.String()); d < 0 || err != nil || again != d {
			t.Errorf("%q is %d, written %q, and read back as %d (%v)", text, d, d.String(), again, err)
		}
	})
}
