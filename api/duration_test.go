package api_test

import (
	"testing"

	"example.org/commons/api"
)

func TestDurations(t *testing.T) {
	for in, want := range map[string]string{
		"90s": "1m30s", "15M": "15m", " 30d ": "30d", "1d12h": "36h", "1.5 hours": "1h30m", "10 min": "10m", "0": "0s", "250ms": "250ms",
		"": "", "60": "", "-5m": "", "5y": "", "99999d": "", "9999999999999h": "",
	} {
		d, err := api.ParseDuration(in)
		if (err != nil) != (want == "") || err == nil && d.String() != want {
			t.Errorf("%q gives %v, %v; want %q", in, d, err, want)
		}
	}
}
