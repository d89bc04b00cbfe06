package ledger

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// HashSource gives back what Tree.Append returned for a leaf.
type HashSource func(leafIndex int64) ([]byte, error)

// ReadHashes implements tlog.HashReader.
func (src HashSource) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, n := tlog.SplitStoredHashIndex(index)
		leaf := (n+1)<<level - 1 // the one that completed this subtree
		stored, err := src(leaf)
		if err != nil {
			return nil, err
		}
		if len(stored) < (level+1)*hashSize {
			return nil, fmt.Errorf("the stored hashes of leaf %d are cut short", leaf)
		}
		hashes[i] = tlog.Hash(stored[level*hashSize:])
	}
	return hashes, nil
}

// ProveInclusion proves that the leaf at index is in the tree of the given size.
func ProveInclusion(src HashSource, size, index int64) (leafHash []byte, path [][]byte, err error) {
	proof, err := tlog.ProveRecord(size, index, src)
	if err != nil {
		return nil, nil, err
	}
	leaf, err := src.ReadHashes([]int64{tlog.StoredHashIndex(0, index)})
	if err != nil {
		return nil, nil, err
	}
	return leaf[0][:], toBytes(proof), nil
}

// ProveConsistency proves that the tree of the given size extends that of size from.
func ProveConsistency(src HashSource, size, from int64) ([][]byte, error) {
	proof, err := tlog.ProveTree(size, from, src)
	return toBytes(proof), err
}

// LeafHash is the hash that an inclusion proof starts from.
func LeafHash(leaf []byte) []byte {
	h := tlog.RecordHash(leaf)
	return h[:]
}

// CheckInclusion checks what ProveInclusion gave against a checkpoint.
func CheckInclusion(c Checkpoint, index int64, leafHash []byte, path [][]byte) error {
	h, err := toHashes(slices.Concat([][]byte{c.Root, leafHash}, path))
	if err != nil {
		return err
	}
	return tlog.CheckRecord(h[2:], c.Size, h[0], index, h[1])
}

// CheckConsistency checks what ProveConsistency gave against two checkpoints.
func CheckConsistency(earlier, later Checkpoint, proof [][]byte) error {
	h, err := toHashes(slices.Concat([][]byte{later.Root, earlier.Root}, proof))
	if err != nil {
		return err
	}
	return tlog.CheckTree(h[2:], later.Size, h[0], earlier.Size, h[1])
}

func toBytes(hashes []tlog.Hash) [][]byte {
	out := make([][]byte, len(hashes))
	for i := range hashes {
		out[i] = hashes[i][:]
	}
	return out
}

func toHashes(raw [][]byte) ([]tlog.Hash, error) {
	out := make([]tlog.Hash, len(raw))
	for i, b := range raw {
		if len(b) != hashSize {
			return nil, errors.New("a hash is not 32 bytes long")
		}
		out[i] = tlog.Hash(b)
	}
	return out, nil
}
