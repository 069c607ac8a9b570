package window

const (
	fewElements = 5
	littleText  = 20 // elements with text, in a walk that was cut for depth
)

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
	case len(w.found) < fewElements:
		return "few_elements"
	case actions == 0:
		return "no_actions"
	case w.cut && texts < littleText:
		return "depth_limit"
	}
	return ""
}
