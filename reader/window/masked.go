package window

import (
	"context"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A page can mask an ordinary field with a style. The browser then gives one
// bullet for each character as its value, but the real text in any name that it
// makes from the field. For a true password field, such a name has the bullets.

const bullets = "•●◦■"

var manyBullets = regexp.MustCompile(`[` + bullets + `]{2,}`)

// maskedLength returns the number of bullets in a field that shows nothing
// else, and 0 for any other element.
func maskedLength(role, value string) int {
	if !fieldRoles[role] || strings.Trim(value, bullets) != "" {
		return 0
	}
	return utf8.RuneCountInString(value)
}

func (w *walk) noteMasked(length int) {
	if length > 0 && (w.masked == 0 || length < w.masked) {
		w.masked = length
	}
}

// shortestMasked returns the length of the window's shortest masked field, or 0. The field
// may lie beyond the last element that was asked for, so it looks there too. Where the end
// of the window cannot be reached, a field of any length may be there.
func (w *walk) shortestMasked(ctx context.Context, win openWindow) int {
	whole := w
	if w.halt == stopNodeLimit {
		whole, _ = walkUpTo(ctx, win, maxVisits)
	}
	if whole == nil || whole.halt != "" {
		return 1
	}
	whole.noteMasked(w.masked) // the page may have changed between the two
	return whole.masked
}

func (f found) mayQuoteField() bool { return f.borrowsLabel && !f.runsAreLabel && f.Label != "" }

// withholdMasked takes from each label in a page what it may have of a password:
// the number of its bullets, or the whole label if it is long enough to hold the
// text of the shortest masked field.
func withholdMasked(lines []found, shortest int) {
	for i := range lines {
		f := &lines[i]
		if !f.mayQuoteField() {
			continue
		}
		label := manyBullets.ReplaceAllString(f.Label, "…")
		if shortest > 0 && len(f.raw.label) >= shortest { // in bytes, since an emoji may get two bullets
			label = ""
		}
		f.Label, f.Redacted = label, f.Redacted || label != f.Label
	}
}
