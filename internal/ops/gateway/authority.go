package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/pem"
	"math/big"
	"net"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

const (
	leafLife   = 7 * 24 * time.Hour
	mostLeaves = 4096
)

// authority signs the certificates with which the gateway ends TLS. Its key follows from the signing
// key, so it is stored nowhere, and every node has the same certificate, before and after a restore.
type authority struct {
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
	leafKey     *ecdsa.PrivateKey

	mu     sync.Mutex
	leaves map[string]*tls.Certificate
}

func newAuthority(secret func(purpose string) []byte) (*authority, error) {
	// About one value in four billion is no key, so the first bit is left out.
	raw := secret("gateway authority")
	raw[0] &= 0x7f
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), raw)
	if err != nil {
		return nil, err
	}
	name := secret("gateway authority's name")[:6]
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "Commons gateway " + hex.EncodeToString(name)}, SubjectKeyId: name,
		NotBefore: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2120, 1, 1, 0, 0, 0, 0, time.UTC),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key) // with no randomness, the signature is RFC 6979's
	if err != nil {
		return nil, err
	}
	a := &authority{key: key}
	if a.certificate, err = x509.ParseCertificate(der); err != nil {
		return nil, err
	}
	a.leafKey, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return a, err
}

// Certificate gives one for a name or an address, signed by the gateway's authority.
func (g *Gateway) Certificate(host string) (*tls.Certificate, error) {
	a, err := g.authority()
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now() // clients go by their machine's
	if leaf := a.leaves[host]; leaf != nil && leaf.Leaf.NotAfter.Sub(now) > leafLife/2 {
		return leaf, nil
	}
	leaf, err := a.issue(host, now)
	if err != nil {
		return nil, err
	}
	if a.leaves == nil || len(a.leaves) >= mostLeaves {
		a.leaves = map[string]*tls.Certificate{}
	}
	a.leaves[host] = leaf
	return leaf, nil
}

func (a *authority) issue(host string, now time.Time) (*tls.Certificate, error) {
	template := &x509.Certificate{
		Subject: pkix.Name{Organization: []string{"Commons gateway"}}, NotBefore: now.Add(-24 * time.Hour), NotAfter: now.Add(leafLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, a.leafKey.Public(), a.key)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.leafKey, Leaf: leaf}, err
}

// getCA needs no token, since a sandbox's image is built before it has one.
func (g *Gateway) getCA() engine.Operation {
	return &engine.Op[api.None, api.Certificate, api.None]{
		Route: api.GetGatewayCA, Access: policy.ByCode, Budget: policy.ForReading,
		Authorize: func(v *engine.View, _ api.None) (api.None, error) {
			v.ActAs(policy.Actor{}, "anyone")
			return api.None{}, nil
		},
		Show: func(*engine.View, api.None, api.None) (api.Certificate, error) {
			a, err := g.authority()
			if err != nil {
				return "", err
			}
			return api.Certificate(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})), nil
		},
	}
}
