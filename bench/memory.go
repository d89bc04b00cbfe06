package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// way is how the agent reaches an upstream with TLS, which sends as many bytes as a path says.
type way struct {
	*gateway
	proxy    *url.URL
	upstream string
	roots    *x509.CertPool
}

// memory gives the most that some work adds to the server's resident memory, after one small request. It needs Linux.
func (o *options) memory(name string, inspect bool, work func(context.Context, way) ([]figure, error)) system {
	return system{name, func(ctx context.Context) ([]figure, error) {
		upstream := httptest.NewUnstartedServer(http.HandlerFunc(sendZeros))
		upstream.EnableHTTP2, upstream.Config.ErrorLog = true, log.New(io.Discard, "", 0)
		upstream.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}, MinVersion: tls.VersionTLS12}
		upstream.StartTLS()
		defer upstream.Close()
		w := way{upstream: upstream.Listener.Addr().String(), roots: x509.NewCertPool()}
		w.roots.AddCert(upstream.Certificate())
		ca := filepath.Join(o.dir, "upstream.pem")
		if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: upstream.Certificate().Raw}), 0o600); err != nil {
			return nil, err
		}
		route := []string{"--hosts", w.upstream, "--private", "--ca-file", ca, "--inspect=" + strconv.FormatBool(inspect)}
		return o.withGateway(ctx, route, "", func(g *gateway) ([]figure, error) {
			w.gateway = g
			return w.measure(ctx, work)
		})
	}}
}

func sendZeros(w http.ResponseWriter, r *http.Request) {
	left, _ := strconv.Atoi(r.URL.Path[1:])
	w.Header().Set("Content-Length", strconv.Itoa(left))
	for zeros := make([]byte, min(left, 64<<10)); left > 0; left -= len(zeros) {
		if _, err := w.Write(zeros[:min(left, len(zeros))]); err != nil {
			return
		}
	}
}

func (w way) measure(ctx context.Context, work func(context.Context, way) ([]figure, error)) (_ []figure, err error) {
	bundle, err := os.ReadFile(w.env["SSL_CERT_FILE"])
	if err != nil {
		return nil, err
	}
	w.roots.AppendCertsFromPEM(bundle)
	if w.proxy, err = url.Parse(w.env["HTTPS_PROXY"]); err != nil {
		return nil, err
	}
	first, err := w.fetch(ctx, "http/1.1", 1024)
	if err != nil {
		return nil, err
	}
	defer first.Close()
	before, err := w.mebibytes("VmRSS")
	if err != nil {
		return nil, err
	}
	// This has the kernel forget the peak so far.
	if err := os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", w.process.Process.Pid), []byte("5"), 0o600); err != nil {
		return nil, err
	}
	figures, err := work(ctx, w)
	if err != nil {
		return nil, err
	}
	peak, err := w.mebibytes("VmHWM")
	return append(figures, figure{"memory added, at the peak", peak - before, "MiB"}), err
}

func (w way) mebibytes(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.process.Process.Pid))
	if err != nil {
		return 0, err
	}
	kibibytes, err := numberIn(status, field+`:\s+(\d+) kB`)
	return kibibytes / 1024, err
}

func (w way) tunnel(ctx context.Context, _, _ string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", w.proxy.Host)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\nProxy-Authorization: Basic %s\r\n\r\n", w.upstream, base64.StdEncoding.EncodeToString([]byte(w.proxy.User.String())))
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // The tunnel follows in its place.
	if err == nil && reply.StatusCode != http.StatusOK {
		err = errors.New(reply.Status)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// fetch opens a tunnel, fetches so many bytes, and leaves the tunnel open.
func (w way) fetch(ctx context.Context, protocol string, size int64) (*http.ClientConn, error) {
	transport := &http.Transport{DialContext: w.tunnel, TLSClientConfig: &tls.Config{RootCAs: w.roots, MinVersion: tls.VersionTLS12}, Protocols: new(http.Protocols)}
	transport.Protocols.SetHTTP1(protocol != "h2")
	transport.Protocols.SetHTTP2(protocol == "h2")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("https://%s/%d", w.upstream, size), nil)
	if err != nil {
		return nil, err
	}
	conn, err := transport.NewClientConn(ctx, "https", w.upstream)
	if err != nil {
		return nil, err
	}
	reply, err := conn.RoundTrip(request)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	defer reply.Body.Close()
	if n, err := io.Copy(io.Discard, reply.Body); err != nil || n != size || reply.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("%s, with %d bytes", reply.Status, n), err, conn.Close())
	}
	return conn, nil
}

func download(ctx context.Context, w way) ([]figure, error) {
	began := time.Now()
	conn, err := w.fetch(ctx, "h2", 1<<30)
	if err != nil {
		return nil, err
	}
	return []figure{{"a download of 1 GiB", 1024 / time.Since(began).Seconds(), "MiB/s"}}, conn.Close()
}

// idle opens tunnels, each with one request, and leaves them for a round. Then it suspends their agent.
func (o *options) idle(protocol string) func(context.Context, way) ([]figure, error) {
	return func(ctx context.Context, w way) ([]figure, error) {
		var conns []*http.ClientConn
		for range o.tunnels {
			conn, err := w.fetch(ctx, protocol, 1024)
			if err != nil {
				return nil, fmt.Errorf("tunnel %d: %w", len(conns)+1, err)
			}
			defer conn.Close()
			conns = append(conns, conn)
		}
		time.Sleep(o.duration)
		for _, conn := range conns {
			if err := conn.Err(); err != nil {
				return nil, fmt.Errorf("a tunnel ended early: %w", err)
			}
		}
		began := time.Now()
		if err := w.call(ctx, w.operator, nil, "suspend", "agent", "--reason", "to time it"); err != nil {
			return nil, err
		}
		for _, conn := range conns {
			for ; conn.Err() == nil; time.Sleep(time.Millisecond) {
				if time.Since(began) > time.Minute {
					return nil, errors.New("a tunnel has outlived a suspension")
				}
			}
		}
		return []figure{{"from commons suspend to the last one's end", time.Since(began).Seconds() * 1000, "ms"}}, nil
	}
}
