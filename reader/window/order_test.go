package window_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestContentFirst(t *testing.T) {
	chars := func(n int) string { return strings.Repeat("é", n) }
	prose := func(id string, n int) *node { return text(chars(n)).id(id) }
	list := func(id string, kids ...*node) *node { return el("AXList", kids...).id(id) }
	landmark := func(kids ...*node) *node { return group(kids...).sub("AXLandmarkMain") }
	for _, tc := range []struct {
		name  string
		kids  []*node
		want  string // identifiers, each with its indent
		moved bool
	}{
		{"a conversation goes before its sidebar",
			[]*node{list("side", prose("s", 20)), list("chat", prose("a", 50), prose("b", 50)), prose("z", 1)}, "chat0 a1 b1 side0 s1 z0", true},
		{"the deepest subtree moves, and restarts its indent",
			[]*node{list("outer", prose("s", 10), list("inner", prose("a", 50), prose("b", 50)))}, "inner0 a1 b1 outer0 s1", true},
		{"an unlabelled region moves", []*node{prose("s", 20), group(prose("a", 50), prose("b", 50))}, "a0 b0 s0", true},
		{"60% of 100 characters", []*node{prose("s", 40), prose("a", 60)}, "a0 s0", true},
		{"59%", []*node{prose("s", 41), prose("a", 59)}, "s0 a0", false},
		{"a short document", []*node{prose("s", 1), prose("a", 98)}, "s0 a0", false},
		{"content that is first already", []*node{prose("a", 200), prose("s", 1)}, "a0 s0", false},
		{"a value that was left out weighs", []*node{prose("s", 200), prose("a", 301)}, "a0 s0", true},
		{"an absurd length weighs", []*node{prose("s", 200), (&node{role: "AXTextArea", chars: math.MaxInt}).id("a")}, "a0 s0", true},
		{"a label that was left out weighs", []*node{prose("s", 200), group().titled(chars(301)).id("a")}, "a0 s0", true},
		{"a label weighs", []*node{prose("s", 1), group().described(chars(99)).id("a")}, "a0 s0", true},
		{"a control's text value weighs", []*node{prose("s", 1), el("AXComboBox").valued(chars(99)).id("a")}, "a0 s0", true},
		{"a slider's number does not", []*node{prose("s", 1), el("AXSlider").valued(chars(99)).id("a")}, "s0 a0", false},
		{"a landmark wins", []*node{prose("s", 300), landmark(prose("a", 1))}, "a0 s0", true},
		{"the first landmark wins", []*node{prose("s", 1), landmark(prose("a", 1), landmark(prose("b", 1))), landmark(prose("z", 300))}, "a0 b0 s0 z0", true},
		{"a landmark that is first already", []*node{landmark(prose("a", 1)), prose("z", 300)}, "a0 z0", false},
		{"an empty landmark", []*node{prose("s", 1), landmark()}, "s0", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := snap(t, tc.kids...)
			var got []string
			for _, e := range s.Elements {
				got = append(got, fmt.Sprint(strings.TrimPrefix(e.Ref, "a:"), e.Depth))
			}
			same(t, "order", strings.Join(got, " "), tc.want)
			same(t, "moved", s.ContentFirst, tc.moved)
		})
	}
}

func TestControlLabelsDoNotWeigh(t *testing.T) {
	for role := range strings.FieldsSeq("AXButton AXPopUpButton AXLink AXCheckBox AXRadioButton AXTab AXMenuItem AXSlider AXComboBox") {
		same(t, role+" moved", snap(t, text("v"), el(role).titled(strings.Repeat("x", 200))).ContentFirst, false)
	}
}

func TestPathsSurviveTheMove(t *testing.T) {
	s := snap(t, text("v"), group(text(strings.Repeat("x", 200))))
	same(t, "references", refs(s), []string{"p:1.0", "p:0"})
}
