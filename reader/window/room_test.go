package window_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

// textsOf returns the labels and values that a page shows, with | between them.
func textsOf(t *testing.T, kids ...*node) string {
	t.Helper()
	var texts []string
	for _, e := range snap(t, page(kids...).at(0, 0, 800, 600)).Elements {
		if text := e.Label + e.Value; text != "" {
			texts = append(texts, text)
		} else if e.Redacted {
			texts = append(texts, "redacted")
		}
	}
	return strings.Join(texts, "|")
}

func TestAURLWhoseStartIsHidden(t *testing.T) {
	const token = "1a2b3c4d5e6f7g8h"
	run := func(s string, x int) *node { return text(s).at(x, 0, 100, 16) }
	for _, tc := range []struct {
		name   string
		height int // of the paragraph, which is 800 wide
		kids   []*node
		want   string
	}{
		{"a parameter, with no room", 16, []*node{run("t=SECRET now", 0)}, "now"},
		{"a parameter in several runs", 16, []*node{run("tok", 0), run("en=", 100), run("SECRET now", 200)}, "now"},
		{"the end of a login", 16, []*node{run("see ", 0), run("secret@example.com/r", 100)}, "see"},
		{"a parameter in a name", 16, []*node{button("Open t=SECRET")}, "Open"},
		{"a value after room at the start", 16, []*node{run("SECRET now", 150)}, "now"},
		{"a value after room in the middle", 16, []*node{run("see ", 0), run("SECRET", 250)}, "see"},
		{"a value in a link after room", 16, []*node{link(run("SECRET", 150)).titled("SECRET").at(150, 0, 100, 16)}, "redacted"},
		{"a value in a button after room", 16, []*node{button("SECRET").at(150, 0, 100, 16)}, "redacted"},
		{"a value after room for a question mark", 16, []*node{run("example.com/r", 0), run("SECRET", 107)}, "example.com/r"},
		{"a value under a line of room", 32, []*node{text("SECRET now").at(0, 16, 100, 16)}, "now"},
		{"a token that starts several lines", 32, []*node{text(token+" now").at(0, 0, 800, 32)}, "now"},
		{"a token with no frame", 16, []*node{text(token + " now")}, "now"},
		{"a token in a box after room", 16, []*node{paragraph(run(token, 150)).at(150, 0, 100, 16)}, "redacted"},

		{"a token with no room stays", 16, []*node{run("Track ", 0), run(token, 100)}, "Track " + token},
		{"a word after room stays", 16, []*node{run("Ann", 0), run("Yesterday", 700)}, "Ann Yesterday"},
		{"what is centred stays", 16, []*node{run("WELCOME", 350)}, "WELCOME"},
		{"what is padded stays", 48, []*node{text("GitHub").at(16, 16, 100, 16)}, "GitHub"},
		{"what follows a picture stays", 16, []*node{el("AXImage").at(0, 0, 150, 16), run("GitHub", 150)}, "GitHub"},
		{"a box after room stays", 16, []*node{paragraph(run("ACTIVE", 150)).at(150, 0, 100, 16)}, "ACTIVE"},
	} {
		same(t, tc.name, textsOf(t, paragraph(tc.kids...).at(0, 0, 800, tc.height)), tc.want)
	}
}

func TestALoginAcrossAName(t *testing.T) {
	for name, control := range map[string]func(string) *node{
		"button":    button,
		"image":     func(s string) *node { return el("AXImage").described(s) },
		"check box": func(s string) *node { return el("AXCheckBox").titled(s) },
	} {
		const url = "https://ann:☃☃@example.com"
		runes := []rune(url)
		for start := range runes {
			for end := start + 1; end <= len(runes); end++ {
				got := textsOf(t, paragraph(
					text(string(runes[:start])).at(0, 0, 100, 16),
					control(string(runes[start:end])).at(100, 0, 100, 16),
					text(string(runes[end:])).at(200, 0, 100, 16)).at(0, 0, 800, 16))
				if strings.Contains(got, "☃") {
					t.Errorf("with %q as the name of a %s: got %s", string(runes[start:end]), name, got)
				}
			}
		}
	}
}

func TestANameMadeFromAPassword(t *testing.T) {
	masked := func() *node { return el("AXTextField", text("•••••••")).valued("•••••••") }
	own := button("Sign in now")
	own.info.OwnLabel = true
	same(t, "beside a masked field", textsOf(t, button("Show hunter2"), masked(), button("OK"), own), "redacted|OK|Sign in now")
	same(t, "beside a true password field", textsOf(t, button("Show •••••••"), el("AXSecureTextField"), button("Sign in now")), "Show …|Sign in now")
	same(t, "the masked field", outline(snap(t, masked())), []string{"AXTextField/AXMaybeSecure secure"})
}

func TestAMaskedFieldThatIsNotShown(t *testing.T) {
	masked := func() *node { return el("AXTextField").valued("•••••••") }
	var wrappers []*node
	for range 25 {
		wrappers = append(wrappers, group(slices.Repeat([]*node{group()}, 100)...))
	}
	for name, c := range map[string]struct {
		limit int
		rest  []*node
		want  string
	}{
		"past the limit":                {2, []*node{button("OK"), masked()}, ""},
		"without an area":               {0, []*node{masked().at(0, 0, 0, 0)}, ""},
		"maybe, past the end of a read": {0, wrappers, ""},
		"none past the limit":           {2, []*node{button("OK"), el("AXTextField").valued("soup")}, "Show hunter2"},
	} {
		source := showing(win("Draft", page(append([]*node{button("Show hunter2")}, c.rest...)...)))
		s, err := (&window.Reader{Source: source}).Read(t.Context(), window.Request{AppID: notesID, Limit: c.limit})
		if err != nil {
			t.Fatal(err)
		}
		same(t, name, s.Elements[1].Label, c.want)
	}
}
