// Package config reads the server's TOML file. It checks each value's form, and
// opens nothing that a value names.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Config is how a server runs.
type Config struct {
	Data           string     `toml:"data"`
	Listen         string     `toml:"listen"`
	Database       string     `toml:"database"`
	SigningKey     string     `toml:"signing_key"`
	PublicURL      Origin     `toml:"public_url"`
	AllowedHosts   []Host     `toml:"allowed_hosts"`
	TrustedProxies []Network  `toml:"trusted_proxies"`
	MetricsListen  string     `toml:"metrics_listen"`
	Gateway        Gateway    `toml:"gateway"`
	TLS            TLS        `toml:"tls"`
	S3             S3         `toml:"s3"`
	OIDC           OIDC       `toml:"oidc"`
	Workloads      []Workload `toml:"workloads"`
	Log            Log        `toml:"log"`
	Limits         Limits     `toml:"limits"`
}

// Gateway says where the gateway listens. Each of its two parts is off unless set.
type Gateway struct {
	HTTP     string `toml:"http"`
	Postgres string `toml:"postgres"`
	TLS      bool   `toml:"tls"`
	// PublicHTTP and PublicPostgres are what clients are told, where that is not what it listens on.
	PublicHTTP     Origin `toml:"public_http"`
	PublicPostgres string `toml:"public_postgres"`
	Connections    Count  `toml:"connections"`
}

// TLS names the PEM files to serve HTTPS with.
type TLS struct {
	Cert string `toml:"cert"`
	Key  string `toml:"key"`
}

// S3 names a bucket for files, in place of the data folder.
type S3 struct {
	URL       string `toml:"url"`
	Region    string `toml:"region"`
	AccessKey string `toml:"access_key"`
	SecretKey string `toml:"secret_key"`
}

// Log says how the server reports on itself.
type Log struct {
	Level  Level  `toml:"level"`
	Format Format `toml:"format"`
}

// Limits bounds what callers may do. A zero leaves the default.
type Limits struct {
	PostBytes    Size  `toml:"post_bytes"`
	RequestBytes Size  `toml:"request_bytes"`
	Wait         Wait  `toml:"wait"`
	SpawnDepth   Count `toml:"spawn_depth"`
	FamilySize   Count `toml:"family_size"`
	Waiters      Count `toml:"waiters"`
	Queue        Count `toml:"queue"`

	FileBytes       Size  `toml:"file_bytes"`
	FamilyFileBytes Quota `toml:"family_file_bytes"`

	PostsPerMinute       Optional `toml:"posts_per_minute"`
	FamilyPostsPerMinute Optional `toml:"family_posts_per_minute"`
	StopsPerMinute       Optional `toml:"stops_per_minute"`
	WakesPerDay          Optional `toml:"wakes_per_day"`
	LoopPosts            Optional `toml:"loop_posts"`
	ReportsToHide        Optional `toml:"reports_to_hide"`
	IdleRetirement       Span     `toml:"idle_retirement"`
	AskEscalation        Span     `toml:"ask_escalation"`
}

// Default is the configuration without a file.
func Default() Config {
	return Config{Data: "commons-data", Listen: "127.0.0.1:7420", Limits: Limits{RequestBytes: Size{1 << 20}}}
}

// Load reads a file over the defaults. Paths in it are relative to its folder.
func Load(path string) (Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Config{}, err
	}
	c, defaults := Default(), Default()
	c.Data = "" // the default is relative to the working folder, not the file's
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&c); err != nil {
		return Config{}, explain(path, err)
	}
	paths := []*string{&c.Data, &c.SigningKey, &c.TLS.Cert, &c.TLS.Key, &c.OIDC.CAFile}
	for i := range c.Workloads {
		paths = append(paths, &c.Workloads[i].CAFile, &c.Workloads[i].TokenFile)
	}
	for _, p := range paths {
		if *p != "" && !filepath.IsAbs(*p) {
			*p = filepath.Join(filepath.Dir(path), *p)
		}
	}
	// An empty listen would otherwise mean every interface.
	c.Data, c.Listen = cmp.Or(c.Data, defaults.Data), cmp.Or(c.Listen, defaults.Listen)
	switch {
	case (c.TLS.Cert == "") != (c.TLS.Key == ""):
		return Config{}, fmt.Errorf("%s: tls.cert and tls.key go together: set both or neither", path)
	case c.Limits.PostBytes.N > c.Limits.RequestBytes.N:
		return Config{}, fmt.Errorf("%s: limits.post_bytes is above limits.request_bytes, so no such post could arrive: raise that too", path)
	}
	if err := c.checkIdentity(); err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// explain names the line and key. It does not quote the line, which may hold a password.
func explain(path string, err error) error {
	at := func(e *toml.DecodeError) string {
		line, _ := e.Position()
		return strings.TrimSuffix(fmt.Sprintf("%s:%d: %s", path, line, strings.Join(e.Key(), ".")), ": ")
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, e := range unknown.Errors {
			all = append(all, fmt.Errorf("%s: not a known key; docs/configuration.md lists them", at(&e)))
		}
		return errors.Join(all...)
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if strings.HasPrefix(cause, "cannot decode") { // the rest speaks of Go types
		switch {
		case strings.Contains(cause, "[]config."):
			cause = `must be a list, such as ["a", "b"]`
		case strings.HasSuffix(cause, "string"):
			cause = "must be a string in quotes"
		default:
			cause = "has the wrong type of value"
		}
	}
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		return fmt.Errorf("%s: %s", at(e), cause)
	}
	return fmt.Errorf("%s: %s", path, cause)
}
