package console

import "example.org/commons/api"

// status is what the frame says of a visitor.
type status struct {
	Identity api.Identity
	Freeze   api.Freeze
	api.Counts
	Outside int // what waits for the visitor beyond the space that is picked
}

// status gives nil if it cannot be had. The page is then about that.
func (v *visit) status() *status {
	v.call.Space = v.Space
	freeze, err := do(v, api.GetFreeze, api.None{})
	if err != nil {
		return nil
	}
	if v.counted == nil {
		counts, err := do(v, api.GetCounts, api.CountsRequest{})
		if err != nil {
			return nil
		}
		v.counted = &counts
	}
	s := &status{Identity: v.me, Freeze: freeze, Counts: *v.counted}
	if v.Space != "" && v.Picks() {
		v.call.Space = ""
		all, _ := do(v, api.GetCounts, api.CountsRequest{})
		s.Outside = max(0, all.Waiting-s.Waiting)
	}
	return s
}

// countAll counts work too, for a page that shows the counts. Its frame then has the same.
func (v *visit) countAll() api.Counts {
	counts := must(v, api.GetCounts, api.CountsRequest{Work: true})
	if v.err == nil {
		v.counted = &counts
	}
	return counts
}
