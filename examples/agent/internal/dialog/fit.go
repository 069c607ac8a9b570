package dialog

import (
	"strings"
	"unicode"
)

// A dialog does not scroll. These are estimates of what it shows on the smallest screen
// of a Mac. A column is the width of an average small letter.
const (
	maxRows    = 36
	maxColumns = 52
)

// fits wraps the text at its spaces, as a dialog does, and counts the rows.
func fits(text string) bool {
	rows := 0
	for line := range strings.SplitSeq(text, "\n") {
		rows++
		used := 0
		for word := range strings.SplitAfterSeq(line, " ") {
			width := widthOf(word)
			if used > 0 && used+width > maxColumns {
				rows, used = rows+1, 0
			}
			for used += width; used > maxColumns; used -= maxColumns {
				rows++
			}
		}
	}
	return rows <= maxRows
}

// widthOf errs towards too wide.
func widthOf(word string) (columns int) {
	for _, r := range word {
		switch {
		case r == '\t':
			columns += 4
		case r > unicode.MaxLatin1 && !unicode.IsLetter(r): // such as an emoji
			columns += 3
		case r > unicode.MaxLatin1, unicode.IsUpper(r), strings.ContainsRune("mw@%", r):
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
