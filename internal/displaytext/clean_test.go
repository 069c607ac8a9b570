package displaytext_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/displaytext"
)

func TestClean(t *testing.T) {
	for _, tc := range []struct{ name, in, want string }{
		{"plain text stays", "Grüße, 世界", "Grüße, 世界"},
		{"harmless marks go", "a\u200E\u200B\u2060\u2064\uFEFF\u00AD\u180Eb", "ab"},
		{"bidi controls go", "a\u202A\u202E\u2066\u2069\u200F\u061Cb", "ab"},
		{"a right-to-left mark goes in first place too", "\u200Fשלום", "שלום"},
		{"tag characters go", "a\U000E0000\U000E0041\U000E007Fb", "ab"},
		{"the neighbours of the tags stay", "\U000DFFFF\U000E0080", "\U000DFFFF\U000E0080"},
		{"the mark for a child element goes", "\uFFFCa \uFFFC b\uFFFC", "a b"},
		{"joiners stay", "👩\u200D💻 می\u200Cروم", "👩\u200D💻 می\u200Cروم"},
		{"control characters become a space", "a\x00b\x1bc\x7fd\u009Be", "a b c d e"},
		{"every line break becomes a space", "a\nb\r\nc\u0085d\u2028e\u2029f", "a b c d e f"},
		{"a run of spaces and marks becomes one space", "a \u200B\t\u00A0\u3000b", "a b"},
		{"the ends are trimmed", "\n\u200B a \x00", "a"},
		{"invalid UTF-8 is replaced", "a\xffb", "a\uFFFDb"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := displaytext.Clean(tc.in); got != tc.want {
				t.Errorf("Clean(%q) = %q, want %q", tc.in, got, tc.want)
			}
		})
	}
}

func TestRedactLeavesOutLongText(t *testing.T) {
	longest := strings.Repeat("é", 300)
	for _, tc := range []struct {
		name, in string
		want     displaytext.AppText
	}{
		{"300 characters are shown", longest, displaytext.AppText{Shown: longest}},
		{"301 give only their length", longest + "é", displaytext.AppText{LeftOut: 301}},
		{"the length is taken before cleaning", longest + "\u200B ", displaytext.AppText{LeftOut: 302}},
		{"cleaning alone is no redaction", " a\nb", displaytext.AppText{Shown: "a b"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, displaytext.Redact(tc.in)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
