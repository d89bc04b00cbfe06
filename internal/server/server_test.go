package server_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/config"
	"example.org/commons/internal/server"
	st "example.org/commons/internal/server/servertest"
)

var quiet = server.Options{Logger: slog.New(slog.DiscardHandler)}

func onSQLite(cfg *config.Config) {
	cfg.Database, cfg.SigningKey, cfg.Data = "", "", filepath.Join(cfg.Data, "new")
}

func withMetrics(cfg *config.Config) { cfg.MetricsListen = "127.0.0.1:0" }

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestDataFolder(t *testing.T) {
	s := st.Start(t, st.Options{Configure: onSQLite})
	key := filepath.Join(s.Config.Data, "signing.key")
	for _, name := range []string{"", ".gitignore", "operator.token", "signing.key", "commons.db", "commons.db-wal"} {
		if info, err := os.Stat(filepath.Join(s.Config.Data, name)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%q is not private: %v, %v", name, info, err)
		}
	}
	second := s.Config
	second.Listen = "127.0.0.1:0"
	_, err := server.Open(t.Context(), second, quiet)
	wantError(t, err, "already using")
	_, _, err = server.Recover(t.Context(), s.Config, quiet, "")
	wantError(t, err, "Stop it")
	wantError(t, server.Keygen(key), "exists")
	saved := st.Call(t, s.Operator, api.GetCheckpoint, api.None{})

	s.Stop()
	token, file, err := server.Recover(t.Context(), s.Config, quiet, "")
	if data, _ := os.ReadFile(file); err != nil || string(data) != token.Token+"\n" {
		t.Fatalf("recover: %v", err)
	}
	s.Restart()
	if me := st.Call(t, s.Client(token.Token), api.Whoami, api.None{}); s.First || me.Name != "operator" {
		t.Errorf("first: %v, signed in as %s", s.First, me.Name)
	}
	if report, err := server.Verify(t.Context(), s.Config, []byte(saved), func(_, _ int64) {}); err != nil || report.Size <= report.SavedSize {
		t.Errorf("verify while serving: %+v, %v", report, err)
	}

	s.Stop()
	if err := os.Remove(key); err != nil {
		t.Fatal(err)
	}
	_, err = server.Open(t.Context(), second, quiet)
	wantError(t, err, "is missing")
}

func TestNothingIsMadeByMistake(t *testing.T) {
	cfg := config.Default()
	cfg.Data, cfg.Listen = t.TempDir(), "127.0.0.1:0"
	_, _, err := server.Recover(t.Context(), cfg, quiet, "")
	wantError(t, err, "no Commons data")
	_, err = server.Verify(t.Context(), cfg, nil, nil)
	wantError(t, err, "no Commons data")
	cfg.Database = "postgres:///commons?host=" + cfg.Data
	_, err = server.Open(t.Context(), cfg, quiet)
	wantError(t, err, "commons server keygen")
	cfg.Database = "commons.db"
	_, err = server.Open(t.Context(), cfg, quiet)
	wantError(t, err, "postgres://")
	if files, _ := os.ReadDir(cfg.Data); len(files) > 0 {
		t.Errorf("made %v", files)
	}
}

// awaitMetric asks until the metrics have a line.
func awaitMetric(t *testing.T, s *st.Server, line string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	for {
		req, _ := http.NewRequestWithContext(ctx, http.MethodGet, s.MetricsURL, nil)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatalf("never saw %s: %v", line, err)
		}
		body, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if strings.Contains(string(body), "\n"+line+"\n") {
			return
		}
	}
}

func TestMetricsSayWhoUsesWhat(t *testing.T) {
	s := st.Start(t, st.Options{Configure: withMetrics})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "db", Mode: api.ModeLease})
	s.Send(s.Agent("ada", "use:db"), "GET", "/v1/gate/db", "", "X-Forwarded-Method", "PUT", "X-Forwarded-Uri", "/rows/1")
	st.Call(t, s.Operator, api.ListTraffic, api.ListTrafficRequest{}) // which stores it
	awaitMetric(t, s, `commons_traffic_total{as="refused",resource="db"} 1`)
	awaitMetric(t, s, `commons_traffic_busiest_today{as="refused",client="ada"} 1`)
}

