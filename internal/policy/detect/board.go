package detect

import (
	"slices"

	"example.org/commons/api"
)

// extent says which requests are a board's.
type extent struct {
	depth       int // of its place
	reach       int // how many folders below that a message may be
	stored      bool
	onlyForeign bool
}

// wordyBoardOver gives the board whose messages a new wordy name is one of, or nil.
func (d *Detector) wordyBoardOver(r *request, w wording) *finding {
	return d.boardOver(r, w.depth, func(f *finding) bool {
		if r.writes || r.stores() {
			return f.stored && f.wordy || !f.stored && !r.writes
		}
		return f.kind() == api.AlertNamesAsMessages && (w.foreign || !f.onlyForeign)
	})
}

// storedBoardOver gives the board that a stored file is part of, or nil.
func (d *Detector) storedBoardOver(r *request, inner int) *finding {
	return d.boardOver(r, inner, func(f *finding) bool { return f.stored })
}

func (d *Detector) boardOver(r *request, inner int, fits func(*finding) bool) *finding {
	for depth := inner; depth >= 0 && len(d.boardsAt) > 0; depth-- {
		for _, f := range d.boardsAt[r.folders[depth]] {
			if inner-depth <= f.reach && fits(f) {
				return f
			}
		}
	}
	return nil
}

// board gives the finding for a board in the request's folder. One board is one
// finding, whichever detector sees it first, so this may be an earlier finding that has now moved.
func (d *Detector) board(r *request, e extent) *finding {
	f, at := d.earlierBoard(r, e.depth, e.stored)
	if f == nil {
		f = d.open(r)
	}
	isNew := f.place == "" || f.onlyWrites()
	if !isNew {
		e.reach = max(f.depth+f.reach, e.depth+e.reach) - at
	}
	d.unlist(f)
	f.extent, f.changed = e, true
	f.moveTo(r, at)
	d.boardsAt[f.folder] = append(d.boardsAt[f.folder], f)
	if isNew {
		f.noticed = r.At
		d.recount(f, d.sightingsIn(f))
	}
	return f
}

// earlierBoard also gives the depth of the folder that has both it and the new one.
func (d *Detector) earlierBoard(r *request, depth int, stored bool) (*finding, int) {
	for _, f := range d.findings {
		switch {
		case f.probing || f.stored != stored:
		case f.onlyWrites():
			if f.depth <= depth && r.folders[f.depth] == f.folder && d.beganIn(f, r, depth) {
				return f, depth
			}
		case f.depth <= depth && r.folders[f.depth] == f.folder && depth-f.depth <= f.reach:
			return f, f.depth
		case f.depth == depth+1 && f.parent == r.folders[depth] && d.dedicated(r, depth):
			return f, depth
		case f.depth == depth && depth > 0 && f.parent == r.folders[depth-1] && d.dedicated(r, depth-1): // such as the next day's folder
			return f, depth - 1
		}
	}
	return nil, depth
}

// beganIn reports whether the new writes of a finding are mostly those of a board within its place.
func (d *Detector) beganIn(f *finding, r *request, depth int) bool {
	within := d.sightingsIn(&finding{folder: r.folders[depth], extent: extent{depth: depth, reach: deepest, stored: true}})
	return len(within)*2 >= f.requests
}

func (d *Detector) dedicated(r *request, depth int) bool {
	p, ok := d.places.peek(r.folders[depth])
	return ok && depth > 0 && p.dedicated()
}

func (d *Detector) unlist(f *finding) {
	d.boardsAt[f.folder] = slices.DeleteFunc(d.boardsAt[f.folder], func(other *finding) bool { return other == f })
	if len(d.boardsAt[f.folder]) == 0 {
		delete(d.boardsAt, f.folder)
	}
}

// sightingsIn gives what is remembered of a board's messages from before it was found.
func (d *Detector) sightingsIn(f *finding) (found []sighting) {
	consider := func(s sighting) {
		if s.under(f.folder, f.depth) && len(s.folders)-1-f.depth <= f.reach && (f.noticed.IsZero() || f.noticed.Sub(s.At) < remembered) {
			found = append(found, s)
		}
	}
	if f.stored {
		for each := range d.files.all() {
			consider(each.sighting)
		}
		return found
	}
	for each := range d.names.all() {
		if !each.explained && !each.written && (each.foreign || !f.onlyForeign) {
			consider(each.sighting)
		}
	}
	return found
}
