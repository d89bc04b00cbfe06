package engine

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"example.org/commons/internal/policy"
)

// meter keeps this node's count of each allowance.
type meter struct {
	mu      sync.Mutex
	buckets map[policy.Allowance]*rate.Limiter
}

func newMeter() *meter { return &meter{buckets: map[policy.Allowance]*rate.Limiter{}} }

func (m *meter) bucket(a policy.Allowance) *rate.Limiter {
	l := m.buckets[a]
	if l == nil {
		l = rate.NewLimiter(rate.Limit(a.PerMinute)/60, a.PerMinute)
		m.buckets[a] = l
	}
	return l
}

// charge counts a call before it may join the queue, or refuses it at no cost.
func (m *meter) charge(allowances []policy.Allowance, now time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range allowances {
		l := m.bucket(a)
		if left := l.TokensAt(now); left < 1 {
			return a.Spent(time.Duration((1 - left) / float64(l.Limit()) * float64(time.Second)))
		}
	}
	for _, a := range allowances {
		if !a.Fruitless {
			m.bucket(a).AllowN(now, 1)
		}
	}
	return nil
}

// chargeFruitless counts a call that came to nothing. Calls that were under way together may leave a debt.
func (m *meter) chargeFruitless(allowances []policy.Allowance, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range allowances {
		if a.Fruitless {
			m.bucket(a).ReserveN(now, 1)
		}
	}
}

// chargeMore counts a call as several more. It may leave a debt, which later calls wait out.
func (m *meter) chargeMore(allowances []policy.Allowance, calls int, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, a := range allowances {
		for left := calls; left > 0 && !a.Fruitless; left -= a.PerMinute {
			m.bucket(a).ReserveN(now, min(left, a.PerMinute))
		}
	}
}

// forget drops the counts that have run back down to nothing.
func (m *meter) forget(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.buckets, func(a policy.Allowance, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(a.PerMinute) })
}
