package detect

import (
	"cmp"
	"net/http"
	"slices"
)

const (
	// fewestTraders is how many must both write and read. Fewer do where hardly anyone else reads, and many do among any crowd.
	fewestTraders        = 8
	fewestTradersAlone   = 6
	tradersAmongACrowd   = 20
	readersForEachTrader = 10
)

// file is something that has been stored.
type file struct {
	sighting
	writer key // the latest
	naming naming
}

// role is what a client has done under a place.
type role struct {
	wroteIn key // the subfolder, or 0
	below   uint8
	wrote   bool
	read    bool // what another wrote
	heard   bool // another has read what it wrote
}

// postsAName tells a POST that stores under a new name from one to an endpoint, which is used again and again.
func (d *Detector) postsAName(r *request) bool {
	return r.Method == http.MethodPost && !r.Read && r.segments() > 1 && (r.isNew || r.Status == http.StatusCreated)
}

func (d *Detector) watchFiles(r *request) {
	switch {
	case r.writes:
		d.wrote(r)
	case r.reads() && !r.failed():
		d.readFile(r)
	}
}

func (d *Detector) wrote(r *request) {
	inner, naming := r.segments()-1, namingOf(r.parts)
	if naming == digest || r.Method == methodFolder && isShard(r.parts[inner]) {
		return
	}
	r.bearsOnABoard = true
	f := obtain(&d.files, r.path)
	if f.writer == 0 {
		f.sighting = r.sighting(inner)
		d.files.grew(f.size())
	} else if f.writer != r.client { // kept only as evidence
		d.files.put(r.path.and(r.client), &file{sighting: r.sighting(inner)})
	}
	f.writer, f.naming = r.client, naming
	if board := d.storedBoardOver(r, inner); board != nil {
		d.countIn(board, r, sends)
		if board.traded {
			return
		}
	}
	for depth := inner; depth >= 0; depth-- {
		p := obtain(&d.places, r.folders[depth])
		p.firstWriter = cmp.Or(p.firstWriter, r.client)
		p.severalWriters, p.hasFiles = p.severalWriters || p.firstWriter != r.client, p.hasFiles || depth == inner
		c := r.clueAt(depth, inner)
		if d.cast(r, depth, r.client, func(was role) role {
			was.wrote, was.wroteIn, was.below = true, c.child, uint8(c.below)
			return was
		}) {
			return
		}
	}
}

func (d *Detector) readFile(r *request) {
	if p, ok := d.places.get(r.path); ok && p.firstWriter != 0 {
		d.listed(r, p)
		return
	}
	f, ok := d.files.get(r.path)
	if !ok {
		return
	}
	r.bearsOnABoard, r.readsAFile = true, true
	inner := r.segments() - 1
	if f.writer == r.client || d.countRead(r, inner) || f.naming != chosen {
		return
	}
	for depth := inner; depth >= 0; depth-- {
		if d.cast(r, depth, f.writer, beHeard) || d.cast(r, depth, r.client, beReader) {
			return
		}
	}
}

// listed takes a read of a folder. A site's front page and a cache's shards list nothing of use.
func (d *Detector) listed(r *request, p *place) {
	inner := r.segments()
	if inner == 0 && !p.hasFiles || inner > 0 && isShard(r.parts[inner-1]) || r.Method == http.MethodHead {
		return
	}
	r.bearsOnABoard = true
	if !p.severalWriters && p.firstWriter == r.client || d.countRead(r, inner) {
		return
	}
	p.listed = true
	for depth := inner; depth >= 0; depth-- {
		if d.cast(r, depth, p.firstWriter, beHeard) || d.cast(r, depth, r.client, beReader) {
			return
		}
	}
}

// countRead counts a read toward the board that it is in, and reports whether there is nothing more to learn from it.
func (d *Detector) countRead(r *request, inner int) bool {
	board := d.storedBoardOver(r, inner)
	if board == nil {
		return false
	}
	d.countIn(board, r, reads)
	return board.traded
}

func beHeard(was role) role {
	was.heard = true
	return was
}

func beReader(was role) role {
	was.read = true
	return was
}

// cast changes a client's role in the request's folder at a depth, and reports whether that shows a board there.
func (d *Detector) cast(r *request, depth int, client key, change func(role) role) bool {
	folder := r.folders[depth]
	p, ok := d.places.get(folder)
	if !ok {
		return false
	}
	was, _ := d.roles.get(folder.and(client))
	is := change(was)
	if is == was {
		return false
	}
	d.roles.put(folder.and(client), is)
	if is.read && !was.read {
		p.readers++
	}
	if !is.wrote || !is.read {
		return false
	}
	p.traders = slices.DeleteFunc(p.traders, func(c clue) bool { return c.client == client })
	p.traders = d.appendClue(p.traders, clue{client: client, child: is.wroteIn, below: int(is.below), at: r.At.Unix(), heard: is.heard})
	traders := slices.DeleteFunc(slices.Clone(p.traders), func(c clue) bool { return !c.heard && !p.listed })
	if !enoughTraders(len(traders), p.readers) {
		return false
	}
	if traders = p.own(traders, depth); !enoughTraders(len(traders), p.readers) {
		return false
	}
	d.board(r, extent{depth: depth, reach: reachOf(traders), stored: true}).traded = true
	d.forgetTraders(r, depth)
	return true
}

// enoughTraders tells clients who talk from a few publishers with many consumers.
func enoughTraders(traders, readers int) bool {
	return traders >= tradersAmongACrowd || traders >= fewestTraders && traders*readersForEachTrader >= readers ||
		traders >= fewestTradersAlone && traders*2 >= readers
}

// forgetTraders keeps what a board explains from counting toward another further out.
func (d *Detector) forgetTraders(r *request, depth int) {
	for outer, folder := range r.folders[:depth+1] {
		if p, ok := d.places.peek(folder); ok {
			p.traders = slices.DeleteFunc(p.traders, func(c clue) bool { return outer == depth || c.child == r.folders[outer+1] })
		}
	}
}
