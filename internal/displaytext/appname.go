package displaytext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxAppName     = 40
	appPunctuation = ".,'-_&+!()"

	// dotLetters look like the dot between a name and its id. Its other
	// lookalikes are not letters, so they go with the rest of the symbols.
	dotLetters = "\u1427\u318D\uA78F"
)

// AppLabel returns "Name · id", or the bare id if nothing is left of the name.
// An app chooses its own name, so the name is cut to 40 characters and loses all
// that could pass for the dot or push the id out of sight. Both are revealed.
func AppLabel(name, id string) string {
	id = Reveal(id, false)
	if name = safeAppName(name); name == "" {
		return id
	}
	return name + " · " + id
}

func safeAppName(name string) string {
	// macOS puts these marks around localised names.
	name = strings.ReplaceAll(name, string(leftToRightMark), "")
	name = strings.TrimPrefix(name, string(rightToLeftMark))

	var shown, gap string
	var cut string // the longest start of shown that leaves room for an ellipsis
	for _, r := range name {
		switch {
		case needsMarker(r):
			shown += gap + markerFor(r)
		case staysInAppName(r):
			shown += gap + string(r)
		default:
			if shown != "" {
				gap = " "
			}
			continue
		}
		gap = ""
		if n := utf8.RuneCountInString(shown); n > maxAppName {
			return cut + "…"
		} else if n < maxAppName {
			cut = shown
		}
	}
	return shown
}

func staysInAppName(r rune) bool {
	return unicode.In(r, unicode.L, unicode.Nd, unicode.M) && !strings.ContainsRune(dotLetters, r) ||
		strings.ContainsRune(appPunctuation, r)
}
