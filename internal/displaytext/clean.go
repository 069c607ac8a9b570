package displaytext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxChars is the longest text of another app that is shown, in code points.
const MaxChars = 300

// objectReplacement marks the place of a child element in its parent's text.
const objectReplacement = '\uFFFC'

// An AppText is what may be shown of a string that came from another app.
type AppText struct {
	Shown    string
	LeftOut  int  // the length of a text that was too long to show
	Redacted bool // part of a URL was removed
}

// Redact prepares another app's string for a model. A text of over [MaxChars]
// is left out whole, because half of a sentence can say the opposite of it.
// Any other is cleaned first, so that no hidden mark can disguise a URL, and
// then loses the parts of its URLs that can hold a secret.
func Redact(raw string) AppText {
	if n := utf8.RuneCountInString(raw); n > MaxChars {
		return AppText{LeftOut: n}
	}
	clean := Clean(raw)
	shown := scrubURLs(clean)
	return AppText{Shown: shown, Redacted: shown != clean}
}

// Clean makes s one trimmed line of valid UTF-8 that reads in the order it is
// stored in. It drops invisible marks, bidi controls, tag characters and
// U+FFFC, and turns each run of white space and control characters into one
// space. The joiners U+200C and U+200D stay, since scripts and emoji need them.
func Clean(s string) string {
	return strings.Join(strings.Fields(strings.Map(cleanRune, s)), " ")
}

func cleanRune(r rune) rune {
	switch {
	case isHarmlessMark(r), isBidiControl(r), r == objectReplacement, '\U000E0000' <= r && r <= '\U000E007F':
		return -1
	case unicode.IsControl(r):
		return ' '
	}
	return r
}
