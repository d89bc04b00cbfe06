package accesslog

import (
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// word gives the first word of s, and what follows it.
func word(s string) (first, rest string) {
	first, rest, _ = strings.Cut(strings.TrimLeft(s, " "), " ")
	return first, rest
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

func status(s string) (int, bool) {
	if len(s) != 3 || !isDigits(s) {
		return 0, false
	}
	n, _ := strconv.Atoi(s)
	return n, true
}

// size gives 0 for one that is not known.
func size(s string) (int64, bool) {
	if s == "-" || s == "" {
		return 0, s == "-"
	}
	n, err := strconv.ParseInt(s, 10, 64)
	return max(n, 0), err == nil
}

// bracketTime reads what stands between a line's brackets.
func (p *Parser) bracketTime(stamp string) (time.Time, bool) {
	if stamp == p.stamp {
		return p.stampTime, stamp != ""
	}
	for _, layout := range []string{"2/Jan/2006:15:04:05 -0700", time.RFC3339} {
		if at, err := time.Parse(layout, stamp); err == nil {
			p.stamp, p.stampTime = stamp, at
			return at, true
		}
	}
	return time.Time{}, false
}

// client tells apart those who share an account by their address.
func client(user, address string) string {
	if strings.HasPrefix(address, "[") || strings.Count(address, ":") == 1 {
		if host, _, err := net.SplitHostPort(address); err == nil {
			address = host
		}
	}
	address = strings.TrimPrefix(strings.Trim(address, "[]"), "::ffff:")
	switch {
	case user == "", user == "-", user == `""`, user == "non_authenticated_user", user == "*UNKNOWN", strings.EqualFold(user, "anonymous"):
		return storable(address)
	}
	return storable(user + "@" + address)
}

// storable leaves only what a server takes as text. nginx logs any user that a client names, with or without a password.
func storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

func isMethod(s string) bool {
	for i := range len(s) {
		if c := s[i]; (c < 'A' || c > 'Z') && (i == 0 || c != '-' && c != '_') {
			return false
		}
	}
	return len(s) >= 2 && len(s) <= 24
}

// setRequestLine takes METHOD TARGET PROTOCOL. Servers also log a bad one, with spaces in its target or no protocol.
func (e *Entry) setRequestLine(line string) error {
	method, target, _ := strings.Cut(line, " ")
	if i := strings.LastIndex(target, " HTTP/"); i >= 0 {
		target = target[:i]
	}
	return e.setRequest(method, strings.Trim(target, " "))
}

// setRequest takes a path, a URL, or a tunnel's host as the target.
func (e *Entry) setRequest(method, target string) error {
	e.Method = strings.ToUpper(method)
	switch {
	case !isMethod(e.Method) || target == "":
		return ErrNoRequest
	case target[0] == '/':
	case e.Method == http.MethodConnect:
		e.setHost(target)
		target = ""
	default:
		scheme, rest, found := strings.Cut(target, "://")
		if !found {
			return ErrNoRequest
		}
		end := strings.IndexAny(rest+"/", "/?")
		e.setHost(rest[:end])
		e.Plain, target = strings.EqualFold(scheme, "http"), "/"+strings.TrimPrefix(rest[end:], "/")
	}
	if e.Target = escaped(target); e.Target == "" && strings.TrimSpace(e.Host) == "" {
		return ErrNoRequest
	}
	return nil
}

func (e *Entry) setHost(host string) {
	host = host[strings.LastIndexByte(host, '@')+1:] // what is before it may be a password
	if host == "-" || host == "_" {
		return
	}
	host, e.Plain = strings.CutSuffix(host, ":80")
	e.Host = strings.ToLower(escaped(strings.TrimSuffix(host, ":443")))
}

const hexDigits = "0123456789ABCDEF"

// escaped writes spaces, control characters and bytes that are not UTF-8 as a URL does, so that the text can go anywhere and lose nothing.
func escaped(s string) string {
	i := 0
	for i < len(s) && s[i] > ' ' && s[i] < 0x7f {
		i++
	}
	if i == len(s) {
		return s
	}
	out := []byte(s[:i])
	for s = s[i:]; s != ""; s = s[i:] {
		var r rune
		if r, i = utf8.DecodeRuneInString(s); i == 1 && (r <= ' ' || r >= 0x7f) {
			out = append(out, '%', hexDigits[s[0]>>4], hexDigits[s[0]&15])
			continue
		}
		out = append(out, s[:i]...)
	}
	return string(out)
}

// unescaped undoes nginx's \xNN, and Apache's \" and \\ too.
func unescaped(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for s != "" {
		c, rest := s[0], s[1:]
		if c == '\\' && rest != "" && strings.IndexByte(`xbnrtv"\`, rest[0]) >= 0 {
			if r, _, tail, err := strconv.UnquoteChar(s, '"'); err == nil {
				c, rest = byte(r), tail
			}
		}
		out, s = append(out, c), rest
	}
	return string(out)
}

// quoted gives the text of the quoted field at the start of s, and what follows it.
func quoted(s string) (text, rest string, ok bool) {
	s, ok = strings.CutPrefix(strings.TrimLeft(s, " "), `"`)
	if !ok {
		return "", s, false
	}
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return s[:i], s[i+1:], true
		}
	}
	return s, "", true
}

// setQuotedRequest takes `REQUEST" STATUS`, and gives what follows. Nexus and S3 do not escape a quote in the request.
func (e *Entry) setQuotedRequest(s string) (rest string, err error) {
	for from := 0; ; {
		i := strings.Index(s[from:], `" `)
		if i < 0 {
			return "", ErrUnknown
		}
		request := s[:from+i]
		from += i + 2
		code, rest := word(s[from:])
		var ok bool
		if e.Status, ok = status(code); !ok && code != "-" {
			continue
		}
		if backslashes := len(request) - len(strings.TrimRight(request, `\`)); backslashes%2 == 0 {
			return rest, e.setRequestLine(unescaped(request))
		}
	}
}
