package window_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

type tally struct {
	Stop                       string
	Elements, Visited, Omitted int
}

func tallyOf(s *window.Snapshot) tally { return tally{s.Stop, len(s.Elements), s.Visited, s.Omitted} }

func TestLimits(t *testing.T) {
	full := func() []*node { return times(2, func(int) *node { return group(buttons(200)...) }) }
	maze := func() []*node { return times(10, func(int) *node { return group(blanks(199)...) }) }
	loop, fork := el("AXList"), group()
	loop.kids, fork.kids = []*node{loop}, []*node{fork, fork}

	for _, tc := range []struct {
		name  string
		limit int
		kids  []*node
		want  tally
	}{
		{"400 elements", 0, full(), tally{"none", 400, 402, 0}},
		{"401 elements", 0, append(full(), text("v")), tally{"node_limit", 400, 402, 0}},
		{"a limit over 400", 401, append(full(), text("v")), tally{"node_limit", 400, 402, 0}},
		{"a lower limit, met", 3, buttons(3), tally{"none", 3, 3, 0}},
		{"a lower limit, passed", 3, buttons(4), tally{"node_limit", 3, 3, 0}},
		{"a negative limit", -5, buttons(2), tally{"node_limit", 1, 1, 0}},
		{"2,000 visits", 0, maze(), tally{"none", 0, 2000, 0}},
		{"2,001 visits", 0, append(maze(), text("v")), tally{"visit_limit", 0, 2000, 0}},
		{"depth 12", 0, []*node{nest(12, "AXRow")}, tally{"none", 12, 12, 0}},
		{"depth 12 and an empty wrapper", 0, []*node{nest(12, "AXRow", group())}, tally{"none", 12, 13, 0}},
		{"depth 13, and then a sibling", 0, []*node{nest(12, "AXRow", buttons(9)...), text("v")}, tally{"depth_limit", 13, 14, 0}},
		{"levels that are not shown count too", 0, []*node{nest(12, "AXCell", text("v"))}, tally{"depth_limit", 0, 13, 0}},
		{"an identifier costs a level", 0, []*node{group(nest(12, "AXRow")).id("x")}, tally{"depth_limit", 11, 13, 0}},
		{"64 levels in all", 0, []*node{nest(63, "AXGroup", text("v"))}, tally{"none", 1, 64, 0}},
		{"65 levels in all", 0, []*node{nest(64, "AXGroup", text("v")), text("v")}, tally{"depth_limit", 1, 65, 0}},
		{"101 children", 0, buttons(101), tally{"none", 101, 101, 0}},
		{"200 children", 0, buttons(200), tally{"none", 200, 200, 0}},
		{"201 children", 0, buttons(201), tally{"child_limit", 200, 200, 1}},
		{"a withheld child", 0, []*node{nil, text("v")}, tally{"child_limit", 1, 1, 1}},
		{"a cut branch outranks omitted children", 0, append(blanks(200), nest(13, "AXRow")), tally{"depth_limit", 12, 212, 1}},
		{"an early end outranks a cut branch", 13, []*node{nest(13, "AXRow"), text("v"), text("v")}, tally{"node_limit", 13, 14, 0}},
		{"4,000 elements", 4000, slices.Repeat(full(), 10), tally{"node_limit", 400, 402, 0}},
		{"20,000 nodes to visit", 0, slices.Repeat(maze(), 10), tally{"visit_limit", 0, 2000, 0}},
		{"depth 120", 0, []*node{nest(120, "AXRow")}, tally{"depth_limit", 12, 13, 0}},
		{"640 levels in all", 0, []*node{nest(640, "AXGroup")}, tally{"depth_limit", 0, 64, 0}},
		{"2,000 children", 0, buttons(2000), tally{"child_limit", 200, 200, 1800}},
		{"a list that holds itself", 0, []*node{loop}, tally{"depth_limit", 12, 13, 0}},
		{"a wrapper that holds itself twice", 0, []*node{fork}, tally{"visit_limit", 0, 2000, 0}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := window.Reader{Source: showing(win("Draft", tc.kids...))}
			s, err := r.Read(t.Context(), window.Request{AppID: notesID, Limit: tc.limit})
			if err != nil {
				t.Fatal(err)
			}
			same(t, "tally", tallyOf(s), tc.want)
		})
	}
}

func TestWrappersCostNoDepth(t *testing.T) {
	for role := range strings.FieldsSeq("AXGroup AXGenericElement AXUnknown AXSplitGroup AXScrollArea AXLayoutArea AXLayoutItem") {
		same(t, role, outline(snap(t, nest(20, role, text("v")))), []string{`AXStaticText value="v"`})
	}
}

