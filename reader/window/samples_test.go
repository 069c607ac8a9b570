package window_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/reader/window"
)

var attribute = regexp.MustCompile(`(\w+)=(?:"([^"]*)"|(\S+))`)

// sampleWindows parses the dump of a real app's tree. A dump has no text and no
// actions, so each text gets a sentence and each button a press.
func sampleWindows(t *testing.T, name string) (windows []*node, elements int) {
	values := map[string]string{"text": "A sentence of about forty characters here.", "number": "7", "bool:true": "1", "bool:false": "0"}
	parents := []*node{el("AXWindow")}
	for line := range strings.Lines(string(samples.Read(t, "windows/"+name))) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		attrs := map[string]string{}
		for _, m := range attribute.FindAllStringSubmatch(line, -1) {
			attrs[m[1]] = m[2] + m[3]
		}
		n := el(strings.Fields(line)[0]).sub(attrs["subrole"]).id(attrs["id"]).titled(attrs["title"]).described(attrs["desc"]).valued(values[attrs["value"]])
		n.info.Disabled = attrs["enabled"] == "false"
		if n.role == "AXButton" {
			n.can("AXPress")
		}
		level := (len(line) - len(strings.TrimLeft(line, " "))) / 2
		parents[level].kids = append(parents[level].kids, n)
		parents = append(parents[:level+1], n)
		if n.role == "AXWindow" {
			windows = append(windows, n)
		} else if n.role != "AXApplication" {
			elements++
		}
	}
	if windows == nil {
		windows = parents[:1]
	}
	return windows, elements
}

func TestRealTreesAreReadWhole(t *testing.T) {
	for _, name := range []string{
		"chat-restore.answered.txt", "chat-depth.five-turns.txt", "chat-restore.search-results.txt",
		"fresh-install.consent.txt", "settings-persistence.settings-root.txt",
	} {
		t.Run(name, func(t *testing.T) {
			windows, elements := sampleWindows(t, name)
			visited := 0
			for _, w := range windows {
				s := mustRead(t, showing(w))
				visited += s.Visited
				same(t, "stop and sparse", []string{s.Stop, s.Sparse}, []string{"none", ""})
				same(t, "distinct references", len(slices.Compact(slices.Sorted(slices.Values(refs(s))))), len(s.Elements))
				for _, e := range s.Elements {
					if e.Subrole == "AXHostingView" && e.Label == "" {
						t.Errorf("the wrapper %s is shown", e.Ref)
					}
				}
			}
			same(t, "elements visited", visited, elements)
		})
	}
}

func TestARealChat(t *testing.T) {
	windows, _ := sampleWindows(t, "chat-depth.five-turns.txt")
	s := mustRead(t, showing(windows...))
	index := func(ref string) int {
		return slices.IndexFunc(s.Elements, func(e window.Element) bool { return e.Ref == ref })
	}
	if !s.ContentFirst || !strings.HasPrefix(s.Elements[0].Ref, "p:0.0.2.0.") || index("a:Sidebar.NewChat") < 1 {
		t.Errorf("the conversation is not before the sidebar:\n%s", s)
	}
	if index("a:rapid.chat.compose") < 0 || index("a:Sidebar.Residency") >= 0 || index(`n:AXImage:"memorychip"`) < 0 {
		t.Errorf("want a unique identifier used and a repeated one not:\n%s", s)
	}
}
