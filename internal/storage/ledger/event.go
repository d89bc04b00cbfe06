// Package ledger owns the log's cryptography: the encoding of leaves, the
// RFC 6962 tree, signed checkpoints, proofs and verification.
//
// It does no I/O, and knows neither the wire types nor the database.
package ledger

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"time"
)

// These prefixes version the encodings. Logs already written depend on them.
const (
	leafPrefix = "commons leaf v1\n"
	textPrefix = "commons text v1\n"
)

const saltSize = 16

// Text is something that a principal wrote. A leaf commits only to its digest,
// so the body and salt can be erased. Hash then stands in for them.
type Text struct {
	Name, Body string
	Salt, Hash []byte
}

// NewText salts a body, so that it cannot be guessed from its digest.
func NewText(name, body string) Text {
	salt := make([]byte, saltSize)
	rand.Read(salt)
	return Text{Name: name, Body: body, Salt: salt}
}

// Erased reports whether only the text's digest is left.
func (t Text) Erased() bool { return len(t.Hash) > 0 }

// Digest is what a leaf commits to.
func (t Text) Digest() []byte {
	if t.Erased() {
		return t.Hash
	}
	b := make([]byte, 0, len(textPrefix)+8+len(t.Salt)+len(t.Body))
	b = appendField(append(b, textPrefix...), t.Salt)
	sum := sha256.Sum256(append(b, t.Body...))
	return sum[:]
}

// Event is one entry in the log.
type Event struct {
	ID, Index      int64
	Time           time.Time // kept to the microsecond
	Actor          string
	Token          int64
	Action, Target string
	Details        []byte
	Texts          []Text
}

// Leaf encodes the event for the tree. Numbers are 8 bytes, big-endian, and
// every other field follows its length. Texts go in the order of their names.
// Index is left out, since the leaf's place in the tree commits to it.
func (e Event) Leaf() []byte {
	b := append(make([]byte, 0, 256+len(e.Details)), leafPrefix...)
	b = appendNumber(b, e.ID)
	b = appendNumber(b, e.Time.UnixMicro())
	b = appendField(b, e.Actor)
	b = appendNumber(b, e.Token)
	b = appendField(b, e.Action)
	b = appendField(b, e.Target)
	b = appendField(b, e.Details)
	b = appendNumber(b, int64(len(e.Texts)))
	texts := slices.Clone(e.Texts)
	slices.SortStableFunc(texts, func(x, y Text) int { return strings.Compare(x.Name, y.Name) })
	for _, t := range texts {
		b = appendField(appendField(b, t.Name), t.Digest())
	}
	return b
}

func appendNumber(b []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(b, uint64(n))
}

func appendField[T string | []byte](b []byte, field T) []byte {
	return append(appendNumber(b, int64(len(field))), field...)
}
