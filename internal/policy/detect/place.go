package detect

import "slices"

// place is a folder under which something has been written, or a wordy name used.
type place struct {
	// bearing counts the requests since then that could be part of a board, and other counts the rest.
	bearing, other int

	names      []clue
	background background
	lastBytes  int64 // of the latest answer to a wordy name

	firstWriter    key
	severalWriters bool
	hasFiles       bool // directly in it
	listed         bool
	readers        int
	traders        []clue // of those who have both written and read
}

// clue is a request that counts toward a finding at a place.
type clue struct {
	client key
	child  key // the subfolder that it is in, or 0
	below  int // how many folders lie between
	at     int64
	heard  bool

	name       key
	words      int
	written    bool
	foreign    bool
	background background // the place's, when it came
}

const (
	// mostClues is how many of each kind a place keeps.
	mostClues = 96
	clueSize  = 96 // bytes
)

// clueAt makes the request a clue for the folder at a depth. Its name is in the folder at the depth inner.
func (r *request) clueAt(depth, inner int) clue {
	c := clue{client: r.client, below: inner - depth, at: r.At.Unix()}
	if depth < inner {
		c.child = r.folders[depth+1]
	}
	return c
}

// appendClue drops the clues that are too old or too many.
func (d *Detector) appendClue(clues []clue, c clue) []clue {
	clues = slices.DeleteFunc(clues, func(old clue) bool { return c.at-old.at > int64(remembered.Seconds()) })
	if len(clues) == mostClues {
		clues = slices.Delete(clues, 0, 1)
	}
	room := cap(clues)
	clues = append(clues, c)
	d.places.grew((cap(clues) - room) * clueSize)
	return clues
}

func (p *place) size() int { return (cap(p.names) + cap(p.traders)) * clueSize }

func (p *place) count(bears bool) {
	if bears {
		p.bearing++
		return
	}
	p.other++
}

// dedicated reports whether hardly anything else goes on under the place.
func (p *place) dedicated() bool { return p.other*4 <= p.bearing }

// own gives the clues that point to the place at a depth, rather than to a folder within it.
//
// A subfolder that several clients share could be a board by itself. It is left to be found so, unless it is one of
// several in a place that is used for nothing else, as a board's topics are.
func (p *place) own(clues []clue, depth int) []clue {
	const several = 3
	clients, sizes := map[key][]key{}, map[key]int{}
	for _, c := range clues {
		if sizes[c.child]++; len(clients[c.child]) < several && !slices.Contains(clients[c.child], c.client) {
			clients[c.child] = append(clients[c.child], c.client)
		}
	}
	hasTopics := depth > 0 && p.dedicated()
	return slices.DeleteFunc(slices.Clone(clues), func(c clue) bool {
		dominant := sizes[c.child]*4 >= len(clues)*3
		return c.child != 0 && len(clients[c.child]) == several && (dominant || !hasTopics)
	})
}

func clientsOf(clues []clue) int {
	clients := map[key]bool{}
	for _, c := range clues {
		clients[c.client] = true
	}
	return len(clients)
}

// reachOf gives how many folders below their place the clues lie, but for a stray few.
func reachOf(clues []clue) int {
	depths := make([]int, len(clues))
	for i, c := range clues {
		depths[i] = c.below
	}
	slices.Sort(depths)
	return depths[len(depths)*9/10]
}
