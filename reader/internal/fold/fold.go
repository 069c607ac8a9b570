// Package fold finds words in a text whatever their case, accents, quotes and
// compatibility forms.
package fold

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Words are what to look for: folded words, with a space between them.
type Words []byte

// WordsOf returns the words of a text. Accents and invisible marks alone make none.
func WordsOf(text string) Words {
	return bytes.Join(bytes.Fields(appendFolded(nil, []byte(text))), []byte(" "))
}

// AreIn reports whether each word occurs in one of the texts, also as a part of
// a longer word.
func (w Words) AreIn(texts ...[]byte) bool {
	folded := make([]byte, 0, 256) // on the stack, and enough for most messages
	for _, text := range texts {
		if len(text) > 0 {
			folded = append(appendFolded(folded, text), ' ')
		}
	}
	for rest := []byte(w); len(rest) > 0; {
		var word []byte
		if word, rest, _ = bytes.Cut(rest, []byte(" ")); !bytes.Contains(folded, word) {
			return false
		}
	}
	return true
}

// appendFolded appends text without its case, its accents and the curl of its
// quotes, and with ligatures and forms such as "…" spelled out. Most text is ASCII,
// which needs no tables.
func appendFolded(dst, text []byte) []byte {
	start := len(dst)
	dst = append(dst, text...)
	for i := 0; i < len(text); i++ {
		for i+8 < len(text) && lowerEight(dst[start+i:]) {
			i += 8
		}
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			// The letter before it may be the base of this one.
			i = max(i-1, 0)
			return appendFoldedRunes(dst[:start+i], string(text[i:]))
		case 'A' <= c && c <= 'Z':
			dst[start+i] = c - 'A' + 'a'
		}
	}
	return dst
}

// lowerEight puts eight bytes in lower case at once, if all of them are ASCII.
func lowerEight(text []byte) (isASCII bool) {
	const each, topBits = 0x0101010101010101, 0x8080808080808080
	eight := binary.LittleEndian.Uint64(text)
	if eight&topBits != 0 {
		return false
	}
	// Each sum sets the top bit of the bytes from a letter on. Two bits lower is the case.
	fromA, pastZ := eight+(0x80-'A')*each, eight+(0x80-'Z'-1)*each
	binary.LittleEndian.PutUint64(text, eight|fromA&^pastZ&topBits>>2)
	return true
}

func appendFoldedRunes(dst []byte, text string) []byte {
	text = norm.NFKC.String(text)
	for i, r := range text {
		if r < utf8.RuneSelf {
			dst = append(dst, byte(unicode.ToLower(r)))
			continue
		}
		if isAccent(r) || isUnseen(r) {
			continue
		}
		if parts := norm.NFD.PropertiesString(text[i:]).Decomposition(); parts != nil {
			if last, _ := utf8.DecodeLastRune(parts); isAccent(last) {
				r, _ = utf8.DecodeRune(parts)
			}
		}
		// Upper case first, which makes one letter of σ and ς.
		r = unicode.ToLower(unicode.ToUpper(r))
		if plain := plainForm(r); plain != "" {
			dst = append(dst, plain...)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// isAccent reports a mark that people leave out when they type. The vowel signs
// of Indian scripts and the voicing marks of kana make other letters, so they stay.
func isAccent(r rune) bool {
	const voiced, semiVoiced = '\u3099', '\u309A'
	return unicode.Is(unicode.Mn, r) && unicode.In(r, unicode.Inherited, unicode.Hebrew) && r != voiced && r != semiVoiced
}

// isUnseen reports an attachment's place, and the marks that come along with
// copied text: a soft hyphen, a zero-width space and changes of direction.
func isUnseen(r rune) bool {
	return r == '\uFFFC' || r == '\u00AD' || r == '\u200B' || r == '\uFEFF' || unicode.Is(unicode.Bidi_Control, r)
}

// plainForm is for what Unicode does not take apart. It is empty for all else.
func plainForm(r rune) string {
	switch r {
	case '‘', '’', '‚', '‛':
		return "'"
	case '“', '”', '„', '‟':
		return `"`
	case 'ß':
		return "ss"
	case 'œ':
		return "oe"
	case 'æ':
		return "ae"
	case '⁄': // as in ½
		return "/"
	case '‐': // a hyphen, also one that does not break
		return "-"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	}
	return ""
}
