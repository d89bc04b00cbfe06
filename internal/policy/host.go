package policy

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.org/commons/api"
)

// Host is where a client wants to connect.
type Host struct {
	Name string // in lower case, or an address with no brackets
	Port uint16 // 0 in a pattern stands for 443 and 80
}

// String gives HOST:PORT, or the host alone if there is no port.
func (h Host) String() string {
	name := h.Name
	if strings.Contains(name, ":") {
		name = "[" + name + "]"
	}
	if h.Port == 0 {
		return name
	}
	return name + ":" + strconv.Itoa(int(h.Port))
}

// Pattern gives the shortest pattern that names the host.
func (h Host) Pattern() string {
	if h.usualPort() {
		h.Port = 0
	}
	return h.String()
}

func (h Host) usualPort() bool { return h.Port == 443 || h.Port == 80 }

// ParseHost reads HOST or HOST:PORT. port is for one that names none.
func ParseHost(s string, port uint16) (_ Host, ok bool) {
	if strings.ContainsFunc(s, func(c rune) bool { return c > unicode.MaxASCII }) { // some of which have a lower case in ASCII
		return Host{}, false
	}
	name := strings.ToLower(s)
	if i := strings.LastIndexByte(name, ':'); i >= 0 && !strings.HasSuffix(name, "]") {
		n, err := strconv.ParseUint(name[i+1:], 10, 16)
		if err != nil || n == 0 {
			return Host{}, false
		}
		name, port = name[:i], uint16(n)
	}
	if strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]") {
		addr, err := netip.ParseAddr(name[1 : len(name)-1])
		return Host{addr.Unmap().String(), port}, err == nil && addr.Is6() && addr.Zone() == ""
	}
	name = strings.TrimSuffix(name, ".")
	return Host{name, port}, validHostName(name)
}

func validHostName(name string) bool {
	const longest, longestLabel = 253, 63
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || len(label) > longestLabel || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(name) <= longest
}

// ParseHostPatterns reads a list of name, *.name or address, each perhaps with a port. A URL with no path will do.
func ParseHostPatterns(field string, in []string) (patterns []string, err error) {
	for i, s := range splitList(in) {
		s = strings.TrimSuffix(strings.ToLower(s), "/")
		s = strings.TrimPrefix(strings.TrimPrefix(s, "https://"), "http://")
		name, wild := strings.CutPrefix(s, "*.")
		h, ok := ParseHost(name, 0)
		addr, notAddress := netip.ParseAddr(h.Name)
		switch {
		case strings.ContainsAny(name, "/@"):
			return nil, api.Invalid(field, "takes hosts, and item %d has a path or a user", i+1)
		case !ok || wild && notAddress == nil:
			return nil, api.Invalid(field, "must each be a name in ASCII, *.name or an address, perhaps with a port, and item %d is not", i+1)
		case notAddress == nil && classify(addr) == offLimits:
			return nil, api.Invalid(field, "has %s, which is link-local or otherwise never dialled", addr)
		case wild:
			h.Name = "*." + h.Name
		}
		if !slices.Contains(patterns, h.String()) {
			patterns = append(patterns, h.String())
		}
	}
	return patterns, nil
}

// HostOfPattern gives a host that a pattern names, at port 443 unless it has another. A wildcard stays in its name.
func HostOfPattern(pattern string) (h Host, wild bool) {
	name, wild := strings.CutPrefix(pattern, "*.")
	h, _ = ParseHost(name, 443)
	if wild {
		h.Name = "*." + h.Name
	}
	return h, wild
}

// patterns gives every pattern that names the host, the most exact first.
func (h Host) patterns(yield func(string) bool) {
	_, notAddress := netip.ParseAddr(h.Name)
	for rest, more := h.Name, true; more; h.Name = "*." + rest {
		if !yield(h.String()) || h.usualPort() && !yield(h.Pattern()) || notAddress == nil {
			return
		}
		_, rest, more = strings.Cut(rest, ".")
	}
}
