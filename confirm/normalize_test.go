package confirm

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func TestNormalize(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"line endings", "a\r\nb\rc\nd\u2028e\u2029f", "a\nb\nc\nd\ne\nf"},
		{"runs of spaces and tabs", "a \t  b", "a b"},
		{"lines and the whole are trimmed", "\n  a  \n\t b \n\n", "a\nb"},
		{"blank lines inside stay", "a\n \nb", "a\n\nb"},
		{"no-break spaces", "a\u00A0\u202Fb\u2007c", "a b c"},
		{"curled quotes", "‘a’ ‚b‛ “c” „d‟", `'a' 'b' "c" "d"`},
		{"composed", "e\u0301", "\u00e9"},
		{"composed across a removed mark", "e\uFE0F\u0301", "\u00e9"},
		{"attachments and presentation", "a \uFFFC b❤\uFE0F☺\uFE0E", "a b❤☺"},
		{"case, emoji and compatibility forms stay", "Hi 👍🏽 👨\u200d👩 ① \uFFFD", "Hi 👍🏽 👨\u200d👩 ① \uFFFD"},
	} {
		if got := normalize(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestNormalizeProperties(t *testing.T) {
	visible := []string{"a", "B", "é", "'", `"`, "👍", "한", "7"}
	alphabet := append([]string{" ", "\t", "\n", "\r\n", "\u00A0", "\u2003", "\u0301", "\uFE0F", "\uFFFC"}, visible...)
	asMessagesMight := strings.NewReplacer(" ", " \u00A0", "\r\n", " \n", "'", "’", `"`, "“", "👍", "👍\uFE0F")
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var b strings.Builder
		for range random.IntN(12) {
			b.WriteString(alphabet[random.IntN(len(alphabet))])
		}
		text, normal := b.String(), normalize(b.String())
		if again := normalize(normal); again != normal {
			t.Fatalf("%+q gives %+q, and then %+q", text, normal, again)
		}
		if stored := "\uFFFC" + norm.NFD.String(asMessagesMight.Replace(text)) + " \n"; normalize(stored) != normal {
			t.Fatalf("%+q and %+q differ", text, stored)
		}
		if longer := text + visible[random.IntN(len(visible))]; normalize(longer) == normal {
			t.Fatalf("%+q and %+q are the same", text, longer)
		}
	}
}
