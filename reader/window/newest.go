package window

import "slices"

const (
	// cutReserve is room for the notice of a cut, and for the header to grow
	// once the elements are counted.
	cutReserve = 200

	composerLines = 20 // how far after a chat's last message its composer is looked for
)

// keepNewest returns the part of the main content that is to come first. A cut
// drops the last lines, which in a chat are the newest messages and the
// composer. So where a log is scrolled to its end and the lines up to its
// composer take more than room bytes, the oldest stay behind.
func (w *walk) keepNewest(elements []Element, main span, room int) span {
	i := slices.IndexFunc(w.logs, main.holds)
	if i < 0 {
		return main
	}
	log := w.logs[i]
	end := log.end
	if n := slices.IndexFunc(elements[end:min(main.end, end+composerLines)], Element.takesText); n >= 0 {
		end += n + 1
	}
	oldest := main.start // the first line of the oldest message that fits, if any does
	for line := end - 1; line >= main.start; line-- {
		if room -= len(elements[line].line()) + 1; room < 0 {
			return span{oldest, main.end}
		}
		if log.holds(span{line, line + 1}) && elements[line].Depth <= elements[log.start].Depth {
			oldest = line
		}
	}
	return main
}

func (e Element) takesText() bool { return slices.Contains(e.Actions, "set") }
