package httpproxy_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server/servertest"
)

// Sandboxes' images have the certificate built in, so no release may change it.
func TestOneSigningKeyAlwaysGivesTheSameAuthority(t *testing.T) {
	t.Parallel()
	key, der := filepath.Join(t.TempDir(), "signing.key"), must(x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	check(os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600))
	fingerprint := func(w *world) string {
		block, _ := pem.Decode(w.Send("", "GET", api.GetGatewayCA.Path, "").Body)
		return fmt.Sprintf("%x", sha256.Sum256(block.Bytes))
	}
	const golden = "fd7984c34bb201077b15c86b55b51f8259796a64582d62a29fc64bb2dc8c2130"
	equal(t, fingerprint(newWorld(t, func(_ *servertest.Options, cfg *config.Config) { cfg.SigningKey = key })), golden)
	equal(t, fingerprint(newWorld(t)) == golden, false)
}
