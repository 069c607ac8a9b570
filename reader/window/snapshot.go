package window

import (
	"strconv"
	"strings"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// A Snapshot is what one window showed. Its text is cleaned and redacted.
//
// It has each element with a label, a value or an action, each secure field, and
// each list, row, menu, toolbar, sheet or the like. An element with no children
// is skipped if it has no area or is outside the window.
//
// The main content is moved to the front, where a cut keeps it. That is the main
// landmark, or else the deepest subtree with 60% of the text. With no landmark, a
// window of under 100 characters keeps its order. In a web page, all that follows
// the main content moves with it, such as a chat's composer, and a sidebar is
// recognised by its layout too: 8 or more lines, and then a new column in the left
// third of the page. If a long container is scrolled to its end and its lines
// pass 8 KiB, only the newest that fit are moved.
type Snapshot struct {
	AppID, AppName, Title string

	// The lengths of a name and a title that were too long to show.
	AppNameChars, TitleChars int

	WindowID int // 0: unknown
	Visited  int // elements looked at, shown or not
	Omitted  int // children passed over, such as the middle of a long list

	// Stop is "none" if the whole window was read. A walk that ended early has
	// node_limit, visit_limit, deadline, cancelled or app_not_responding. One
	// that left gaps has page_not_exposed, depth_limit or child_limit.
	Stop string

	// Sparse is "" unless the window probably shows more than the app tells:
	//
	//   - page_not_exposed: a browser's window had no page, or a blank one. The
	//     header then has a remedy.
	//   - few_elements: there are under 5.
	//   - no_actions: no element has one.
	//   - depth_limit: a branch was cut, and under 20 elements have text.
	Sparse string

	ContentFirst bool // the main content was moved to the front
	Elements     []Element
}

func newSnapshot(id string, app App, win openWindow, w *walk) *Snapshot {
	name := displaytext.Redact(app.Name)
	s := &Snapshot{
		AppID: id, AppName: name.Shown, AppNameChars: name.LeftOut,
		WindowID: win.WindowID, Title: win.title.Shown, TitleChars: win.title.LeftOut,
		Visited: w.visited, Omitted: w.omitted, Stop: w.stop(), Sparse: w.sparse(),
	}
	elements := withRefs(w.found, w.frame)
	main := w.keepNewest(elements, w.mainContent(), defaultBudget-len(s.header())-cutReserve)
	s.Elements, s.ContentFirst = moveFirst(elements, main)
	return s
}

// String returns the form for a model: a header, then one line for each
// element. [Guidance] explains it.
func (s *Snapshot) String() string { return strings.Join(s.lines(), "\n") }

func (s *Snapshot) lines() []string {
	lines := []string{s.header()}
	for _, e := range s.Elements {
		lines = append(lines, e.line())
	}
	return lines
}

func (s *Snapshot) header() string {
	order := "document"
	if s.ContentFirst {
		order = "content_first"
	}
	f := fields{"window"}
	f.word("complete", strconv.FormatBool(s.Stop == stopNone))
	f.word("stop_reason", s.Stop)
	f.word("elements", strconv.Itoa(len(s.Elements)))
	f.word("visited", strconv.Itoa(s.Visited))
	f.word("children_omitted", strconv.Itoa(s.Omitted))
	f.word("sparse", strconv.FormatBool(s.Sparse != ""))
	f.word("sparse_reason", s.Sparse)
	if s.Sparse == noPage {
		f.text("remedy", noPageRemedy, 0)
	}
	f.word("order", order)
	f.word("bundle_id", s.AppID)
	f.number("window_id", s.WindowID)
	f.text("app", s.AppName, s.AppNameChars)
	f.text("window_title", s.Title, s.TitleChars)
	return f.String()
}

func (e Element) line() string {
	f := fields{e.Role}
	if e.Subrole != "" {
		f[0] += "/" + e.Subrole
	}
	f.text("label", e.Label, e.LabelChars)
	f.text("value", e.Value, e.ValueChars)
	f.flag("secure", e.Secure)
	f.flag("focused", e.Focused)
	f.flag("disabled", e.Disabled)
	f.flag("redacted", e.Redacted)
	f.word("actions", strings.Join(e.Actions, ","))
	f.word("fp", e.Fingerprint)
	f.word("ref", e.Ref)
	return strings.Repeat("  ", e.Depth) + f.String()
}

// fields builds a line. Each method skips a field that is absent.
type fields []string

func (f fields) String() string { return strings.Join(f, " ") }

func (f *fields) flag(name string, on bool) {
	if on {
		*f = append(*f, name)
	}
}

func (f *fields) word(name, value string)   { f.flag(name+"="+value, value != "") }
func (f *fields) number(name string, n int) { f.flag(name+"="+strconv.Itoa(n), n != 0) }

func (f *fields) text(name, shown string, leftOut int) {
	f.flag(name+"="+displaytext.Quote(shown), shown != "")
	f.number(name+"_chars", leftOut)
}
