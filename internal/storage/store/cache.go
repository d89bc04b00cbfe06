package store

import (
	"slices"
	"sync"
)

const (
	maxFacts = 200_000
	// maxOutdated is how many keys the cache remembers as outdated, at the least.
	// A fact that goes unused while so many change is loaded again.
	maxOutdated = 100_000
)

// A version is an epoch's place in the order in which this node has learned of them.
type version int64

// noVersion is that of a transaction that does not use the cache.
const noVersion version = 0

// cache keeps facts. Outdating only notes the version at which a key changed,
// and a fact is checked against those notes when it is next used.
type cache struct {
	maxFacts, maxOutdated int

	mu    sync.RWMutex
	facts map[factName]*fact

	epoch    epoch // the latest that is known
	version  version
	versions [keptEpochs]knownEpoch // by number, so that a snapshot that is a little behind finds its own

	// Every change after the floor is in one of these, and every change after the split is in the newer.
	older, newer map[key]version
	floor, split version
}

type knownEpoch struct {
	epoch   epoch
	version version
}

// get gives a fact if it is true at a version, and otherwise nil.
func (c *cache) get(name factName, at version) *fact {
	c.mu.RLock()
	defer c.mu.RUnlock()
	f := c.facts[name]
	if f == nil || at < f.from {
		return nil
	}
	if through := version(f.through.Load()); at > through {
		if c.changedAfter(through, f.keys) {
			return nil
		}
		f.through.Store(int64(c.version))
	}
	return f
}

// latest gives a fact whether or not it is still true, or nil.
func (c *cache) latest(name factName) *fact {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.facts[name]
}

// put keeps a fact, unless it was outdated while it was being loaded.
func (c *cache) put(name factName, f *fact) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changedAfter(f.from, f.keys) {
		return
	}
	if c.facts[name] == nil && len(c.facts) >= c.maxFacts {
		for evicted := range c.facts { // which starts at random
			delete(c.facts, evicted)
			break
		}
	}
	f.through.Store(int64(c.version))
	c.facts[name] = f
}

func (c *cache) changedAfter(v version, keys []key) bool {
	return v < c.floor || slices.ContainsFunc(keys, func(k key) bool { return c.newer[k] > v || c.older[k] > v })
}

// find gives an epoch's version, or noVersion, and the latest epoch.
func (c *cache) find(e epoch) (version, epoch) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.versionOf(e), c.epoch
}

func (c *cache) versionOf(e epoch) version {
	known := c.versions[e.slot()]
	if known.epoch != e || known.version < c.floor {
		return noVersion
	}
	return known.version
}

// advance follows the turns to an epoch, and gives its version. If they do not
// lead there, as after a restore, anything may have changed.
func (c *cache) advance(turns []turn, to epoch) version {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range turns {
		if t.previous != c.epoch.id { // another transaction has taken it, or one is missing
			continue
		}
		c.outdate(t.outdated)
		c.enter(t.epoch)
	}
	if v := c.versionOf(to); v != noVersion {
		return v
	}
	c.enter(to)
	c.facts, c.older, c.newer = map[factName]*fact{}, nil, map[key]version{}
	c.floor, c.split = c.version, c.version
	return c.version
}

// outdate notes that keys change with the next version.
func (c *cache) outdate(keys []key) {
	if len(c.newer) >= c.maxOutdated {
		c.older, c.newer = c.newer, map[key]version{}
		c.floor, c.split = c.split, c.version
	}
	for _, k := range keys {
		c.newer[k] = c.version + 1
	}
}

func (c *cache) enter(e epoch) {
	c.epoch = e
	c.version++
	c.versions[e.slot()] = knownEpoch{e, c.version}
}
