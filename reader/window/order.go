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

// mainContent returns the first main landmark, or else the deepest subtree
// that holds most of the text. For a short document the span is empty.
func (w *walk) mainContent() span {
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
				return s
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
	for i := range main.end - main.start {
		ordered[i].Depth -= elements[main.start].Depth
	}
	return ordered, true
}
