package traffic

import (
	"maps"
	"time"

	"golang.org/x/time/rate"

	"example.org/commons/api"
)

// A client's burst is kept whole. Of a flood that goes on, a sample says as much, and costs the database far less.
const (
	keptInABurst   = 5_000
	keptEachSecond = 500
)

// flooder counts reads apart, so that a client cannot hide its own writes among them.
type flooder struct {
	client string
	read   bool
}

// floods has the allowance of each client that has lately used some of it.
type floods map[flooder]*rate.Limiter

// admit reports whether an item is within its client's allowance, and takes it from that.
func (f *floods) admit(item api.TrafficItem, now time.Time) bool {
	if *f == nil {
		*f = floods{}
	}
	who := flooder{item.Client, item.Read}
	if (*f)[who] == nil {
		(*f)[who] = rate.NewLimiter(keptEachSecond, keptInABurst)
	}
	return (*f)[who].AllowN(now, 1)
}

func (f *floods) forget(now time.Time) {
	maps.DeleteFunc(*f, func(_ flooder, allowance *rate.Limiter) bool { return allowance.TokensAt(now) >= keptInABurst })
}
