package window

import (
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

// withholdMasked takes from each label in a page what it may have of a password:
// the number of its bullets, or the whole label if it is long enough to hold the
// text of a masked field.
func withholdMasked(lines []found) {
	shortest := 0
	for _, f := range lines {
		if n := f.raw.bullets; n > 0 && (shortest == 0 || n < shortest) {
			shortest = n
		}
	}
	for i := range lines {
		f := &lines[i]
		if !f.borrowsLabel || f.runsAreLabel || f.Label == "" {
			continue
		}
		label := manyBullets.ReplaceAllString(f.Label, "…")
		if shortest > 0 && len(f.raw.label) >= shortest { // in bytes, since an emoji may get two bullets
			label = ""
		}
		f.Label, f.Redacted = label, f.Redacted || label != f.Label
	}
}
