package policy_test

import (
	"math/rand/v2"
	"testing"

	"example.org/commons/internal/policy"
)

func TestADayOfSteadyChurnAtAnyRateIsNoWave(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, perMinute := range []float64{0.2, 1, 5, 40, 400} {
		var times []float64 // in minutes
		counts := make([]int, 24*60+1)
		for at := 0.0; at < 24*60; at += random.ExpFloat64() / perMinute {
			times = append(times, at)
			counts[int(at)]++
		}
		first, threshold := 0, 0
		for i, at := range times {
			for times[first] <= at-1 {
				first++
			}
			if minute := int(at); minute > 60 && (threshold == 0 || minute != int(times[i-1])) {
				threshold = policy.Unusual(5, policy.UsualRate(counts[minute-61:minute-1]))
			}
			if threshold > 0 && i-first+1 >= threshold {
				t.Fatalf("at %v a minute, %d in minute %.0f is a wave", perMinute, i-first+1, at)
			}
		}
		if limit := int(2.5*perMinute) + 15; threshold > limit {
			t.Errorf("at %v a minute, a wave would need %d", perMinute, threshold)
		}
	}
}
