package policy

import (
	"cmp"
	"slices"
	"strings"
)

// HoldIndex finds among many holds the few that may bind a proposal. It must pass over none that Hold.Binds takes.
type HoldIndex struct {
	whole                 []Hold
	byProposer, byCommand map[string][]Hold
}

// IndexHolds indexes some holds.
func IndexHolds(holds []Hold) HoldIndex {
	x := HoldIndex{byProposer: map[string][]Hold{}, byCommand: map[string][]Hold{}}
	for _, h := range holds {
		if h.Proposal == 0 {
			x.whole = append(x.whole, h)
			continue
		}
		x.byProposer[h.Proposer] = append(x.byProposer[h.Proposer], h)
		for _, command := range h.Commands {
			if key := commandKey(command); key != "" {
				x.byCommand[key] = append(x.byCommand[key], h)
			}
		}
	}
	return x
}

func commandKey(command []string) string { return strings.Join(command, "\x00") }

// For gives the holds that may bind a proposal, oldest first.
func (x HoldIndex) For(p Proposal) []Hold {
	holds := slices.Concat(x.whole, x.byProposer[p.Proposer], x.byCommand[commandKey(p.Command)])
	slices.SortFunc(holds, func(a, b Hold) int { return cmp.Compare(a.Event, b.Event) })
	return slices.CompactFunc(holds, func(a, b Hold) bool { return a.Event == b.Event })
}