func TestStopEndsWaits(t *testing.T) {
	s := st.Start(t, st.Options{Configure: withMetrics})
	done := make(chan error)
	go func() {
		_, err := client.Call(t.Context(), s.Operator, api.GetInbox, api.InboxRequest{Wait: api.Duration(time.Minute)})
		done <- err
	}()
	awaitMetric(t, s, "commons_waiters 1")
	s.Stop()
	if err := <-done; err != nil {
		t.Errorf("the waiter got no answer: %v", err)
	}
}

func TestMCPClientThatLeftStopsWaiting(t *testing.T) {
	s := st.Start(t, st.Options{Configure: withMetrics})
	st.Call(t, s.Operator, api.CreateResource, api.ResourceRequest{Name: "gpu", Mode: api.ModeLease})
	st.Call(t, s.Operator, api.TakeLease, api.LeaseRequest{Resource: "gpu"})
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/mcp", strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"lease","arguments":{"resource":"gpu","wait":"50s"}}}`))
	req.Header = http.Header{
		"Authorization": {"Bearer " + s.Agent("ada", "use:gpu")},
		"Content-Type":  {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	go func() {
		if resp, err := http.DefaultClient.Do(req); err == nil {
			resp.Body.Close()
		}
	}()
	awaitMetric(t, s, "commons_waiters 1")
	leave()
	awaitMetric(t, s, "commons_waiters 0")
}

func TestProbesHostAndOrigin(t *testing.T) {
	s := st.Start(t, st.Options{Configure: func(cfg *config.Config) {
		withMetrics(cfg)
		cfg.PublicURL = config.Origin{URL: "https://commons.example.org", Host: "commons.example.org"}
		cfg.AllowedHosts = []config.Host{{Name: "inside"}}
	}})
	for _, tc := range []struct {
		request, header, value string
		want                   int
	}{
		{"GET /healthz", "Host", "other.example", 200},
		{"GET /readyz", "Host", "other.example", 200},
		{"GET /metrics", "Host", "localhost", 404},
		{"GET /v1/whoami", "Host", "localhost:1", 200},
		{"GET /v1/whoami", "Host", "[::1]:1", 200},
		{"GET /v1/whoami", "Host", "Commons.Example.org.", 200},
		{"GET /v1/whoami", "Host", "inside:7420", 200},
		{"GET /v1/whoami", "Host", "other.example", 403},
		{"POST /mcp", "Host", "other.example", 403},
		{"POST /mcp", "Host", "commons.example.org", 415}, // past every check of the name
		{"POST /mcp", "Origin", "https://other.example", 403},
		{"PATCH /v1/whoami", "Origin", "null", 403},
		{"PATCH /v1/whoami", "Origin", "https://commons.example.org", 200},
		{"PATCH /v1/whoami", "Origin", s.URL, 200},
	} {
		method, path, _ := strings.Cut(tc.request, " ")
		if got := s.Send(s.Token, method, path, "", tc.header, tc.value); got.Status != tc.want {
			t.Errorf("%+v: got %d %s", tc, got.Status, got.Body)
		}
	}
	awaitMetric(t, s, `commons_http_requests_total{route="GET /v1/whoami",status="200"} 4`)
}

func TestTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	defer donor.Close()
	pair := donor.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	s := st.Start(t, st.Options{Configure: func(cfg *config.Config) { cfg.TLS = config.TLS{Cert: file, Key: file} }})
	me := st.Call(t, client.New(s.URL, s.Token, client.WithHTTPClient(donor.Client())), api.Whoami, api.None{})
	if !strings.HasPrefix(s.URL, "https://") || me.Name != "operator" {
		t.Errorf("%s answers %+v", s.URL, me)
	}
}

func TestLimitsReachTheCore(t *testing.T) {
	s := st.Start(t, st.Options{Configure: func(cfg *config.Config) { cfg.Limits.PostBytes.N, cfg.Limits.RequestBytes.N = 1024, 2048 }})
	for body, want := range map[string]string{"abc": `"body":"abc"`, strings.Repeat("a", 1025): "1024", strings.Repeat("a", 2048): "2048"} {
		if got := s.Send(s.Token, "POST", "/v1/posts", `{"board":"general","body":"`+body+`"}`); !strings.Contains(string(got.Body), want) {
			t.Errorf("%s: %s", body, got.Body)
		}
	}
}
