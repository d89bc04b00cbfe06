package console_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/oauth2-proxy/mockoidc"

	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
)

// front is what a company puts around the console: nginx with TLS, and an identity provider.
type front struct {
	t              *testing.T
	nginx, address string
	provider       *mockoidc.MockOIDC
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newFront(t *testing.T) front {
	f := front{t, st.Program(t, "nginx"), st.FreeAddress(t), must(mockoidc.NewServer(nil))}
	must(0, f.provider.Start(must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")), nil))
	t.Cleanup(func() { _ = f.provider.Shutdown() })
	return f
}

func (f front) configure(c *config.Config) {
	c.PublicURL.URL = "https://" + f.address
	c.TrustedProxies = []config.Network{{Prefix: netip.MustParsePrefix("127.0.0.1/32")}}
	c.OIDC = config.OIDC{
		Provider: config.Provider{Issuer: f.provider.Issuer()}, ClientID: f.provider.ClientID, ClientSecret: f.provider.ClientSecret,
		Groups: map[string][]string{"platform": {"admin"}},
	}
}

// certificate is the one that the browser trusts.
func certificate() tls.Certificate {
	sample := httptest.NewTLSServer(nil)
	defer sample.Close()
	return sample.TLS.Certificates[0]
}

// open starts nginx before a server, and gives a browser for it.
func (f front) open(server string) *browser {
	pair, file := certificate(), filepath.Join(f.t.TempDir(), "tls.pem")
	must(0, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})...), 0o600))

	upstream := strings.TrimPrefix(server, "http://")
	changes := strings.NewReplacer("127.0.0.1:7420", upstream, "127.0.0.2:7420", upstream,
		"127.0.0.1:8080;", fmt.Sprintf("%s ssl; ssl_certificate %s; ssl_certificate_key %[2]s;", f.address, file))
	st.Proxy(f.t, f.nginx, "nginx-front.conf", f.address, changes, func() bool {
		conn, err := new(net.Dialer).DialContext(f.t.Context(), "tcp", f.address)
		return err == nil && conn.Close() == nil
	})
	return startBrowser(f.t, "https://"+f.address)
}

// vouch takes the operator kim from the sign-in page through the provider, up to the button that opens the console.
func (f front) vouch(b *browser) {
	b.t.Helper()
	f.provider.QueueUser(&mockoidc.MockUser{Subject: "1", PreferredUsername: "kim", Groups: []string{"platform"}})
	b.leave(chromedp.Click(labelled("a", "Sign in with your organisation")))
}

// behindFront starts a server, and signs kim in to it through a front.
func behindFront(t *testing.T) (*st.Server, *browser, front) {
	t.Helper()
	f := newFront(t)
	s := st.Start(t, st.Options{Configure: f.configure})
	b := f.open(s.URL)
	b.open("/")
	f.vouch(b)
	b.press("Open the console")
	return s, b, f
}