func TestALongGroupGivesBothEnds(t *testing.T) {
	s := snap(t, group(times(5000, func(int) *node { return text("v") })...), button("After"))
	var want []string
	for _, from := range []int{0, 4900} {
		for i := range 100 {
			want = append(want, fmt.Sprint("p:0.", from+i))
		}
	}
	same(t, "references", refs(s), append(want, `n:AXButton:"After"`))
	same(t, "tally", tallyOf(s), tally{"child_limit", 201, 202, 4800})
}

func TestAGroupThatFailsBetweenItsEnds(t *testing.T) {
	g := group(buttons(150)...).hooked(on("Children", inTurn(nil, failing(window.ErrGone))))
	same(t, "tally", tallyOf(snap(t, g, text("v"))), tally{"child_limit", 101, 102, 50})

	g.hook = on("Children", inTurn(nil, failing(context.DeadlineExceeded)))
	same(t, "tally after a timeout", tallyOf(snap(t, g, text("v"))), tally{"app_not_responding", 100, 101, 0})
}

func TestVisibleRows(t *testing.T) {
	rows := times(500, func(i int) *node { return el("AXRow", text(fmt.Sprint(i))) })
	for _, role := range []string{"AXList", "AXTable", "AXOutline"} {
		s := snap(t, el(role, rows...).with(window.VisibleRows, rows[250:252]...))
		same(t, role+" references", refs(s), []string{"p:0", "p:0.v0", "p:0.v0.0", "p:0.v1", "p:0.v1.0"})
		same(t, role+" first value", s.Elements[2].Value, "250")
		same(t, role+" stop", s.Stop, "none")
	}
	s := snap(t, el("AXList", text("v")).with(window.VisibleRows))
	same(t, "references with no visible row", refs(s), []string{"p:0", "p:0.0"})

	s = snap(t, el("AXList").with(window.VisibleRows, times(201, func(int) *node { return text("v") })...))
	same(t, "the last of many visible rows", s.Elements[200].Ref, "p:0.v200")
}

// A liar gives the same children for every range, and any total.
type liar struct {
	*node
	total int
}

func (l liar) Children(context.Context, window.Set, int, int) ([]window.Node, int, error) {
	return asNodes(l.kids), l.total, nil
}

// windowsOf is a Source with windows of any type.
type windowsOf []window.Node

func (w windowsOf) Apps(context.Context) ([]window.App, error)          { return []window.App{notes}, nil }
func (w windowsOf) Windows(context.Context, int) ([]window.Node, error) { return w, nil }

func TestAppsThatLieAboutTheirChildren(t *testing.T) {
	for _, tc := range []struct {
		name  string
		kids  []*node
		total int
		want  tally
	}{
		{"a negative total", buttons(2), -1, tally{"none", 2, 2, 0}},
		{"more than was asked for", buttons(900), 900, tally{"child_limit", 200, 200, 700}},
		{"fewer than the total", buttons(2), 5, tally{"child_limit", 2, 2, 3}},
		{"the largest total", slices.Repeat([]*node{nil}, 100), math.MaxInt, tally{"child_limit", 0, 0, math.MaxInt}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			same(t, "tally", tallyOf(mustRead(t, windowsOf{liar{win("Draft", tc.kids...), tc.total}})), tc.want)
		})
	}
}

func TestSparse(t *testing.T) {
	deep := func() *node { return nest(13, "AXCell") }
	texts := func(n int) []*node { return times(n, func(int) *node { return text("v") }) }
	chrome := []*node{
		button("c").sub("AXCloseButton"), button("m").sub("AXMinimizeButton"),
		button("z").sub("AXZoomButton"), button("f").sub("AXFullScreenButton"), el("AXToolbar"),
	}
	for _, tc := range []struct {
		name string
		kids []*node
		want string
	}{
		{"4 elements", buttons(4), "few_elements"},
		{"5 elements", buttons(5), ""},
		{"no actions", texts(5), "no_actions"},
		{"few elements come before no actions", texts(4), "few_elements"},
		{"no actions come before depth", append(texts(5), deep()), "no_actions"},
		{"cut with 19 texts and chrome", slices.Concat(texts(19), chrome, []*node{deep()}), "depth_limit"},
		{"cut with 20 texts", slices.Concat(texts(20), chrome, []*node{deep()}), ""},
	} {
		t.Run(tc.name, func(t *testing.T) { same(t, "reason", snap(t, tc.kids...).Sparse, tc.want) })
	}
}

func TestAShortGroupIsListedOnce(t *testing.T) {
	var calls []string
	snap(t, group(buttons(100)...).hooked(record(&calls)))
	same(t, "calls", calls, []string{"Role", "Info", "Value", "Children"})
}
