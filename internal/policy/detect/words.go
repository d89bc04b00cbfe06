package detect

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// shortestName has room for three words.
	shortestName = 8
	// mostWords is where counting stops.
	mostWords = 16
	// shortestEncoded has room for five words in base64.
	shortestEncoded = 20
	// lettersPerWord is for words that are run together.
	lettersPerWord = 5
	longestWord    = 19
)

// phraseIn gives the longest phrase in a name, as it is or once decoded.
func phraseIn(name string) phrase {
	if len(name) < shortestName {
		return phrase{}
	}
	name = unescape(unescape(name))
	most := longestPhrase(withoutExtension(name))
	for piece := range strings.SplitSeq(name, ".") {
		if text, ok := encodedText(piece); ok {
			most = longer(most, longestPhrase(text))
		}
	}
	return most
}

func withoutExtension(name string) string {
	const longest = 4
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && len(name)-dot-1 <= longest {
		return name[:dot]
	}
	return name
}

func longer(a, b phrase) phrase {
	if b.count > a.count {
		return b
	}
	return a
}

// longestPhrase takes a version, or the punctuation of a list, a URL or JSON, as the end of a phrase.
func longestPhrase(text string) (most phrase) {
	var p phrase
	start := -1
	for i, c := range text {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c) {
			if start < 0 {
				start = i
			}
			continue
		}
		if start >= 0 {
			p.add(text[start:i])
			start = -1
		}
		if endsPhrase(text, i) {
			most, p = longer(most, p), phrase{}
		}
	}
	if start >= 0 {
		p.add(text[start:])
	}
	return longer(most, p)
}

func endsPhrase(text string, i int) bool {
	next := byte(' ')
	if i+1 < len(text) {
		next = text[i+1]
	}
	switch text[i] {
	case '.':
		return i > 0 && isDigit(text[i-1]) && isDigit(next)
	case ',', ':', ';':
		return !strings.ContainsRune(" +_-", rune(next))
	}
	return strings.IndexByte(`/=&|"{}[]<>`, text[i]) >= 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// phrase counts different words. A number between two words counts too, twice at most.
type phrase struct {
	words       [mostWords]key
	known       int
	count       int
	numbers     int
	afterNumber bool
}

// add takes a run of letters and digits, which may be several words in camel case.
func (p *phrase) add(run string) {
	if strings.Trim(run, "0123456789") == "" {
		p.afterNumber = p.count > 0
		return
	}
	// Random letters and digits fall into short pieces, of which some would pass for words.
	before, pieces, wordy := *p, 0, 0
	for piece := range camelPieces(run) {
		if pieces++; p.addPiece(piece) && len(piece) > 2 {
			wordy += len(piece)
		}
	}
	if pieces > 2 && wordy*10 < len(run)*6 || pieces > 1 && len(run) >= 8 && isHex(run) {
		*p = before
	}
}

func (p *phrase) addPiece(piece string) bool {
	n := wordsOfPiece(piece)
	if n == 0 {
		return false
	}
	k := noKey.with(piece)
	if slices.Contains(p.words[:p.known], k) || p.known == mostWords {
		return true
	}
	p.words[p.known], p.known, p.count = k, p.known+1, p.count+n
	if p.afterNumber && p.numbers < 2 {
		p.count, p.numbers = p.count+1, p.numbers+1
	}
	p.afterNumber = false
	return true
}

// camelPieces splits where digits begin or end, and before a capital that starts a word.
func camelPieces(run string) iter.Seq[string] {
	return func(yield func(string) bool) {
		upper := func(i int) bool { return i < len(run) && 'A' <= run[i] && run[i] <= 'Z' }
		lower := func(i int) bool { return i < len(run) && 'a' <= run[i] && run[i] <= 'z' }
		start := 0
		for i := 1; i < len(run); i++ {
			if isDigit(run[i]) != isDigit(run[i-1]) || upper(i) && (lower(i-1) || upper(i-1) && lower(i+1)) {
				if !yield(run[start:i]) {
					return
				}
				start = i
			}
		}
		yield(run[start:])
	}
}

// wordsOfPiece gives 1 for letters that could be spoken, and more for a long run of them.
func wordsOfPiece(piece string) int {
	letters, vowels, consonants := 0, 0, 0
	for _, c := range piece {
		switch {
		case unicode.IsDigit(c):
			return 0
		case c > unicode.MaxASCII && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			return max(1, utf8.RuneCountInString(piece)/2) // these scripts have no spaces
		case c > unicode.MaxASCII || strings.ContainsRune("aeiouyAEIOUY", c):
			vowels, consonants = vowels+1, 0
		case consonants == 5:
			return 0
		default:
			consonants++
		}
		letters++
	}
	switch {
	case vowels == 0 || letters == 1 && !strings.ContainsAny(piece, "aAI") && piece[0] <= unicode.MaxASCII:
		return 0
	case letters <= longestWord:
		return 1
	case vowels*100 < letters*30:
		return 0
	}
	return letters / lettersPerWord
}

// encodedText finds text in hex, base64 or base32, perhaps after a label of its own.
func encodedText(s string) (string, bool) {
	const mostLabels = 3
	for range mostLabels + 1 {
		if len(s) < shortestEncoded {
			break
		}
		if text, ok := decoded(strings.TrimRight(s, "=")); ok {
			return text, true
		}
		label := strings.IndexAny(s, "-_")
		if label < 0 {
			break
		}
		s = s[label+1:]
	}
	return "", false
}

var (
	rawBase32 = base32.StdEncoding.WithPadding(base32.NoPadding)
	decoders  = []func(string) ([]byte, error){
		hex.DecodeString, base64.RawURLEncoding.DecodeString, base64.RawStdEncoding.DecodeString,
		func(s string) ([]byte, error) { return rawBase32.DecodeString(strings.ToUpper(s)) },
	}
)

// decoded takes what comes before a fault too, since a label may follow.
func decoded(s string) (string, bool) {
	const fewestBytes = 14
	for _, decode := range decoders {
		text, _ := decode(s)
		if len(text) >= fewestBytes && utf8.Valid(text) && !bytes.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) && !unicode.IsSpace(c) }) {
			return string(text), true
		}
	}
	return "", false
}
