package engine

import (
	"crypto/aes"
	"crypto/cipher"
)

// Secret gives 32 bytes that follow from the signing key, and so are the same on every node.
func (e *Engine) Secret(purpose string) []byte { return e.key.Derive(purpose) }

func (e *Engine) sealer() (cipher.AEAD, error) {
	block, err := aes.NewCipher(e.Secret("sealing"))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal encrypts a secret for storing. It opens only for the same owner, with the same signing key.
func (e *Engine) Seal(owner string, secret []byte) ([]byte, error) {
	sealer, err := e.sealer()
	if err != nil {
		return nil, err
	}
	return sealer.Seal(nil, nil, secret, []byte(owner)), nil //nolint:gosec,nolintlint // The sealer draws its own nonce, which not every version of gosec knows.
}

// Unseal undoes Seal.
func (e *Engine) Unseal(owner string, sealed []byte) ([]byte, error) {
	sealer, err := e.sealer()
	if err != nil {
		return nil, err
	}
	return sealer.Open(nil, nil, sealed, []byte(owner))
}
