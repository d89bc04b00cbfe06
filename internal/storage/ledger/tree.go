package ledger

import (
	"crypto/sha256"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

const hashSize = tlog.HashSize

// Tree is as much of a Merkle tree as it takes to extend it. The zero value is
// the empty tree, and a copy is unaffected by later appends.
type Tree struct {
	Size int64
	// Edge holds the roots of the complete subtrees, largest first: one for
	// each bit that is set in Size.
	Edge []byte
}

// Append adds a leaf. It returns the hashes to keep for proofs: the leaf's,
// then that of each subtree that the leaf completes.
func (t *Tree) Append(leaf []byte) (stored []byte) {
	h := tlog.RecordHash(leaf)
	stored = append(stored, h[:]...)
	edge := t.Edge
	for n := t.Size; n&1 == 1; n >>= 1 {
		last := len(edge) - hashSize
		h = tlog.NodeHash(tlog.Hash(edge[last:]), h)
		stored = append(stored, h[:]...)
		edge = edge[:last]
	}
	t.Edge = slices.Concat(edge, h[:])
	t.Size++
	return stored
}

// Root is the tree's RFC 6962 hash.
func (t *Tree) Root() []byte {
	if len(t.Edge) == 0 {
		empty := sha256.Sum256(nil)
		return empty[:]
	}
	last := len(t.Edge) - hashSize
	h := tlog.Hash(t.Edge[last:])
	for i := last - hashSize; i >= 0; i -= hashSize {
		h = tlog.NodeHash(tlog.Hash(t.Edge[i:]), h)
	}
	return h[:]
}
