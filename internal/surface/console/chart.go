package console

import "example.org/commons/api"

// chartHeight is that of the chart's viewBox, in which each interval is 10 wide.
const chartHeight = 100

type chart struct {
	Bars                  []bar
	Step                  api.Duration
	Events, Denials, Peak int64
}

type bar struct {
	api.Interval
	X, Top, Height, DeniedTop, DeniedHeight int64
}

func newChart(a api.Activity) *chart {
	c := &chart{Step: a.Step}
	for _, i := range a.Intervals {
		c.Events, c.Denials, c.Peak = c.Events+i.Events, c.Denials+i.Denials, max(c.Peak, i.Events)
	}
	scale := func(n int64) int64 {
		if n == 0 {
			return 0
		}
		return max(3, n*chartHeight/c.Peak) // a single denial must show
	}
	for x, i := range a.Intervals {
		all, denied := scale(i.Events), scale(i.Denials)
		c.Bars = append(c.Bars, bar{i, int64(x)*10 + 1, chartHeight - all, all, chartHeight - denied, denied})
	}
	return c
}
