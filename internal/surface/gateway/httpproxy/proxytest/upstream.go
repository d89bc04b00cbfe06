// Package proxytest gives the gateway's tests their upstreams: servers on loopback, with
// names under .test, a certificate, and a resolver that leads nowhere else. Only tests may import it.
package proxytest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"
)

// Domain is what the upstreams' names end in.
const Domain = ".upstream.test"

var certificate = sync.OnceValue(func() tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		panic(err)
	}
	template := &x509.Certificate{
		DNSNames: []string{"*" + Domain}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	template.Subject.CommonName = "upstream"
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		panic(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
})

// CA gives the upstreams' certificate, in PEM form.
func CA() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate().Certificate[0]}))
}

// Speech is what an upstream speaks.
type Speech int

// Both versions of HTTP are spoken, unless the name says otherwise.
const (
	Plain Speech = iota
	TLS
	TLSOnlyHTTP1
	TLSOnlyHTTP2
)

// Upstream is a server that stops when its test ends.
type Upstream struct {
	Host string // NAME:PORT
	URL  string

	mu   sync.Mutex
	seen []*http.Request
}

// Start starts an upstream, whose name starts with name.
func Start(t testing.TB, name string, speech Speech, h http.Handler) *Upstream {
	u := new(Upstream)
	srv := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		u.mu.Lock()
		u.seen = append(u.seen, r.Clone(r.Context()))
		u.mu.Unlock()
		h.ServeHTTP(w, r)
	}))
	srv.Config.ErrorLog, srv.Config.Protocols = log.New(io.Discard, "", 0), new(http.Protocols)
	srv.Config.Protocols.SetHTTP1(speech != TLSOnlyHTTP2)
	srv.Config.Protocols.SetHTTP2(speech != TLSOnlyHTTP1)
	srv.Config.Protocols.SetUnencryptedHTTP2(true)
	u.Host = name + Domain + ":" + strconv.Itoa(srv.Listener.Addr().(*net.TCPAddr).Port)
	if speech == Plain {
		u.URL = "http://" + u.Host
		srv.Start()
	} else {
		offers := map[Speech][]string{TLS: {"h2", "http/1.1"}, TLSOnlyHTTP1: {"http/1.1"}, TLSOnlyHTTP2: {"h2"}}
		u.URL, srv.TLS = "https://"+u.Host, &tls.Config{Certificates: []tls.Certificate{certificate()}, NextProtos: offers[speech]}
		srv.StartTLS()
	}
	t.Cleanup(func() {
		srv.CloseClientConnections()
		srv.Close()
	})
	return u
}

// Seen gives the requests that have come since the last call.
func (u *Upstream) Seen() []*http.Request {
	u.mu.Lock()
	defer u.mu.Unlock()
	seen := u.seen
	u.seen = nil
	return seen
}
