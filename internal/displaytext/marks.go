// Package displaytext makes untrusted text safe to show: to a person on an
// approval card, and to a model in the reading of a window.
package displaytext

const (
	leftToRightMark = '\u200E'
	rightToLeftMark = '\u200F'
)

// isHarmlessMark reports an invisible character that reorders nothing.
func isHarmlessMark(r rune) bool {
	switch r {
	case leftToRightMark, '\u200B', '\uFEFF', '\u00AD', '\u180E':
		return true
	}
	return '\u2060' <= r && r <= '\u2064'
}

// isBidiControl reports a character that can make text read in another order
// than it is stored in.
func isBidiControl(r rune) bool {
	return '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069' || r == rightToLeftMark || r == '\u061C'
}
