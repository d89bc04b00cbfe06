package api

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Duration is a span of time, written as 90s, 15m, 1h30m or 30d.
type Duration time.Duration

const (
	day         = 24 * time.Hour
	maxDuration = 100 * 365 * day
)

var (
	errDuration = errors.New("must be a number with a unit (s, m, h or d), such as 90s, 15m or 30d, and at most 100 years")
	durationRE  = regexp.MustCompile(`^(?:(\d+(?:\.\d+)?)d)?((?:\d+(?:\.\d+)?(?:ns|us|µs|ms|s|m|h))*)$`)
	longUnits   = strings.NewReplacer(
		"seconds", "s", "second", "s", "secs", "s", "sec", "s",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m",
		"hours", "h", "hour", "h", "hrs", "h", "hr", "h",
		"days", "d", "day", "d", " ", "")
)

// ParseDuration reads a duration. It forgives case, spaces and spelled-out
// units, and refuses a bare number, whose unit would be a guess.
func ParseDuration(s string) (Duration, error) {
	s = longUnits.Replace(strings.ToLower(strings.TrimSpace(s)))
	if s == "0" {
		return 0, nil
	}
	m := durationRE.FindStringSubmatch(s)
	if s == "" || m == nil {
		return 0, errDuration
	}
	days, err := strconv.ParseFloat("0"+m[1], 64)
	if err != nil {
		return 0, errDuration
	}
	rest, err := time.ParseDuration("0s" + m[2])
	if err != nil || days*float64(day)+float64(rest) > float64(maxDuration) {
		return 0, errDuration
	}
	return Duration(time.Duration(days*float64(day)) + rest), nil
}

// Std converts d for use with package time.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// String gives the shortest form that ParseDuration reads back.
func (d Duration) String() string {
	if d.Std() > day && d.Std()%day == 0 {
		return strconv.FormatInt(int64(d.Std()/day), 10) + "d"
	}
	s := d.Std().String()
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return s
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := ParseDuration(string(text))
	if err == nil {
		*d = parsed
	}
	return err
}
