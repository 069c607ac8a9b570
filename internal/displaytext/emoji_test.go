package displaytext_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/testing/installed"
	"unicode/utf8"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// spelled turns each <FE0F> of s into that character.
func spelled(s string) string {
	return regexp.MustCompile(`<\w+>`).ReplaceAllStringFunc(s, func(code string) string { return fromHex(strings.Trim(code, "<>")) })
}

func fromHex(codes string) string {
	var b strings.Builder
	for code := range strings.FieldsSeq(codes) {
		r, _ := strconv.ParseInt(code, 16, 32)
		b.WriteRune(rune(r))
	}
	return b.String()
}

const scotland = "🏴<E0067><E0062><E0073><E0063><E0074><E007F>"

func TestAnEmojiKeepsItsOwnInvisibleParts(t *testing.T) {
	for name, text := range map[string]string{
		"a heart":                     "I ❤<FE0F> you",
		"a heart as text":             "❤<FE0E>",
		"a selector that is optional": "👍<FE0F>⭐<FE0F>",
		"a keycap":                    "1<FE0F><20E3>",
		"a family":                    "👨<200D>👩<200D>👧<200D>👦",
		"skin tones and a selector":   "👩🏽<200D>❤<FE0F><200D>💋<200D>👨🏿",
		"two in a row":                "🏳<FE0F><200D>🌈🤷🏻<200D>♀<FE0F>",
		"without its selector":        "🤷<200D>♂",
		"newer than Go's tables":      "🙂<200D>↔<FE0F> 🧑<200D>🩰",
		"a flag of tags":              scotland,
	} {
		if got := displaytext.Reveal(spelled(text), false); got != spelled(text) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAnyOtherSelectorOrJoinerIsShown(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"after a letter", "a<FE0F>b<200D>c", "a⟨U+FE0F⟩b⟨U+200D⟩c"},
		{"after a digit", "1<FE0F>0", "1⟨U+FE0F⟩0"},
		{"a keycap as text", "1<FE0E><20E3>", "1⟨U+FE0E⟩<20E3>"},
		{"after an emoji with one style", "😀<FE0F>", "😀⟨U+FE0F⟩"},
		{"a second selector", "❤<FE0F><FE0F>", "❤<FE0F>⟨U+FE0F⟩"},
		{"another selector", "❤<FE01>❤<E0100>", "❤⟨U+FE01⟩❤⟨U+E0100⟩"},
		{"a needless selector inside", "👨<FE0F><200D>💻", "👨⟨U+FE0F⟩<200D>💻"},
		{"between emoji that do not join", "😀<200D>😀", "😀⟨U+200D⟩😀"},
		{"around an emoji", "<200D>👨<200D>💻<200D>", "⟨U+200D⟩👨<200D>💻⟨U+200D⟩"},
		{"two joiners", "👨<200D><200D>💻", "👨⟨U+200D⟩⟨U+200D⟩💻"},
		{"tags that are no flag", "🏴<E0068><E0069><E007F>", "🏴⟨U+E0068⟩⟨U+E0069⟩⟨U+E007F⟩"},
		{"a tag after a flag", scotland + "<E0041>", scotland + "⟨U+E0041⟩"},
	} {
		if got := displaytext.Reveal(spelled(tc.text), false); got != spelled(tc.want) {
			t.Errorf("%s: got %+q, want %+q", tc.name, got, spelled(tc.want))
		}
	}
}

func TestEveryEmojiInUnicodesLists(t *testing.T) {
	for _, name := range []string{"emoji-test.txt", "emoji-variation-sequences.txt"} {
		list, err := os.ReadFile("/usr/share/unicode/emoji/" + name)
		if err != nil {
			installed.Missing(t, "unicode-data")
		}
		lines := regexp.MustCompile(`(?m)^([0-9A-F ]+);`).FindAllStringSubmatch(string(list), -1)
		if len(lines) == 0 {
			t.Fatalf("%s lists nothing", name)
		}
		for _, line := range lines {
			emoji := fromHex(line[1])
			bareDigit := emoji[0] < utf8.RuneSelf && !strings.HasSuffix(emoji, "\u20E3")
			if got := displaytext.Reveal(emoji, false); (got == emoji) == bareDigit {
				t.Errorf("%s: got %s", line[1], got)
			}
		}
	}
}

// Nothing is lost in a revealed text, and what stays invisible follows an emoji.
func FuzzReveal(f *testing.F) {
	f.Add(spelled("a<FE0F> ❤<FE0F><FE0F> 1<FE0F><20E3> 👨<200D>👩<200D>👧<200D> ⟨U+200B⟩\n" + scotland))
	marker := regexp.MustCompile(`⟨U\+([0-9A-F]+)⟩`)
	stray := regexp.MustCompile(`(^|[\x00-"$-)+-/:-\x7F⟩])[\x{FE0E}\x{FE0F}\x{200D}]|\x{200D}($|[\x00-\x7F⟨])|[\p{Cc}\x{202A}-\x{202E}]`)
	f.Fuzz(func(t *testing.T, s string) {
		got := displaytext.Reveal(s, false)
		back := marker.ReplaceAllStringFunc(got, func(m string) string { return fromHex(marker.FindStringSubmatch(m)[1]) })
		if back != string([]rune(s)) || stray.MatchString(got) {
			t.Errorf("Reveal(%+q) = %+q", s, got)
		}
	})
}
