package policy

import (
	"strings"
	"sync"
	"unicode"

	"example.org/commons/api"
)

func isTag(r rune) bool { return r >= 0xE0000 && r <= 0xE007F }

func isOverride(r rune) bool { return r >= 0x202A && r <= 0x202E || r >= 0x2066 && r <= 0x2069 }

func invisible(r rune) bool {
	return r > unicode.MaxASCII && (isTag(r) || unicode.In(r, unicode.Cf, unicode.Variation_Selector))
}

// The only flags that tag characters spell are those of England, Scotland and Wales.
var withoutTagFlags = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, region := range []string{"gbeng", "gbsct", "gbwls"} {
		pairs = append(pairs, "🏴"+strings.Map(func(r rune) rune { return 0xE0000 + r }, region)+"\U000E007F", "")
	}
	return strings.NewReplacer(pairs...)
})

// Flags says how text differs from what a reader would take it for.
func Flags(text string) (flags []api.Flag) {
	if strings.Contains(text, "🏴") {
		text = withoutTagFlags().Replace(text)
	}
	if hasHidden(text) {
		flags = append(flags, api.FlagHiddenCharacters)
	}
	if hasBlob(text) {
		flags = append(flags, api.FlagEncodedBlob)
	}
	return flags
}

func hasHidden(text string) bool {
	const longInvisible = 6 // an emoji has at most a few in a row
	unseen := 0
	for _, r := range text {
		if r <= unicode.MaxASCII || !invisible(r) {
			unseen = 0
		} else if unseen++; isTag(r) || isOverride(r) || unseen >= longInvisible {
			return true
		}
	}
	return false
}

func hasBlob(text string) bool {
	const (
		longBlob = 400
		blobLine = 60 // an encoder wraps at 64 or 76
	)
	// A blob has no space, so prose is passed over in strides.
	for space := 0; space >= 0; text = text[space+1:] {
		if len(text) < longBlob {
			return false
		}
		space = strings.LastIndexByte(text[:longBlob], ' ')
	}
	var encoded, line, digits int
	for _, r := range text {
		switch {
		case r >= '0' && r <= '9':
			digits++
			fallthrough
		case r >= 'a' && r <= 'z', r >= 'A' && r <= 'Z', r == '+', r == '/', r == '-', r == '_':
			encoded, line = encoded+1, line+1
		case r == '\n' && line >= blobLine:
			line = 0
		case r != '\r':
			encoded, line, digits = 0, 0, 0
		}
		if encoded >= longBlob && digits > 0 { // a ruled line has none
			return true
		}
	}
	return false
}
