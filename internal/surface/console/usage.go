package console

import (
	"maps"
	"net/url"
	"time"

	"example.org/commons/api"
)

// usage is a summary of traffic, ready to be drawn.
type usage struct {
	api.Usage
	For   api.UsageRequest
	Bars  []usageBar
	Width int64 // of the chart's viewBox, in which each hour is 10 wide
	Peak  int64
}

// usageBar stacks an hour's refusals, writes and reads, from the bottom.
type usageBar struct {
	api.UsageHour
	X      int64
	Layers []layer
}

type layer struct {
	Class       string
	Top, Height int64
}

func (s *console) newUsage(u api.Usage, in api.UsageRequest) *usage {
	x := func(t time.Time) int64 { return int64(t.Sub(u.Since)/time.Hour) * 10 }
	out := &usage{Usage: u, For: in, Width: x(s.Clock.Now()) + 10}
	for _, h := range u.Hours {
		out.Peak, out.Width = max(out.Peak, h.Reads+h.Writes+h.Refused), max(out.Width, x(h.Start)+10)
	}
	for _, h := range u.Hours {
		b, top := usageBar{UsageHour: h, X: x(h.Start) + 1}, int64(chartHeight)
		stack := func(class string, n int64) {
			if n > 0 {
				height := min(top, max(2, n*(chartHeight-4)/out.Peak)) // a single write must show
				top -= height
				b.Layers = append(b.Layers, layer{class, top, height})
			}
		}
		stack("denied", h.Refused)
		stack("written", h.Writes)
		stack("all", h.Reads)
		out.Bars = append(out.Bars, b)
	}
	return out
}

// usageOf is for a card on another page. It gives nil if there is no traffic, or none for this visitor.
func (s *console) usageOf(v *visit, in api.UsageRequest) *usage {
	u := may(v, api.GetUsage, in)
	if u == nil || len(u.Hours) == 0 {
		return nil
	}
	return s.newUsage(*u, in)
}

// Link gives the page of this usage, with one part of the request changed.
func (u *usage) Link(name, value string) string {
	query := url.Values{"resource": {u.For.Resource}, "principal": {u.For.Principal}}
	if u.For.Period != 0 {
		query.Set("period", u.For.Period.String())
	}
	query.Set(name, value)
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return "/usage?" + query.Encode()
}

// Week reports whether the longer of the two periods is shown.
func (u *usage) Week() bool { return u.For.Period.Std() > 24*time.Hour }

func (s *console) usage(v *visit) page {
	in := asked[api.UsageRequest](v, "resource", "principal", "period")
	v.lookAtTraffic(in.Resource != "" || in.Principal != "")
	return page{Template: "usage", Section: "traffic", Title: "Who uses what", Data: s.newUsage(must(v, api.GetUsage, in), in), Still: true}
}
