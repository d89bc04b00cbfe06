package policy_test

import (
	"testing"

	"example.org/commons/internal/policy"
)

func TestWhatAFillingDiskTakes(t *testing.T) {
	const mib, large, small = 1 << 20, 1 << 40, 8 << 20
	for _, c := range []struct {
		disk   policy.Disk
		lowest policy.Priority // that it takes
	}{
		{policy.Disk{}, policy.OfUpload},
		{policy.Disk{Free: 128 * mib, Total: large}, policy.OfUpload},
		{policy.Disk{Free: 128*mib - 1, Total: large}, policy.OfWork},
		{policy.Disk{Free: 64*mib - 1, Total: large}, policy.OfRelease},
		{policy.Disk{Free: 16*mib - 1, Total: large}, policy.OfStop},
		{policy.Disk{Free: 0, Total: large}, policy.OfStop},
		{policy.Disk{Free: 2 * mib, Total: small}, policy.OfUpload},
		{policy.Disk{Free: mib - 1, Total: small}, policy.OfRelease},
	} {
		for p := policy.OfUpload; p <= policy.OfStop; p++ {
			if err := c.disk.Takes(p, 0); (err == nil) != (p >= c.lowest) {
				t.Errorf("%+v, priority %d: got %v", c.disk, p, err)
			}
		}
	}
}
