package displaytext_test

import (
	"fmt"
	"testing"

	"github.com/sendproof/sendproof/internal/displaytext"
)

func TestReveal(t *testing.T) {
	for name, runes := range map[string]string{
		"harmless marks":     "\u200E\u200B\u2060\u2061\u2062\u2063\u2064\uFEFF\u00AD\u180E",
		"bidi controls":      "\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068\u2069\u200F\u061C",
		"controls":           "\x00\r\x1B\x7F\u0085\u009F",
		"other format":       "\u200C\u200D\u0600\U000E0041",
		"separators":         "\u2028\u2029",
		"default-ignorables": "\u034F\u115F\u3164\uFFA0\u2065\uFE0F\u180B\U000E0100\U000E0FFF",
		"a marker's bracket": "⟨",
	} {
		for _, r := range runes {
			for _, multiline := range []bool{false, true} {
				if got, want := displaytext.Reveal(string(r)+"a", multiline), fmt.Sprintf("⟨U+%04X⟩a", r); got != want {
					t.Errorf("%s: got %+q, want %s", name, got, want)
				}
			}
		}
	}
	for _, tc := range []struct {
		name, text string
		multiline  bool
		want       string
	}{
		{"visible text stays", "é e\u0301 שלום 你好 😀\u00A0⟩", false, "é e\u0301 שלום 你好 😀\u00A0⟩"},
		{"one line", "a\n\tb", false, "a⟨U+000A⟩⟨U+0009⟩b"},
		{"several lines", "a\n\tb", true, "a\n\tb"},
		{"text that poses as a marker", "⟨U+200B⟩", false, "⟨U+27E8⟩U+200B⟩"},
		{"bad UTF-8", "a\x9B", false, "a\uFFFD"},
	} {
		if got := displaytext.Reveal(tc.text, tc.multiline); got != tc.want {
			t.Errorf("%s: got %+q, want %+q", tc.name, got, tc.want)
		}
	}
}

func TestReorders(t *testing.T) {
	for _, r := range "\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068\u2069\u200F\u061C" {
		if !displaytext.Reorders("a" + string(r)) {
			t.Errorf("%U after a letter does not reorder", r)
		}
		if got := displaytext.Reorders(string(r) + "a"); got != (r != '\u200F') {
			t.Errorf("%U in first place: got %v", r, got)
		}
	}
	for _, tc := range []struct {
		name, text string
		want       bool
	}{
		{"right-to-left letters", "שלום", false},
		{"harmless marks", "a\u200E\u200B\u2060\u2064\uFEFF\u00AD\u180E", false},
		{"the controls' neighbours", "a\u2029\u202F\u2065\u206A", false},
		{"two leading U+200F", "\u200F\u200Fa", true},
		{"U+200F in second place", "\u200E\u200Fa", true},
	} {
		if got := displaytext.Reorders(tc.text); got != tc.want {
			t.Errorf("%s: got %v", tc.name, got)
		}
	}
}
