package window_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/reader/window"
)

func page(kids ...*node) *node      { return el("AXWebArea", kids...) }
func link(kids ...*node) *node      { return el("AXLink", kids...).can("AXPress") }
func paragraph(kids ...*node) *node { return group(kids...).block() }

func (n *node) block() *node   { n.info.Block = true; return n }
func (n *node) browser() *node { n.info.HoldsPage = true; return n }

// chatLog has 300 messages of 50 points in a pane of 500, at x = 200. The
// message with the number top is the first in view.
func chatLog(top int, reversed bool) *node {
	messages := times(300, func(i int) *node {
		y := (i + 1 - top) * 50
		line := text(fmt.Sprint("m", i+1)).at(200, y, 100, 20)
		message := paragraph(line).at(200, y, 600, 50)
		message.info.OffScreen = y < 0 || y >= 500
		line.info.OffScreen = message.info.OffScreen
		return message
	})
	if reversed {
		slices.Reverse(messages)
	}
	return group(messages...).at(200, 0, 600, 500)
}

func TestAChatShowsWhatIsOnScreenFirst(t *testing.T) {
	sidebar := func() *node {
		return group(times(30, func(i int) *node { return paragraph(text(fmt.Sprint("channel", i)).at(0, 20*i, 150, 20)) })...)
	}
	composer := func() *node { return el("AXTextArea").titled("Write").writable().at(200, 500, 600, 100) }
	const last = "m291 m292 m293 m294 m295 m296 m297 m298 m299 m300"
	for _, tc := range []struct {
		name string
		kids []*node
		want string // up to the browser's own button
	}{
		{"in a main landmark", []*node{sidebar(), group(chatLog(291, false), composer()).sub("AXLandmarkMain")}, last + " Write"},
		{"with the composer after the landmark", []*node{sidebar(), chatLog(291, false).sub("AXLandmarkMain"), composer()}, last + " Write"},
		{"with the sidebar inside the landmark", []*node{group(sidebar(), chatLog(291, false), composer()).sub("AXLandmarkMain")}, last + " Write"},
		{"with no landmark, and most text in the sidebar", []*node{sidebar(), chatLog(291, false), composer()}, last + " Write"},
		{"with the newest just out of view", []*node{sidebar(), chatLog(290, false), composer()}, "m290 " + last + " Write"},
		{"scrolled to the middle", []*node{sidebar(), chatLog(150, false), composer()},
			"m150 m151 m152 m153 m154 m155 m156 m157 m158 m159 m160 m161 Write"},
		{"with the newest first", []*node{sidebar(), chatLog(291, true), composer()},
			"m300 m299 m298 m297 m296 m295 m294 m293 m292 m291 Write"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := mustRead(t, showing(win("Chat", button("Back"), page(tc.kids...).at(0, 0, 800, 600)).browser()))
			var texts []string
			for _, e := range s.Elements {
				texts = append(texts, e.Label+e.Value)
			}
			first, rest, _ := strings.Cut(strings.Join(texts, " "), " Back ")
			same(t, "the first lines", first, tc.want)
			same(t, "channels after them", strings.Count(rest, "channel"), 30)
			same(t, "stop reason", s.Stop, "child_limit")
			if s.Visited > 120 {
				t.Errorf("%d elements were visited, want only those near the view", s.Visited)
			}
		})
	}
}

func TestADenseChatKeepsItsNewestMessagesInACut(t *testing.T) {
	const messages, inView, height = 300, 50, 10
	log := group(times(messages, func(i int) *node {
		y := (i - messages + inView) * height
		body := text(fmt.Sprint("m", i+1, strings.Repeat(" word", 30))).at(200, y, 500, height)
		return el("AXRow", body, button("Reply").at(700, y, 100, height)).at(200, y, 600, height)
	})...).at(200, 0, 600, 500)
	composer := el("AXTextArea").titled("Write").writable().at(200, 500, 600, 100)
	s := mustRead(t, showing(win("Chat", button("Back"), page(log, composer).at(0, 0, 800, 600)).browser()))
	same(t, "the first line's role", s.Elements[0].Role, "AXRow")
	cut := s.Cut(0, "search_tool_output")
	for want, kept := range map[string]bool{`"m260 `: false, `"m285 `: true, `"m300 `: true, `"Write"`: true} {
		same(t, want+" in the cut", strings.Contains(cut, want), kept)
		same(t, want+" in the whole", len(s.Search(want)), 1)
	}
}

func TestAControlBesideATextStartsNoColumn(t *testing.T) {
	lines := times(10, func(i int) *node { return paragraph(text(fmt.Sprint("line", i)).at(0, 20*i, 100, 20)) })
	s := snap(t, page(append(lines, button("OK").at(100, 177, 40, 24))...).at(0, 0, 800, 600))
	same(t, "the last line", s.Elements[len(s.Elements)-1].Label, "OK")
}

