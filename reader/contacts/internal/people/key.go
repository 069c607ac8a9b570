package people

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sendproof/sendproof/reader/internal/fold"
)

// Key returns a name without its case, its accents, its emoji and its extra
// spaces. Two names are the same if their keys are. A name that is all emoji
// keeps them, so that one picture does not stand for another.
//
// A space still parts two words: "Ann A" is not "Anna".
func Key(name string) string {
	if isTidy(name) {
		return strings.ToLower(name)
	}
	name = strings.Map(dropInvisible, name)
	if key := folded(strings.Map(blankEmoji, keycap.ReplaceAllString(name, " "))); key != "" {
		return closeUp(key)
	}
	return folded(name)
}

// isTidy reports words of printable ASCII, with one space between them.
func isTidy(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' || s[i] == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ') {
			return false
		}
	}
	return true
}

func folded(s string) string {
	if isTidy(s) { // most names are, and there are many
		return strings.ToLower(s)
	}
	return string(fold.WordsOf(s))
}

func dropInvisible(r rune) rune {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		return -1
	}
	return r
}

var keycap = regexp.MustCompile(`[0-9#*]\x{20E3}`)

// blankEmoji takes the whole block of emoji, for those newer than Go's tables,
// and the few that Unicode does not class as other symbols.
func blankEmoji(r rune) rune {
	if 0x1F000 <= r && r <= 0x1FAFF || unicode.Is(unicode.So, r) && r != utf8.RuneError || strings.ContainsRune("‼⁉ℹ↔⤴⤵◻◼◽◾〰〽", r) {
		return ' '
	}
	return r
}

// isEastAsian reports a script in which a name has the family name first, and
// needs no space.
func isEastAsian(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// closeUp removes the spaces after East Asian letters.
func closeUp(key string) string {
	var last rune
	return strings.Map(func(r rune) rune {
		if r == ' ' && isEastAsian(last) {
			return -1
		}
		last = r
		return r
	}, key)
}

// wordsOf returns the folded words of a text. A hyphen or a bracket ends one too.
func wordsOf(text string) []string {
	return strings.FieldsFunc(folded(text), func(r rune) bool {
		return r != '\'' && !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	})
}
