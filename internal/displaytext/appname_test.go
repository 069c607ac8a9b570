package displaytext_test

import (
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/displaytext"
)

func TestAppLabel(t *testing.T) {
	letters := func(n int) string { return strings.Repeat("é", n) }
	for _, tc := range []struct{ name, app, want string }{
		{"a plain name", "Notes", "Notes · id"},
		{"no name", "", "id"},
		{"nothing left of it", "\u200F\u200E · ★ ", "id"},
		{"every U+200E goes", "\u200EWhats\u200EApp", "WhatsApp · id"},
		{"one leading U+200F goes", "\u200E\u200F\u200Fפתקים\u200F", "⟨U+200F⟩פתקים⟨U+200F⟩ · id"},
		{"what is invisible is shown", "a\n \u202Eb\u3164", "a⟨U+000A⟩ ⟨U+202E⟩b⟨U+3164⟩ · id"},
		{"what stays", "e\u0301字٣9.,'-_&+!()", "e\u0301字٣9.,'-_&+!() · id"},
		{"the rest is single spaces", " a  \u00A0b:/\"c⟩…😀 ", "a b c · id"},
		{"dots", "a·b\u2022c\u2219d\u22C5e\u2027f\u30FBg\u1427h\u318Di\uA78Fj", "a b c d e f g h i j · id"},
		{"40 characters", letters(40) + "  ", letters(40) + " · id"},
		{"41 characters", letters(41), letters(39) + "… · id"},
		{"a cut after a space", letters(38) + " ab", letters(38) + "… · id"},
		{"a marker that ends the 40", letters(32) + "\u200B", letters(32) + "⟨U+200B⟩ · id"},
		{"a marker that fits before the ellipsis", letters(31) + "\u200Bab", letters(31) + "⟨U+200B⟩… · id"},
		{"a marker that does not", letters(32) + "\u200Ba", letters(32) + "… · id"},
	} {
		if got := displaytext.AppLabel(tc.app, "id"); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
	if got, want := displaytext.AppLabel("", "i\nd"), "i⟨U+000A⟩d"; got != want {
		t.Errorf("an id with a newline: got %q, want %q", got, want)
	}
}
