package window

import (
	"slices"
	"unicode/utf8"
)

const (
	shortDocument = 100 // characters
	mainPercent   = 60

	// An app can claim any length. This keeps the sums from overflowing.
	maxWeight = 1 << 40
)

// mainContent returns the elements to put first. In a web page that includes
// the rest of the page, because a chat's composer follows its messages.
func (w *walk) mainContent() span {
	main := w.mainSubtree()
	page, ok := w.pageOf(main)
	if !ok {
		return main
	}
	start := page.start
	if page.holds(main) {
		start = main.start
	}
	// The landmark is believed, unless it takes in the sidebar too.
	if past, ok := pastSidebar(w.found, page); ok && (w.landmark == nil || main.holds(span{past, past + 1})) {
		start = past
	}
	return span{start, page.end}
}

// pageOf returns the web page that holds the main content. In a browser whose
// own controls have as much text as its page, it returns the longest page.
func (w *walk) pageOf(main span) (page subtree, ok bool) {
	for _, s := range w.subtrees {
		switch {
		case !s.isPage:
		case s.holds(main):
			return s, true
		case w.pages.expected && s.size() > page.size():
			page, ok = s, true
		}
	}
	return page, ok
}

// mainSubtree returns the first main landmark, or else the deepest subtree
// that holds most of the text. For a short document the span is empty.
func (w *walk) mainSubtree() span {
	if w.landmark != nil {
		return *w.landmark
	}
	before := make([]int64, len(w.found)+1) // the weight of all elements before each
	for i, f := range w.found {
		before[i+1] = before[i] + weight(f.Element)
	}
	if total := before[len(w.found)]; total >= shortDocument {
		// Subtrees with over half the weight are nested, so the first is the deepest.
		for _, s := range w.subtrees {
			if (before[s.end]-before[s.start])*100 >= total*mainPercent {
				return s.span
			}
		}
	}
	return span{}
}

// weight is how much of an element is there to be read and not to be operated.
func weight(e Element) int64 {
	n := min(int64(e.ValueChars), maxWeight)
	if !gaugeRoles.has(e) {
		n += int64(utf8.RuneCountInString(e.Value))
	}
	if !controlRoles.has(e) {
		n += int64(utf8.RuneCountInString(e.Label) + e.LabelChars)
	}
	return n
}

// moveFirst puts the main content first, where a cut result keeps it.
func moveFirst(elements []Element, main span) (ordered []Element, moved bool) {
	if main.start == 0 || main.start == main.end {
		return elements, false
	}
	ordered = slices.Concat(elements[main.start:main.end], elements[:main.start], elements[main.end:])
	indent := ordered[0].Depth
	for i := range main.end - main.start {
		indent = min(indent, ordered[i].Depth)
		ordered[i].Depth -= indent
	}
	return ordered, true
}
