package config

import (
	"log/slog"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2/unstable"

	"example.org/commons/api"
)

// Each value is a struct that reads itself from text. The TOML decoder would
// set a plain string or number directly, without the check.

const maxLimit = 1 << 30

// mistake is the one kind of error for which the decoder finds the line of a
// value that is not in quotes.
func mistake(text []byte, cause string) error {
	return unstable.NewParserError(text, "%s", cause)
}

// Size is a number of bytes, written as 65536 or "64 KiB".
type Size struct{ N int }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(digits(text))
	// A comma may mark decimals or thousands.
	if err != nil || n < 1<<10 || n > maxLimit || strings.Contains(string(text), ",") {
		return mistake(text, `must be a size from 1 KiB to 1 GiB, such as 65536 or "64 KiB"`)
	}
	s.N = int(n)
	return nil
}

// Quota is a Size that may be far larger.
type Quota struct{ N int64 }

// UnmarshalText implements encoding.TextUnmarshaler.
func (q *Quota) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(digits(text))
	if err != nil || n < 1<<10 || n > 1<<50 || strings.Contains(string(text), ",") {
		return mistake(text, `must be a size from 1 KiB to 1 PiB, such as "10 GiB"`)
	}
	q.N = int64(n)
	return nil
}

// Count is a positive whole number.
type Count struct{ N int }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Count) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(digits(text))
	if err != nil || n < 1 || n > maxLimit {
		return mistake(text, "must be a whole number from 1 to 2^30")
	}
	c.N = n
	return nil
}

// Optional is a limit that 0 turns off.
type Optional struct {
	N   int
	Set bool
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *Optional) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(digits(text))
	if err != nil || n < 0 || n > maxLimit {
		return mistake(text, "must be a whole number up to 2^30, or 0 for no limit")
	}
	*o = Optional{n, true}
	return nil
}

// Or gives the limit, or otherwise if the file left it out.
func (o Optional) Or(otherwise int) int {
	if o.Set {
		return o.N
	}
	return otherwise
}

// Span is a length of time.
type Span struct {
	Length time.Duration
	Set    bool
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Span) UnmarshalText(text []byte) error {
	d, err := api.ParseDuration(string(text))
	if err != nil {
		return mistake(text, `must be a time with a unit, such as "15m" or "30d"`)
	}
	*s = Span{d.Std(), true}
	return nil
}

// Or gives the length, or otherwise if the file left it out.
func (s Span) Or(otherwise time.Duration) time.Duration {
	if s.Set {
		return s.Length
	}
	return otherwise
}

func digits(text []byte) string {
	return strings.ReplaceAll(strings.TrimSpace(string(text)), "_", "")
}

func word(text []byte) string { return strings.ToLower(strings.TrimSpace(string(text))) }

// Wait is the longest that a request may wait.
type Wait struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Wait) UnmarshalText(text []byte) error {
	d, err := api.ParseDuration(string(text))
	// MCP clients give up on a call after a minute.
	if err != nil || d <= 0 || d.Std() > 50*time.Second {
		return mistake(text, `must be a time with a unit, above zero and at most "50s"`)
	}
	w.Duration = d.Std()
	return nil
}

// Origin is a URL's scheme and host, as browsers write it.
type Origin struct{ URL, Host string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *Origin) UnmarshalText(text []byte) error {
	s := strings.TrimSuffix(word(text), "/")
	if s == "" {
		return nil
	}
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || s != u.Scheme+"://"+u.Host {
		return mistake(text, `must be a scheme and host with no path, such as "https://commons.example.org"`)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	*o = Origin{URL: strings.TrimSuffix(s, usualPort), Host: u.Hostname()}
	return nil
}

// Host is a host name.
type Host struct{ Name string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Host) UnmarshalText(text []byte) error {
	if h.Name = word(text); h.Name == "" || strings.ContainsAny(h.Name, ":/*, ") {
		return mistake(text, `must be one host name with no scheme, port or wildcard, such as "commons.internal"`)
	}
	return nil
}

// Network is an IP address or a range of them.
type Network struct{ netip.Prefix }

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Network) UnmarshalText(text []byte) (err error) {
	if addr, err := netip.ParseAddr(word(text)); err == nil {
		n.Prefix = netip.PrefixFrom(addr, addr.BitLen())
		return nil
	}
	if n.Prefix, err = netip.ParsePrefix(word(text)); err != nil {
		return mistake(text, `must be an IP address or a range, such as "10.0.0.0/8"`)
	}
	return nil
}

// Level is the least severe kind of line that is logged.
type Level struct{ slog.Level }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Level) UnmarshalText(text []byte) error {
	if l.Level.UnmarshalText([]byte(word(text))) != nil {
		return mistake(text, `must be "debug", "info", "warn" or "error"`)
	}
	return nil
}

// Format is the form of a logged line.
type Format struct{ JSON bool }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Format) UnmarshalText(text []byte) error {
	if f.JSON = word(text) == "json"; !f.JSON && word(text) != "text" {
		return mistake(text, `must be "text" or "json"`)
	}
	return nil
}
