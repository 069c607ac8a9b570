package displaytext_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/displaytext"
)

func TestIsURLTail(t *testing.T) {
	const never = displaytext.SeenRoom + 1
	for least, words := range map[displaytext.Room][]string{
		displaytext.NoRoom: {
			"token=abcd", "t=1234", "?t=s", "rest&lang=en", "reset?t=s", "#access_token=abcd", "a[0]=abcd", "to\u200Dken=abcd",
			"t=https://example.com/", "pw@example.com/r", "1a2b3c4d5e6f7g8h/edit",
		},
		displaytext.MaybeRoom: {"1a2b3c4d5e6f7g8h", "123e4567-e89b-12d3-a456-426614174000", "1a2b3c4d5e6f7g8h@example.com"},
		displaytext.SeenRoom:  {"SECRET", "hunter2", "123456", "aBcDeF", "hunter2@example.com"},
		never: {
			"", "Message", "internationalisation", "10:00", "1,234.56", "x=1", "E=mc2", "a==b", `id="main"`, "R&D", "#general", "Ready?",
			"ann@example.com", "and/or", "channel-30", "これは長い日本語の文で2026年のことです", "https://example.com/README",
		},
	} {
		for _, word := range words {
			for room := range never {
				if got, want := displaytext.IsURLTail(word, room), room >= least; got != want {
					t.Errorf("%q with room %d: got %t, want %t", word, room, got, want)
				}
			}
		}
	}
}

func TestRedactName(t *testing.T) {
	for in, want := range map[string]string{
		"Open token=abcd now":    "Open now",
		"1a2b3c4d5e6f7g8h":       "",
		"example.com/r? t=s":     "example.com/r…",
		"CONTINUE with GitHub":   "CONTINUE with GitHub",
		"Sign in as ann@example": "Sign in as ann@example",
	} {
		if diff := cmp.Diff(displaytext.AppText{Shown: want, Redacted: want != in}, displaytext.RedactName(in)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", in, diff)
		}
	}
}