func TestALongListWithoutFramesIsReadFromBothEnds(t *testing.T) {
	s := snap(t, page(buttons(300)...))
	same(t, "tally", tallyOf(s), tally{"child_limit", 201, 201, 100})
}

func TestTextInAPage(t *testing.T) {
	const start, shown = "https://example.com/r?", `AXStaticText value="https://example.com/r" redacted`
	offScreen := text(start)
	offScreen.info.OffScreen = true
	for _, tc := range []struct {
		name string
		kids []*node
		want []string
	}{
		{"runs make one line", []*node{paragraph(text("a "), text("bold"), text(" word"))}, []string{`AXStaticText value="a bold word"`}},
		{"blocks do not", []*node{paragraph(text(start)), paragraph(text("next"))}, []string{shown, `AXStaticText value="next"`}},
		{"a gap between runs is a space", []*node{text("Ann").at(0, 0, 30, 20), text("10:00").at(35, 0, 30, 20)}, []string{`AXStaticText value="Ann 10:00"`}},
		{"a query in its own run", []*node{text(start), text("t=SECRET")}, []string{shown}},
		{"words after the query stay", []*node{text(start), text("t=SECRET and more")}, []string{`AXStaticText value="https://example.com/r and more" redacted`}},
		{"a cut host", []*node{text("https://exam"), text("ple.com/r"), text("?"), text("SECRET")}, []string{shown}},
		{"a cut password", []*node{text("https://ann:"), text("SECRET"), text("@example.com/r")}, []string{shown}},
		{"a query in a wrapper", []*node{text(start), group(text("SECRET"))}, []string{shown, `AXStaticText redacted`}},
		{"a query in a link", []*node{text(start), link(text("SECRET")).titled("SECRET")}, []string{shown, `AXLink redacted actions=press`}},
		{"a query in a button", []*node{text(start), button("SECRET")}, []string{shown, `AXButton redacted actions=press`}},
		{"a query in a block that touches", []*node{paragraph(text(start).at(0, 0, 90, 20)), paragraph(text("SECRET").at(90, 0, 50, 20))},
			[]string{shown, `AXStaticText redacted`}},
		{"a query after a line break", []*node{text(start), text("\n"), text("t=SECRET")}, []string{shown}},
		{"a query in the next block", []*node{paragraph(text(start)), paragraph(text("t=SECRET"))}, []string{shown, `AXStaticText redacted`}},
		{"a query in a field's name", []*node{text(start), el("AXCheckBox").titled("t=SECRET").can("AXPress")},
			[]string{shown, `AXCheckBox redacted actions=press`}},
		{"a value in a heading", []*node{text(start + "t="), el("AXHeading", text("SECRET")).titled("SECRET")}, []string{shown, `AXStaticText redacted`}},
		{"a field's name after a URL stays", []*node{text(start + "t=SECRET"), el("AXCheckBox").titled("Remember me")},
			[]string{shown, `AXCheckBox label="Remember me"`}},
		{"a value in a button ends the query", []*node{paragraph(text(start+"t="), button("SECRET")), paragraph(text("next"))},
			[]string{shown, `AXButton redacted actions=press`, `AXStaticText value="next"`}},
		{"a URL that starts in a button", []*node{button(start), text("t=SECRET")},
			[]string{`AXButton label="https://example.com/r" redacted actions=press`, `AXStaticText redacted`}},
		{"a URL that starts off screen", []*node{offScreen, text("SECRET now")}, []string{`AXStaticText value="now" redacted`}},
		{"a URL that starts in a long text", []*node{text(start + strings.Repeat("a", 300)), text("SECRET now")},
			[]string{`AXStaticText value_chars=322`, `AXStaticText value="now" redacted`}},
		{"a URL that starts in a withheld element", []*node{nil, text("SECRET now")}, []string{`AXStaticText value="now" redacted`}},
		{"a name with a space where the URL was cut", []*node{el("AXCheckBox").titled(start + " t=SECRET")},
			[]string{`AXCheckBox label="https://example.com/r…" redacted`}},
		{"a link is named once", []*node{link(text("read "), text("more")).titled("read more")}, []string{`AXLink label="read more" actions=press`}},
		{"a cell does not repeat its link", []*node{el("AXRow", link(text("Ann")).titled("Ann")).titled("Ann")},
			[]string{`AXRow`, `  AXLink label="Ann" actions=press`}},
		{"a rich field has its text as its value", []*node{el("AXTextArea", paragraph(text("hi"))).titled("Write")}, []string{`AXTextArea label="Write" value="hi"`}},
		{"the mark for a child goes", []*node{text("a\uFFFCb")}, []string{`AXStaticText value="ab"`}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := snap(t, page(tc.kids...))
			var got []string
			for _, line := range outline(s) {
				if line != "AXWebArea" {
					got = append(got, line)
				}
			}
			if !s.ContentFirst {
				for i := range got {
					got[i] = strings.TrimPrefix(got[i], "  ")
				}
			}
			same(t, "lines", got, tc.want)
			same(t, "lines with the secret", s.Search("SECRET"), nil)
		})
	}
}

