// Package headers tells how a service may read the name of an HTTP header.
package headers

import (
	"slices"
	"strings"
)

// MethodOverrides and PathOverrides are the headers with which some servers let a request be another than it says.
var (
	MethodOverrides = []string{"X-Http-Method-Override", "X-Http-Method", "X-Method-Override"}
	PathOverrides   = []string{"X-Original-Url", "X-Rewrite-Url"}
)

// Same reports whether a service could read two names as one header. CGI and
// its heirs turn all but letters and digits into _, so to them A-B, A_B and a.b are the same.
func Same(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if asCGI(a[i]) != asCGI(b[i]) {
			return false
		}
	}
	return true
}

func asCGI(c byte) byte {
	switch {
	case 'a' <= c && c <= 'z':
		return c - 'a' + 'A'
	case 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
		return c
	}
	return '_'
}

// Among reports whether a service could read a name as one of some headers.
func Among(name string, headers []string) bool {
	return slices.ContainsFunc(headers, func(header string) bool { return Same(name, header) })
}

const ownHeaders = "Commons-"

// Own reports whether a service could read a name as a header of Commons.
func Own(name string) bool {
	return Same(name[:min(len(name), len(ownHeaders))], ownHeaders)
}

// Disguised reports whether a service could read a name as a header of Commons, while a proxy would not, and so leaves it in.
func Disguised(name string) bool {
	return Own(name) && strings.ContainsFunc(name, func(r rune) bool { return r != '-' && asCGI(byte(r)) == '_' })
}
