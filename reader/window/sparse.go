package window

const (
	fewElements = 5
	littleText  = 20 // elements with text, in a walk that was cut for depth
)

// noPage is both the sparse reason and the stop reason for a browser's window
// that was read without its page.
const (
	noPage       = "page_not_exposed"
	noPageRemedy = "read again in a moment; unless the page is blank, then ask the person to restart the app with --force-renderer-accessibility"
)

// pages is what a walk has learned about the window's web pages.
type pages struct {
	expected bool // the window is a browser's
	found    bool // it has an AXWebArea
	filled   bool // and there is something in it
}

// lacksPage is false for a walk that ended early, which may not have reached the page.
func (w *walk) lacksPage() bool { return w.pages.expected && !w.pages.filled && w.halt == "" }

// sparse returns why the walk has probably missed most of what the window
// shows, or "" if it has not.
func (w *walk) sparse() string {
	actions, texts := 0, 0
	for _, f := range w.found {
		actions += len(f.Actions)
		if f.hasText() && !chromeRoles.has(f.Element) {
			texts++
		}
	}
	switch {
	case w.lacksPage():
		return noPage
	case len(w.found) < fewElements:
		return "few_elements"
	case actions == 0:
		return "no_actions"
	case w.cut && texts < littleText:
		return "depth_limit"
	}
	return ""
}
