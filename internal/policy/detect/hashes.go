package detect

import "strings"

// naming is how a stored file's name came about.
type naming int

const (
	chosen naming = iota // by a person or an agent
	random               // as an id, which others can learn only from a listing
	digest               // from its content or its inputs, as in a cache
)

const (
	digestDigits = 32
	randomDigits = 16
	randomChars  = 22
)

func isHexDigit(c rune) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F'
}

func isHex(s string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool { return !isHexDigit(c) })
}

// namingOf gives the most machine-made naming among a path's segments.
func namingOf(parts []string) (most naming) {
	for _, part := range parts {
		if len(part) >= randomDigits && phraseIn(part).count < fewestWords {
			most = max(most, namingOfPart(part))
		}
	}
	return most
}

func namingOfPart(part string) naming {
	switch run := longestHex(part); {
	case run >= digestDigits:
		return digest
	case run >= randomDigits, longestHex(strings.ReplaceAll(part, "-", "")) >= digestDigits: // a UUID
		return random
	}
	for run := range strings.FieldsFuncSeq(part, func(c rune) bool { return c == '.' || c == ':' }) {
		if len(run) >= randomChars && jumbled(run) {
			return random
		}
	}
	return chosen
}

// longestHex passes over a run of only digits, which is a number or a time.
func longestHex(s string) (most int) {
	for run := range strings.FieldsFuncSeq(s, func(c rune) bool { return !isHexDigit(c) }) {
		if len(run) >= digestDigits || strings.Trim(run, "0123456789") != "" {
			most = max(most, len(run))
		}
	}
	return most
}

// jumbled reports whether letters, capitals and digits change about as often as in base32 or base64.
func jumbled(s string) bool {
	changes := 0
	for run := range strings.FieldsFuncSeq(s, func(c rune) bool { return c == '-' || c == '_' }) {
		changes--
		for range camelPieces(run) {
			changes++
		}
	}
	return changes*4 >= len(s)
}

// isShard reports whether a folder's name is like those among which a cache spreads its files.
func isShard(part string) bool { return len(part) <= 2 && isHex(part) }
