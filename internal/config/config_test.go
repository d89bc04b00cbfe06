package config

import (
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func load(t *testing.T, text string) (Config, string, error) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "commons.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Load(path)
	return c, dir, err
}

func TestLoad(t *testing.T) {
	const text = `data = "state"
listen = ""
public_url = "https://Commons.example.org:443/"
trusted_proxies = ["10.0.0.0/8", "::1"]
[log]
level = "DEBUG"
format = "JSON"
[limits]
post_bytes = "128 KiB"
request_bytes = 2_000_000
wait = "20 seconds"
spawn_depth = "3"
family_size = 1_000
`
	for _, form := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		got, dir, err := load(t, form)
		want := Config{
			Data: filepath.Join(dir, "state"), Listen: "127.0.0.1:7420",
			PublicURL:      Origin{"https://commons.example.org", "commons.example.org"},
			TrustedProxies: []Network{{netip.MustParsePrefix("10.0.0.0/8")}, {netip.MustParsePrefix("::1/128")}},
			Log:            Log{Level{slog.LevelDebug}, Format{true}},
			Limits: Limits{PostBytes: Size{128 << 10}, RequestBytes: Size{2e6}, Wait: Wait{20 * time.Second},
				SpawnDepth: Count{3}, FamilySize: Count{1000}},
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	if got, _, err := load(t, ""); err != nil || !reflect.DeepEqual(got, Default()) {
		t.Errorf("an empty file gives %+v, %v", got, err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\n[limits]\npost_byts = 5":            ":3: limits.post_byts: not a known key",
		"[limits]\nwait = 30":                  ":2: limits.wait: must be a time with a unit",
		"[limits]\nwait = '2m'":                ":2: limits.wait: must be",
		"[limits]\nspawn_depth = -1":           ":2: limits.spawn_depth: must be a whole number",
		"[limits]\npost_bytes = '1,5 KiB'":     ":2: limits.post_bytes: must be a size",
		"[limits]\npost_bytes = '2 MiB'":       "above limits.request_bytes",
		"[limits.wait]\nduration = 5":          "limits.wait",
		"public_url = 'commons.example.org'":   ":1: public_url: must be a scheme",
		"trusted_proxies = ['proxy']":          ":1: trusted_proxies: must be an IP",
		"listen = 7420":                        ":1: listen: must be",
		"trusted_proxies = '10.0.0.1'":         ":1: trusted_proxies: must be",
		"data = 'a'\ndata = 'b'":               ":2: data",
		"[tls]\ncert = 'c.pem'":                "set both",
		"database = postgres://u:SECRET@db/db": ":1:",
	} {
		if _, _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
