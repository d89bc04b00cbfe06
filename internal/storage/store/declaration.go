package store

import (
	"hash/fnv"
	"slices"
	"strconv"
)

// A declaration says what a statement reads and writes. From it alone follow
// which waiting rows are sent first, what read-ahead is dropped, whether a
// savepoint is set, what a cached fact depends on, and which facts are outdated.
type declaration struct{ reads, writes []selection }

func reads(what ...selection) declaration { return declaration{reads: what} }

// writes lets a statement also read what it writes.
func writes(what ...selection) declaration { return declaration{writes: what} }

func (d declaration) andReads(what ...selection) declaration {
	d.reads = slices.Concat(d.reads, what)
	return d
}

// touches reports whether the statement reads or writes a table that the other one writes.
func (d declaration) touches(other declaration) bool {
	return shareTable(d.reads, other.writes) || shareTable(d.writes, other.writes)
}

func shareTable(some, others []selection) bool {
	for i := range some {
		for j := range others {
			if some[i].table == others[j].table {
				return true
			}
		}
	}
	return false
}

// A selection is a table or a part of one, perhaps narrowed to the rows with some keys.
type selection struct {
	table     string
	name      string // the table's, or the part's
	cacheable bool
	keyKinds  []keyKind
	picks     []pick
}

// keyKind is a way to pick rows.
type keyKind string

const (
	byID       keyKind = "id"
	byName     keyKind = "name"
	byParent   keyKind = "parent"
	byHash     keyKind = "hash"
	byBoard    keyKind = "board"
	byResource keyKind = "resource"
)

type pick struct {
	kind   keyKind
	values []string
}

func table(name string) selection { return selection{table: name, name: name} }

// part names some of a table's columns or rows, which change apart from the rest.
func (s selection) part(name string) selection {
	s.name += "." + name
	return s
}

func (s selection) cached(by ...keyKind) selection {
	s.cacheable, s.keyKinds = true, by
	return s
}

// These narrow a selection. A write must give the keys that its rows have both before and after it.

func (s selection) id(id int64) selection             { return s.by(byID, strconv.FormatInt(id, 10)) }
func (s selection) named(names ...string) selection   { return s.by(byName, names...) }
func (s selection) under(parents ...string) selection { return s.by(byParent, parents...) }
func (s selection) hashed(hashes ...string) selection { return s.by(byHash, hashes...) }
func (s selection) onBoard(name string) selection     { return s.by(byBoard, name) }
func (s selection) on(names ...string) selection      { return s.by(byResource, names...) }

func (s selection) by(kind keyKind, values ...string) selection {
	s.picks = append(slices.Clip(s.picks), pick{kind, values})
	return s
}

// A key is what a fact depends on and a write outdates. It is a hash, and a
// collision only outdates a fact too many.
type key uint64

func keyOf(words ...string) key {
	h := fnv.New64a()
	for _, word := range words {
		h.Write([]byte(word))
		h.Write([]byte{0})
	}
	return key(h.Sum64())
}

// anyRow is outdated by every write.
func (s selection) anyRow() key { return keyOf(s.name) }

// everyRow is outdated by a write that gives no keys of this kind.
func (s selection) everyRow(kind keyKind) key { return keyOf(s.name, string(kind)) }

// picked gives the keys of a kind, if the selection is narrowed by it.
func (s selection) picked(kind keyKind) (keys []key, narrowed bool) {
	for _, p := range s.picks {
		if p.kind != kind {
			continue
		}
		narrowed = true
		for _, value := range p.values {
			keys = append(keys, keyOf(s.name, string(kind), value))
		}
	}
	return keys, narrowed
}

// keysRead gives what a fact depends on when it reads the selection.
func (s selection) keysRead() []key {
	for _, kind := range s.keyKinds {
		if keys, narrowed := s.picked(kind); narrowed {
			return append(keys, s.everyRow(kind))
		}
	}
	return []key{s.anyRow()}
}

// keysWritten gives what a write to the selection outdates. Leaving out a key costs precision, never safety.
func (s selection) keysWritten() []key {
	if !s.cacheable {
		return nil
	}
	written := []key{s.anyRow()}
	for _, kind := range s.keyKinds {
		keys, narrowed := s.picked(kind)
		if !narrowed {
			keys = []key{s.everyRow(kind)}
		}
		written = append(written, keys...)
	}
	return written
}

// keySet keeps keys in the order that they came, so that a failed step's can be taken back.
type keySet struct {
	list []key
	has  map[key]bool
}

func (s *keySet) add(keys []key) {
	for _, k := range keys {
		if s.has[k] {
			continue
		}
		if s.has == nil {
			s.has = map[key]bool{}
		}
		s.has[k] = true
		s.list = append(s.list, k)
	}
}

func (s *keySet) truncate(size int) {
	for _, k := range s.list[size:] {
		delete(s.has, k)
	}
	s.list = s.list[:size]
}

func (s *keySet) hasAny(keys []key) bool {
	return len(s.list) > 0 && slices.ContainsFunc(keys, func(k key) bool { return s.has[k] })
}
