package displaytext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markerOpen is itself revealed, so that text cannot pose as a marker.
const markerOpen = '⟨'

// Reveal spells out each character of s that a person could not see, or that
// could disturb the rest, as a marker like ⟨U+200B⟩. An emoji keeps its own
// selectors, joiners and tags. With multiline, newlines and tabs stay.
func Reveal(s string, multiline bool) string {
	var b strings.Builder
	compounds := compound.FindAllStringIndex(s, -1)
	for i, r := range s {
		if len(compounds) > 0 && i >= compounds[0][1] {
			compounds = compounds[1:]
		}
		var stays bool
		switch {
		case !needsMarker(r):
			stays = true
		case r == '\n' || r == '\t':
			stays = multiline
		case unicode.Is(unicode.Variation_Selector, r):
			stays = isOwnSelector(s[:i], r, s[i+utf8.RuneLen(r):])
		default:
			stays = len(compounds) > 0 && i >= compounds[0][0]
		}
		if stays {
			b.WriteRune(r)
		} else {
			b.WriteString(markerFor(r))
		}
	}
	return b.String()
}

// Reorders reports whether s can read in another order than it is stored in. One
// U+200F in first place cannot: keyboards put it before right-to-left text.
func Reorders(s string) bool {
	return strings.ContainsFunc(strings.TrimPrefix(s, string(rightToLeftMark)), isBidiControl)
}

// needsMarker covers the harmless marks and the bidi controls too: all are Cf.
func needsMarker(r rune) bool {
	return r == markerOpen || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func markerFor(r rune) string { return fmt.Sprintf("%c%U⟩", markerOpen, r) }
