package window

import "image"

const minSidebarLines = 8

// pastSidebar returns the index of the first line after a page's sidebars, and
// false if it has none. Many pages do not mark theirs, so this goes by layout: a
// sidebar ends where the reading order jumps up and to the right, within the
// left third of the page.
func pastSidebar(lines []found, page subtree) (index int, ok bool) {
	area := lines[page.start].frame
	if area == nil {
		return 0, false
	}
	var before []*image.Rectangle
	for i := page.start + 1; i < page.end; i++ {
		frame := lines[i].frame
		if frame == nil {
			continue
		}
		if frame.Min.X <= area.Min.X+area.Dx()/3 && startsColumn(*frame, before) {
			index, ok = i, true
		}
		before = append(before, frame)
	}
	return index, ok
}

// startsColumn reports whether a frame starts well above the last of those
// before it, and to the right of enough of them. A control beside a text starts
// a little above that text.
func startsColumn(frame image.Rectangle, before []*image.Rectangle) bool {
	if len(before) < minSidebarLines || frame.Min.Y >= before[len(before)-1].Min.Y-lineGap {
		return false
	}
	for _, left := range before[len(before)-minSidebarLines:] {
		if left.Min.X >= frame.Min.X {
			return false
		}
	}
	return true
}
