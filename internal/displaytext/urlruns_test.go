package displaytext_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// redactRuns takes and gives runs with | between them.
func redactRuns(runs string) string {
	var shown []string
	for _, text := range displaytext.RedactRuns(strings.Split(runs, "|")) {
		shown = append(shown, text.Shown)
	}
	return strings.Join(shown, "|")
}

func TestRedactRuns(t *testing.T) {
	for _, tc := range []struct{ name, in, want string }{
		{"a query after a cut", "see example.com/r?|t=s now", "see example.com/r| now"},
		{"a cut before the query", "example.com/r|?|t=s", "example.com/r||"},
		{"a cut scheme", "ht|tps:|//intranet#s", "ht|tps:|//intranet"},
		{"a cut password", "https://ann:|pw|@example.com/", "https://example.com/||"},
		{"a path segment that is opaque only as a whole", "example.com/1a2b3c4d|5e6f7g8h/edit", "example.com/…/edit|"},
		{"a path after another word", "Ann|/reset?|t=s", "Ann|/reset|"},
		{"a space ends the URL", "example.com/?a |b", "example.com/ |b"},
		{"a line break before a parameter", "example.com/r?|\n|t=s| |&u=s now", "example.com/r| || | now"},
		{"a line break before a value", "example.com/r?t=|\n|s now", "example.com/r| | now"},
		{"a word after a value that ends in =", "example.com/r?t=s==| |thanks", "example.com/r| |thanks"},
		{"an equation after a question", "Why?| |x=1", "Why?| |x=1"},
		{"a name, a time and a question are no URL", "Ann|10:00|Ready?", "Ann|10:00|Ready?"},
	} {
		if diff := cmp.Diff(tc.want, redactRuns(tc.in)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tc.name, diff)
		}
	}
}

func TestRedactSpaced(t *testing.T) {
	for _, tc := range []struct{ name, in, want string }{
		{"a space before the query", "see https://example.com/r? t=s", "see https://example.com/r…"},
		{"a space in the query", "example.com/r?t= s", "example.com/r…"},
		{"a space before the question mark", "https://example.com/r ?t=s", "https://example.com/r…"},
		{"words after a plain URL", "example.com/r is down", "example.com/r is down"},
		{"a question", "Is it you? Yes", "Is it you? Yes"},
	} {
		want := displaytext.AppText{Shown: tc.want, Redacted: tc.want != tc.in}
		if diff := cmp.Diff(want, displaytext.RedactSpaced(tc.in)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tc.name, diff)
		}
	}
}

// FuzzRedactRuns cuts URLs that hold a secret at any two places.
func FuzzRedactRuns(f *testing.F) {
	f.Add("", uint8(20), uint8(1))
	f.Add("a:/?", uint8(3), uint8(9))
	f.Fuzz(func(t *testing.T, before string, first, second uint8) {
		const secret = "☃"
		if strings.Contains(displaytext.Clean(before), secret) {
			t.Skip("the text holds the secret")
		}
		for _, url := range []string{"https://example.com/r?t=" + secret, "example.com/r#" + secret, " https://ann:" + secret + "@example.com/"} {
			runes := []rune(url)
			i := int(first) % len(runes)
			j := i + int(second)%(len(runes)-i)
			runs := []string{before, string(runes[:i]), string(runes[i:j]), string(runes[j:])}
			for _, text := range displaytext.RedactRuns(runs) {
				if strings.Contains(text.Shown, secret) {
					t.Errorf("%q shows %q", runs, text.Shown)
				}
			}
			if name := displaytext.RedactSpaced(strings.Join(runs, " ")); strings.Contains(url, "://") && strings.Contains(name.Shown, secret) {
				t.Errorf("%q, joined by spaces, shows %q", runs, name.Shown)
			}
		}
	})
}
