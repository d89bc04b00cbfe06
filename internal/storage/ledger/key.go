package ledger

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
)

// Key signs checkpoints. It is an Ed25519 key.
type Key struct {
	private ed25519.PrivateKey
}

// NewKey makes a random key.
func NewKey() Key {
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	return Key{ed25519.NewKeyFromSeed(seed)}
}

// ParseKey reads a key in PKCS #8 PEM form.
func ParseKey(data []byte) (Key, error) {
	if block, _ := pem.Decode(data); block != nil {
		parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
		if private, ok := parsed.(ed25519.PrivateKey); err == nil && ok {
			return Key{private}, nil
		}
	}
	return Key{}, errors.New("not an Ed25519 private key in PKCS #8 PEM form")
}

// PEM gives the form that ParseKey reads. It is a secret.
func (k Key) PEM() []byte {
	der, err := x509.MarshalPKCS8PrivateKey(k.private)
	if err != nil {
		panic(err) // only for a type of key that x509 does not know
	}
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
}

// VerifierKey gives the public half, in the form that checks signed notes from origin.
func (k Key) VerifierKey(origin string) string {
	return verifierKey(origin, ed25519.PublicKey(k.private[ed25519.SeedSize:]))
}

// Derive gives a secret of 32 bytes for a purpose, which tells nothing of the key or of any other purpose's.
func (k Key) Derive(purpose string) []byte {
	secret, err := hkdf.Key(sha256.New, k.private.Seed(), nil, "commons "+purpose, sha256.Size)
	if err != nil {
		panic(err) // only for a length that is too great
	}
	return secret
}
