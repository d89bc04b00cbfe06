// Package accesslog reads the access logs of web servers, proxies and package registries.
// It knows each format by its lines, and judges nothing of what they say.
package accesslog

import (
	"errors"
	"strings"
	"time"
)

// Entry is one request. Its strings share memory with its line.
type Entry struct {
	At     time.Time
	Client string // user@address, or the address alone
	Method string
	Host   string // empty unless the line has one, and with a port unless that is 80 or 443
	Plain  bool   // the line says that the host was asked without TLS
	Target string // the path and query; empty for a tunnel
	Status int    // 0 if there was no answer
	Bytes  int64
	Agent  string
}

// URL gives what was asked for: a URL, a path where there is no host, or a tunnel's host.
func (e Entry) URL() string {
	switch {
	case e.Host == "" || e.Target == "":
		return e.Host + e.Target
	case e.Plain:
		return "http://" + e.Host + e.Target
	}
	return "https://" + e.Host + e.Target
}

// Format names a kind of log.
type Format string

// The formats.
const (
	Common         Format = "nginx or Apache"
	Artifactory    Format = "Artifactory 7"
	ArtifactoryOut Format = "Artifactory 7 outbound"
	Artifactory6   Format = "Artifactory 6"
	Nexus          Format = "Nexus 3"
	Squid          Format = "Squid"
	S3             Format = "S3"
	Caddy          Format = "Caddy"
	Verdaccio      Format = "Verdaccio"
)

// Known is the hint for a file in none of the formats.
const Known = "The formats are: nginx and Apache (common or combined), Artifactory 6 and 7 (request logs), " +
	"Nexus 3 (request.log), Squid, S3 server access logs, Caddy (JSON) and Verdaccio (JSON). A file may be gzipped."

// Why a line gives no entry.
var (
	// ErrNoRequest is for a line that was understood, such as a server's own message, or a connection on which nothing was asked.
	ErrNoRequest = errors.New("it is no request")
	ErrUnknown   = errors.New("it is in no known format")
	ErrTooLong   = errors.New("it is longer than 1 MiB")
	ErrCutOff    = errors.New("it is cut off")
)

// Parser reads the lines of one log, in order. The zero value is ready.
type Parser struct {
	// Format is that of the last request.
	Format Format

	stamp     string // the last time in brackets, which most lines repeat
	stampTime time.Time
	verdaccio verdaccio
}

// Parse reads a line that has no line end. Its error is ErrNoRequest or ErrUnknown.
func (p *Parser) Parse(line string) (Entry, error) {
	var e Entry
	var format Format
	var err error
	// Each test looks only at the start of the line, which no client chooses.
	first, _, _ := strings.Cut(line, " ")
	switch {
	case strings.HasPrefix(line, "{"):
		format, err = p.parseJSON(line, &e)
	case strings.Count(first, "|") >= 3:
		format, err = parseArtifactory(line, &e)
	case isSquidTime(first):
		format, err = Squid, parseSquid(line, &e)
	case isS3(line):
		format, err = S3, p.parseS3(line, &e)
	default:
		format, err = p.parseCommon(line, &e)
	}
	if err != nil {
		return Entry{}, err
	}
	if year := e.At.UTC().Year(); year < 1971 || year > 9000 || strings.TrimSpace(e.Client) == "" {
		return Entry{}, ErrUnknown
	}
	p.Format, e.At = format, e.At.UTC()
	return e, nil
}
