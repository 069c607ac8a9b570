package window_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

func TestReferences(t *testing.T) {
	id80, label80 := strings.Repeat("i", 76)+"_.:-", strings.Repeat("é", 80)
	for _, tc := range []struct {
		name string
		kids []*node
		want []string
	}{
		{"an identifier, a name, a path", []*node{button("a").id("x"), button(`say "b"`), text("v")}, []string{"a:x", `n:AXButton:"say \"b\""`, "p:2"}},
		{"repeated identifiers", []*node{button("a").id("x"), button("b").id("x")}, []string{`n:AXButton:"a"`, `n:AXButton:"b"`}},
		{"repeated labels", []*node{button("a"), button("a"), el("AXLink").titled("a")}, []string{"p:0", "p:1", `n:AXLink:"a"`}},
		{"a label shared with an identified element", []*node{button("a").id("x"), button("a")}, []string{"a:x", "p:1"}},
		{"labels that differ only in what is redacted", []*node{button("/a?1"), button("/a?2")}, []string{"p:0", "p:1"}},
		{"an identifier repeated outside the result", []*node{group(button("a").id("x")).id("x")}, []string{"a:x"}},
		{"80 characters", []*node{text("v").id(id80), button(label80)}, []string{"a:" + id80, `n:AXButton:"` + label80 + `"`}},
		{"81 characters", []*node{text("v").id(id80 + "i"), button(label80 + "é")}, []string{"p:0", "p:1"}},
		{"unsafe identifiers", []*node{text("v").id("a b"), text("v").id("é"), text("v").id("a.com/?s"), text("v").id("a:b@c.com")}, []string{"p:0", "p:1", "p:2", "p:3"}},
		{"a path counts wrappers and what was skipped", []*node{group(), group(el("AXImage"), group(text("v")))}, []string{"p:1.1.0"}},
	} {
		t.Run(tc.name, func(t *testing.T) { same(t, "references", refs(snap(t, tc.kids...)), tc.want) })
	}
}

func TestFindInANewerRead(t *testing.T) {
	send := func() *node { return button("Send /a?1").id("send").at(64, 64, 96, 32) }
	old := snap(t, send()).Elements[0]
	for _, tc := range []struct {
		name   string
		window *node
		want   error
	}{
		{"the window moved", win("Draft", send().at(-936, 581, 96, 32)).at(-1000, 517, 800, 600), nil},
		{"the value changed", win("Draft", send().valued("v")), nil},
		{"only what is redacted changed", win("Draft", send().titled("Send /a?2")), nil},
		{"it shifted within the grid", win("Draft", send().at(79, 48, 111, 16)), nil},
		{"it moved across", win("Draft", send().at(80, 64, 96, 32)), window.ErrStaleRef},
		{"it moved up", win("Draft", send().at(64, 47, 96, 32)), window.ErrStaleRef},
		{"it grew wider", win("Draft", send().at(64, 64, 112, 32)), window.ErrStaleRef},
		{"it grew taller", win("Draft", send().at(64, 64, 96, 48)), window.ErrStaleRef},
		{"the label changed", win("Draft", send().titled("Delete")), window.ErrStaleRef},
		{"the role changed", win("Draft", &node{role: "AXLink", info: send().info}), window.ErrStaleRef},
		{"the reference is missing", win("Draft", send().id("other")), window.ErrStaleRef},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := mustRead(t, showing(tc.window))
			got, err := s.Find(old.Ref, old.Fingerprint)
			if !errors.Is(err, tc.want) {
				t.Fatalf("got %v, want %v", err, tc.want)
			}
			if err == nil {
				same(t, "element", got, s.Elements[0])
			}
		})
	}
}

func TestMovingAWindowWithNoFrameKeepsFingerprints(t *testing.T) {
	at := func(x int) string {
		return mustRead(t, showing(el("AXWindow", button("b").at(x, 0, 50, 50)))).Elements[0].Fingerprint
	}
	same(t, "fingerprint", at(500), at(0))
}
