package detect

import "iter"

// key is a hash. It has no random seed, so that every run and every node finds the same.
type key uint64

const (
	noKey    key = 14695981039346656037
	keyPrime key = 1099511628211
)

// with gives the key of k's text followed by a separator and s, as FNV-1a does.
func (k key) with(s string) key {
	k = (k ^ 0x100) * keyPrime
	for i := range len(s) {
		k = (k ^ key(s[i])) * keyPrime
	}
	return k
}

// and gives a key for a pair.
func (k key) and(other key) key { return (k<<29|k>>35)*keyPrime ^ other }

// recent is a map of the keys that were last used. It has two generations, and drops the old when the young is full.
type recent[V any] struct {
	most       int // keys in a generation
	young, old map[key]V

	// Where clients choose how much a value holds, a generation is also full at mostBytes.
	size             func(V) int
	bytes, mostBytes int
}

func keep[V any](most int) recent[V] { return recent[V]{most: most, young: map[key]V{}} }

func keepSized[V interface{ size() int }](most, mostBytes int) recent[V] {
	return recent[V]{most: most, young: map[key]V{}, size: V.size, mostBytes: mostBytes}
}

// peek does not count as a use.
func (r *recent[V]) peek(k key) (V, bool) {
	if v, ok := r.young[k]; ok {
		return v, true
	}
	v, ok := r.old[k]
	return v, ok
}

func (r *recent[V]) get(k key) (V, bool) {
	if v, ok := r.young[k]; ok {
		return v, true
	}
	v, ok := r.old[k]
	if ok {
		r.put(k, v)
	}
	return v, ok
}

func (r *recent[V]) put(k key, v V) {
	delete(r.old, k)
	if len(r.young) >= r.most {
		r.age()
	}
	if r.young[k] = v; r.size != nil {
		r.grew(r.size(v))
	}
}

// grew takes note that a value has come to hold more, since it was put.
func (r *recent[V]) grew(bytes int) {
	if r.bytes += bytes; r.bytes >= r.mostBytes {
		r.age()
	}
}

func (r *recent[V]) age() { r.old, r.young, r.bytes = r.young, map[key]V{}, 0 }

// all gives the values in no order.
func (r *recent[V]) all() iter.Seq[V] {
	return func(yield func(V) bool) {
		for _, generation := range []map[key]V{r.old, r.young} {
			for _, v := range generation {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// obtain gives the value for a key, which it makes if there is none.
func obtain[V any](r *recent[*V], k key) *V {
	v, ok := r.get(k)
	if !ok {
		v = new(V)
		r.put(k, v)
	}
	return v
}