func TestAWalkThatEndsInsideALogin(t *testing.T) {
	d := showing(win("Draft", page(paragraph(text("https://ann:SECRET"), text("@example.com")))))
	s, err := (&window.Reader{Source: d}).Read(t.Context(), window.Request{AppID: notesID, Limit: 2})
	same(t, "outcome", outcome(s, err), "node_limit")
	same(t, "lines", outline(s), []string{"AXWebArea", `  AXStaticText value="https://" redacted`})
}

// FuzzRuns cuts a URL into runs at any places, and wraps each run in any markup.
func FuzzRuns(f *testing.F) {
	f.Add("see ", []byte{22, 1})
	f.Add("", []byte{1, 33, 66, 99, 132, 5, 7})
	f.Add("a:b/", []byte{200, 40, 80})
	f.Fuzz(func(t *testing.T, before string, cuts []byte) {
		const secret = "☃"
		if strings.Contains(strings.ToValidUTF8(before, " "), secret) || len(cuts) > 40 {
			t.Skip("the text holds the secret, or there are more cuts than characters")
		}
		kids, rest := []*node{text(before)}, []rune("https://example.com/reset?token="+secret+secret)
		for _, cut := range append(cuts, 31, 31) {
			n := min(int(cut%32), len(rest))
			run := string(rest[:n])
			rest = rest[n:]
			kids = append(kids, []*node{text(run), group(text(run)), link(text(run)).titled(run), link(group(text(run)))}[cut/32%4])
		}
		if out := snap(t, page(paragraph(kids...))).String(); strings.Contains(out, secret) {
			t.Errorf("the secret is shown:\n%s", out)
		}
	})
}

// lateBrowser fills its page 2 s after the switch was last turned on.
type lateBrowser struct {
	*electron
	fill func()
	due  time.Time
}

func (b *lateBrowser) SetSwitch(ctx context.Context, pid int, on bool) error {
	b.due = time.Now().Add(2 * time.Second)
	return b.electron.SetSwitch(ctx, pid, on)
}

func (b *lateBrowser) tick(context.Context) error {
	if b.on && !time.Now().Before(b.due) {
		b.fill()
	}
	return nil
}

func TestAPageThatComesLate(t *testing.T) {
	for name, w := range map[string]*node{
		"in an empty window":       win("Chat"),
		"beside a toolbar":         win("Chat", buttons(6)...).browser(),
		"in place of an empty one": win("Chat", append(buttons(6), page())...),
	} {
		bubble(t, name, func(t *testing.T) {
			b := &lateBrowser{electron: withSwitch(showing(w)), fill: func() { w.kids = append(buttons(6), page(text("hello"))) }}
			w.hook = on("Children", b.tick)
			start := time.Now()
			s := mustRead(t, b)
			same(t, "time", time.Since(start), 2100*ms)
			same(t, "matches", len(s.Search("hello")), 1)
			same(t, "stop and sparse reasons", s.Stop+s.Sparse, "none")
			same(t, "writes", b.writes, []bool{true, false})
		})
	}
}

func TestAPageThatNeverComes(t *testing.T) {
	bubble(t, "is not complete, and has a remedy", func(t *testing.T) {
		slow := group().hooked(on("Role", taking(200*ms))) // the deadline cuts the last walk here
		start := time.Now()
		s := mustRead(t, showing(win("Chat", append(buttons(6), slow, slow)...).browser()))
		same(t, "time", time.Since(start), 3*time.Second)
		header, _, _ := strings.Cut(s.String(), "\n")
		for _, want := range []string{"complete=false stop_reason=page_not_exposed", "sparse=true", "--force-renderer-accessibility"} {
			if !strings.Contains(header, want) {
				t.Errorf("the header lacks %q: %s", want, header)
			}
		}
	})
}

func TestAnElementThatFailsLosesOnlyItsOwn(t *testing.T) {
	broken := func(method string) *node {
		return button(method).valued("v").hooked(on(method, failing(errors.ErrUnsupported)))
	}
	s := snap(t, broken("Role"), broken("Info"), broken("Value"), broken("Children"))
	same(t, "lines", outline(s), []string{`AXButton value="v"`, `AXButton label="Value" actions=press`, `AXButton label="Children" value="v" actions=press`})
	same(t, "omitted", s.Omitted, 1)
}

func TestAFieldThatMayBeSecureIsAskedNoValue(t *testing.T) {
	var calls []string
	s := snap(t, el("AXTextField", text("hunter2")).sub(window.MaybeSecure).valued("hunter2").writable().hooked(record(&calls)))
	same(t, "lines", outline(s), []string{"AXTextField/AXMaybeSecure secure"})
	same(t, "calls", calls, []string{"Role", "Info"})
}
