package ledger

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
)

// Checkpoint is the content of a signed note in the C2SP checkpoint format.
type Checkpoint struct {
	Origin string
	Size   int64
	Root   []byte
}

// The ways in which a text is no checkpoint of a key's.
var (
	ErrNotCheckpoint = errors.New("not a signed checkpoint")
	ErrOtherKey      = errors.New("not signed by this log's key")
	ErrAltered       = errors.New("changed since it was signed")
)

// signer is a note.Signer. The verifier supplies the name and key hash.
type signer struct {
	note.Verifier
	private ed25519.PrivateKey
}

func (s signer) Sign(msg []byte) ([]byte, error) { return ed25519.Sign(s.private, msg), nil }

// Sign makes the checkpoint of t. The origin also names the key, so it can
// hold neither a space nor a plus sign.
func (k Key) Sign(origin string, t Tree) (string, error) {
	v, err := note.NewVerifier(k.VerifierKey(origin))
	if err != nil {
		return "", fmt.Errorf("origin %q: %w", origin, err)
	}
	text := fmt.Sprintf("%s\n%d\n%s\n", origin, t.Size, base64.StdEncoding.EncodeToString(t.Root()))
	signed, err := note.Sign(&note.Note{Text: text}, signer{v, k.private})
	return string(signed), err
}

// OpenCheckpoint checks a checkpoint's signature and reads it. A restore keeps
// the key and changes the origin, so the origin may differ from the name in
// verifierKey. It forgives what editors do to the ends of lines.
func OpenCheckpoint(signed, verifierKey string) (Checkpoint, error) {
	signed = tidied(signed)
	origin, _, _ := strings.Cut(signed, "\n")
	v, err := verifierFor(origin, verifierKey)
	if err != nil {
		return Checkpoint{}, err
	}
	n, err := note.Open([]byte(signed), note.VerifierList(v))
	if _, other := errors.AsType[*note.UnverifiedNoteError](err); other {
		return Checkpoint{}, ErrOtherKey
	}
	if _, bad := errors.AsType[*note.InvalidSignatureError](err); bad {
		return Checkpoint{}, ErrAltered
	}
	if err != nil {
		return Checkpoint{}, ErrNotCheckpoint
	}
	lines := strings.Split(n.Text, "\n")
	if len(lines) < 4 {
		return Checkpoint{}, ErrNotCheckpoint
	}
	size, sizeErr := strconv.ParseInt(lines[1], 10, 64)
	root, rootErr := base64.StdEncoding.DecodeString(lines[2])
	if sizeErr != nil || rootErr != nil || size < 0 || len(root) != hashSize {
		return Checkpoint{}, ErrNotCheckpoint
	}
	return Checkpoint{Origin: origin, Size: size, Root: root}, nil
}

// tidied gives a note without the space around it and around each of its lines.
func tidied(signed string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(strings.TrimPrefix(signed, "\ufeff"))) {
		b.WriteString(strings.TrimSpace(line) + "\n")
	}
	return b.String()
}

// verifierFor gives the public key in key the name origin.
func verifierFor(origin, key string) (note.Verifier, error) {
	key = strings.TrimSpace(key)
	if _, err := note.NewVerifier(key); err != nil {
		return nil, fmt.Errorf("the verifier key: %w", err)
	}
	// The form is name+hash+base64(algorithm, public key).
	public, err := base64.StdEncoding.DecodeString(strings.SplitN(key, "+", 3)[2])
	if err != nil {
		return nil, fmt.Errorf("the verifier key: %w", err)
	}
	v, err := note.NewVerifier(verifierKey(origin, public[1:]))
	if err != nil {
		return nil, ErrNotCheckpoint
	}
	return v, nil
}

func verifierKey(origin string, public ed25519.PublicKey) string {
	key, err := note.NewEd25519VerifierKey(origin, public)
	if err != nil {
		panic(err) // only for a key of the wrong size
	}
	return key
}
