package outbox

import (
	"testing"
	"unicode/utf8"
)

// Digests of these are stored, so a change would let retries through.
func TestFoldIsPartOfTheFormat(t *testing.T) {
	for text, want := range map[string]string{
		"I’m LATE — there at 5:30!": "imlatethereat5:30",
		"Ｓtraße\u200B 1–2 👍\uFE0F":  "strasse1-2👍",
		"https://example.com/a?b=1": "httpsexamplecomab=1",
		" : ) ":                     ":)",
	} {
		if got := fold(text); got != want {
			t.Errorf("fold(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzFold(f *testing.F) {
	f.Add("I’m late, there at 5.30")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		if got, want := fold("\u200B "+text+"\n\u2060"), fold(text); got != want {
			t.Errorf("%q folds to %q, and with space around it to %q", text, want, got)
		}
	})
}
