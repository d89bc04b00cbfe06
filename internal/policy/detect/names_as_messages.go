package detect

import "slices"

const (
	// fewestWords is the length from which a name could be a message.
	fewestWords = 5

	fewestNames   = 20
	fewestTalkers = 6
	// namesOfEach keeps one busy client, such as a scanner, from crowding out the rest.
	namesOfEach = 12
)

// A sort is the names that are judged together: those of some length or more, and of them perhaps only
// the foreign ones. Judging these apart finds messages that are among many long names of packages.
type sort struct {
	words   int
	foreign bool
}

var sorts = [...]sort{{5, true}, {6, true}, {7, true}, {8, true}, {5, false}, {6, false}, {7, false}, {8, false}}

func (s sort) has(words int, foreign bool) bool { return words >= s.words && (foreign || !s.foreign) }

// background counts, for each sort, the new names at a place that make that sort unremarkable. Real names get
// rarer as they get longer, so those are the names that are a word or two too short, and the ones that are real.
type background [len(sorts)]int32

func (b *background) add(w wording, isReal bool) {
	for i, s := range sorts {
		if long := s.has(w.count, w.foreign); isReal && long || !isReal && !long && s.has(w.count+2, w.foreign) {
			b[i]++
		}
	}
}

func (d *Detector) watchNames(r *request) {
	w := wordingOf(r)
	if w.count == 0 {
		return
	}
	if w.foreign = d.isForeign(r, w); w.count < fewestWords {
		d.noteShortName(r, w)
		return
	}
	r.isWordy = true
	if n, known := d.names.get(w.key); known {
		d.usedAgain(r, w, n)
		return
	}
	n := &name{first: r.client, written: r.writes, foreign: w.foreign}
	d.names.put(w.key, n)
	home := obtain(&d.places, r.folders[w.depth])
	n.explained, home.lastBytes = r.readsAFile || hasAPage(r, w, home.lastBytes), r.Bytes
	if n.explained {
		if d.addBackground(r, w, true); !r.readsAFile && !w.inQuery {
			d.learn(r, w)
		}
		return
	}
	n.sighting, r.bearsOnABoard = r.sighting(w.depth), true
	d.names.grew(n.size())
	if f := d.wordyBoardOver(r, w); f != nil {
		d.countIn(f, r, sends)
		return
	}
	d.addName(r, w)
}

// noteShortName takes a name as real if it has a page, or has been read before.
func (d *Detector) noteShortName(r *request, w wording) {
	isNew, hasPage := d.firstSight(w.key.with("name")), !w.search && hasAPage(r, w, 0)
	if isNew && !hasPage {
		d.addBackground(r, w, false)
		r.mayBeShortMessage = w.count > 1
	}
	if hasPage || !isNew && r.reads() && !r.failed() && !r.readsAFile {
		d.learn(r, w)
	}
}

func (d *Detector) addBackground(r *request, w wording, isReal bool) {
	for _, folder := range r.folders[:w.depth+1] {
		if p, ok := d.places.peek(folder); ok {
			p.background.add(w, isReal)
		}
	}
}

func (d *Detector) usedAgain(r *request, w wording, n *name) {
	r.bearsOnABoard = r.bearsOnABoard || !n.explained
	nowWritten := r.writes && !n.written && !n.explained // as after a first try with no password
	n.written = n.written || nowWritten
	if !nowWritten && !n.usedBy(r.client) {
		return
	}
	for _, folder := range r.folders[:w.depth+1] {
		p, ok := d.places.peek(folder)
		if !ok {
			continue
		}
		switch i := slices.IndexFunc(p.names, func(c clue) bool { return c.name == w.key }); {
		case i < 0:
		case nowWritten:
			p.names[i].written = true
		default:
			w.foreign, p.names = n.foreign, slices.Delete(p.names, i, i+1)
			p.background.add(w, true)
		}
	}
}

// addName looks for a board from the name's own folder outwards.
func (d *Detector) addName(r *request, w wording) {
	for depth := w.depth; depth >= 0; depth-- {
		p := obtain(&d.places, r.folders[depth])
		c := r.clueAt(depth, w.depth)
		c.name, c.words, c.foreign, c.written, c.background = w.key, w.count, w.foreign, r.writes, p.background
		p.names = d.appendClue(withRoomFor(p.names, r.client), c)
		p.background.add(w, false)
		if messagesAmong(p.names, p.background) == nil {
			continue
		}
		if messages := messagesAmong(p.own(p.names, depth), p.background); clientsOf(messages) >= fewestTalkers {
			d.foundNames(r, depth, messages, w.inQuery && depth == w.depth)
			return
		}
	}
}

// withRoomFor drops a client's oldest name if it has its share.
func withRoomFor(clues []clue, client key) []clue {
	oldest, count := 0, 0
	for i, c := range slices.Backward(clues) {
		if c.client == client {
			oldest, count = i, count+1
		}
	}
	if count < namesOfEach {
		return clues
	}
	return slices.Delete(clues, oldest, oldest+1)
}

// messagesAmong gives the latest names of one sort, if they far outnumber their background, or are many and outnumber it.
func messagesAmong(clues []clue, now background) []clue {
	for i, s := range sorts {
		isLong := func(c clue) bool { return s.has(c.words, c.foreign) }
		count := int32(0)
		for first, c := range slices.Backward(clues) {
			if !isLong(c) {
				continue
			}
			count++
			if others := now[i] - c.background[i]; count >= fewestNames && count >= 3*others || count >= 2*fewestNames && 2*count >= 3*others {
				return slices.DeleteFunc(slices.Clone(clues[first:]), func(c clue) bool { return !isLong(c) })
			}
		}
	}
	return nil
}

func (d *Detector) foundNames(r *request, depth int, messages []clue, queries bool) {
	written := 0
	for _, c := range messages {
		if c.written {
			written++
		}
	}
	// Among real names, those with the usual words stay out of it.
	home, _ := d.places.peek(r.folders[depth])
	onlyForeign := !home.dedicated() && !slices.ContainsFunc(messages, func(c clue) bool { return !c.foreign })
	f := d.board(r, extent{depth: depth, reach: reachOf(messages), stored: written*2 > len(messages), onlyForeign: onlyForeign})
	f.wordy, f.queries = true, queries && f.depth == depth
	// What this board explains must not count toward another further out.
	for outer, folder := range r.folders[:depth+1] {
		if p, ok := d.places.peek(folder); ok {
			p.names = slices.DeleteFunc(p.names, func(c clue) bool { return outer == depth || c.child == r.folders[outer+1] })
		}
	}
}
