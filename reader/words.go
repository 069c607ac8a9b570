package reader

import (
	"bytes"
	"database/sql/driver"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/sendproof/sendproof/internal/typedstream"
)

const maxWordsBytes = 4096

// words is what a search looks for: folded words, with a space between them.
type words []byte

func parseWords(typed string) (words, error) {
	switch {
	case len(typed) > maxWordsBytes:
		return nil, badArgument(fmt.Sprintf("the words are over %d bytes: search for a few of them", maxWordsBytes))
	case !utf8.ValidString(typed) || strings.ContainsRune(typed, 0):
		return nil, badArgument("the words are not text: give them in UTF-8, without a NUL")
	}
	w := bytes.Join(bytes.Fields(appendFolded(nil, []byte(typed))), []byte(" "))
	if len(w) == 0 && strings.TrimSpace(typed) != "" {
		return nil, badArgument("the words are only accents or invisible marks: add a letter, or search without words")
	}
	return w, nil
}

// areIn reports whether each word occurs in one of the texts, also as a part of
// a longer word.
func (w words) areIn(texts ...[]byte) bool {
	folded := make([]byte, 0, 512) // on the stack, and enough for most messages
	for _, text := range texts {
		folded = append(appendFolded(folded, text), ' ')
	}
	for word := range bytes.SplitSeq(w, []byte(" ")) {
		if !bytes.Contains(folded, word) {
			return false
		}
	}
	return true
}

// hasWords is the SQL function has_words(words, body, subject), for a body as
// the expression body gives it. A damaged body has no words.
func hasWords(args []driver.Value) int64 {
	w, _ := args[0].([]byte)
	subject, _ := args[2].([]byte)
	var text []byte
	switch body := args[1].(type) {
	case string:
		text = []byte(body)
	case []byte:
		text, _ = typedstream.Text(body)
	}
	if words(w).areIn(text, subject) {
		return 1
	}
	return 0
}

// appendFolded appends text without its case, its accents and the curl of its
// quotes. Most text is ASCII, which needs no tables.
func appendFolded(dst, text []byte) []byte {
	start := len(dst)
	dst = append(dst, text...)
	for i, c := range text {
		switch {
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

func appendFoldedRunes(dst []byte, text string) []byte {
	text = norm.NFC.String(text)
	for i, r := range text {
		if r >= utf8.RuneSelf {
			if isAccent(r) || isUnseen(r) {
				continue
			}
			if parts := norm.NFD.PropertiesString(text[i:]).Decomposition(); parts != nil {
				if last, _ := utf8.DecodeLastRune(parts); isAccent(last) {
					r, _ = utf8.DecodeRune(parts)
				}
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
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	}
	return ""
}
