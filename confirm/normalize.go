package confirm

import (
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// normalize removes the differences that Messages may introduce between the
// text that was sent and the text that it stores. Tickets hold digests of its
// output, so it is part of their format.
func normalize(text string) string {
	text = strings.ReplaceAll(strings.Map(fold, text), "\r\n", "\n")
	var b strings.Builder
	b.Grow(len(text) + 1)
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r", "\n"), "\n") {
		gap := ""
		for word := range strings.FieldsFuncSeq(strings.TrimSpace(line), func(r rune) bool { return r == ' ' }) {
			b.WriteString(gap)
			b.WriteString(word)
			gap = " "
		}
		b.WriteByte('\n')
	}
	return norm.NFC.String(strings.Trim(b.String(), "\n"))
}

func fold(r rune) rune {
	switch r {
	case '\uFFFC', '\uFE0E', '\uFE0F': // an attachment's place; emoji presentation
		return -1
	case '\t', '\u00A0', '\u2007', '\u202F':
		return ' '
	case '\u2028', '\u2029':
		return '\n'
	case '‘', '’', '‚', '‛':
		return '\''
	case '“', '”', '„', '‟':
		return '"'
	}
	return r
}

// fileName returns the name under which Messages records the file at path.
// macOS hands out names in either normal form.
func fileName(path string) string {
	_, name := filepath.Split(path)
	return norm.NFC.String(name)
}
