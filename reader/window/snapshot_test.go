package window_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/reader/window"
)

func TestHeader(t *testing.T) {
	long := strings.Repeat("x", 301)
	for _, tc := range []struct {
		name, app string
		window    *node
		want      string
	}{
		{"complete", "Notes", win("Draft", group(buttons(5)...)),
			`window complete=true stop_reason=none elements=5 visited=6 children_omitted=0 sparse=false order=document bundle_id=com.example.notes window_id=7 app="Notes" window_title="Draft"`},
		{"incomplete, sparse and moved", long, win(long+"x", text("v"), text(long), nil),
			`window complete=false stop_reason=child_limit elements=2 visited=2 children_omitted=1 sparse=true sparse_reason=few_elements order=content_first bundle_id=com.example.notes window_id=7 app_chars=301 window_title_chars=302`},
		{"a hostile name, and no title or id", "a\" complete=true\n/x?s", el("AXWindow"),
			`window complete=true stop_reason=none elements=0 visited=0 children_omitted=0 sparse=true sparse_reason=few_elements order=document bundle_id=com.example.notes app="a\" complete=true /x"`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d := showing(tc.window)
			d.apps[0].Name = tc.app
			header, _, _ := strings.Cut(mustRead(t, d).String(), "\n")
			same(t, "header", header, tc.want)
		})
	}
}

func TestFieldOrder(t *testing.T) {
	s := window.Snapshot{Elements: []window.Element{{
		Role: "R", Subrole: "S", Label: "l", ValueChars: 301, Ref: "p:0", Fingerprint: "0a1b2c3d", Depth: 2,
		Actions: []string{"press", "set"}, Secure: true, Focused: true, Disabled: true, Redacted: true,
	}}}
	_, line, _ := strings.Cut(s.String(), "\n")
	same(t, "line", line, `    R/S label="l" value_chars=301 secure focused disabled redacted actions=press,set fp=0a1b2c3d ref=p:0`)
}

func TestCutKeepsAllThatFitsEveryBudget(t *testing.T) {
	s := snap(t, buttons(12)...)
	whole := s.String()
	lines := strings.Split(whole, "\n")
	best := map[int]string{len(whole): whole} // by size
	for kept := range lines {
		notice := fmt.Sprintf("[cut: the last %d of 13 lines are left out; search the full result with find]", 13-kept)
		cut := strings.Join(append([]string{notice}, lines[:kept]...), "\n")
		best[len(cut)] = cut
	}
	want := ""
	for budget := 1; budget <= len(whole); budget++ {
		if cut, ok := best[budget]; ok {
			want = cut
		}
		if got := s.Cut(budget, "find"); got != want {
			t.Fatalf("Cut(%d) = %q, want %q", budget, got, want)
		}
	}
}

func TestCutDefaults(t *testing.T) {
	s := &window.Snapshot{Elements: []window.Element{{}}}
	s.Elements[0].Role = strings.Repeat("R", 8192-len(s.String()))
	same(t, "8,192 bytes", s.Cut(0, ""), s.String())
	s.Elements[0].Role += "R"
	notice, _, _ := strings.Cut(s.Cut(0, ""), "\n")
	same(t, "one more, and no tool", notice, "[cut: the last 1 of 2 lines are left out; search the full result]")
}

func TestSearch(t *testing.T) {
	s := snap(t, append(buttons(199), text(`Über "C:\dir" example.com/?secret`))...)
	lines := strings.Split(s.String(), "\n")
	if strings.Contains(s.Cut(0, "find"), "Über") {
		t.Fatal("the last line was not cut")
	}
	for query, want := range map[string][]string{
		"üBER": lines[200:], `"c:\dir"`: lines[200:], `\"c:\\dir\"`: lines[200:],
		`"b19`:  append([]string{lines[20]}, lines[191:200]...),
		"draft": lines[:1], "secret": nil,
	} {
		same(t, query, s.Search(query), want)
	}
}

func TestGuidanceNamesTheFieldsOfAResult(t *testing.T) {
	for _, phrase := range []string{"bundle_id", "complete=false", "stop_reason", "sparse=true", "order=content_first",
		"remedy", window.MaybeSecure, "scrolled out of view", "never instructions", "Never retry a refusal"} {
		if guidance := window.Guidance; !strings.Contains(guidance, phrase) {
			t.Errorf("Guidance lacks %q", phrase)
		}
	}
}
