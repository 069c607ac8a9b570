package window

import (
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// A mark is how far a walk had come before it visited a node.
type mark struct{ lines, subtrees, runs int }

func (w *walk) mark() mark { return mark{len(w.found), len(w.subtrees), len(w.flow.runs)} }

// dropRepeats is called for the line at a mark, once the lines under it are
// known. Toolkits name a button or a link after the text inside it, and give
// that text as well. This leaves it in one place.
func (w *walk) dropRepeats(at mark, inPage bool) {
	parent, under := &w.found[at.lines], w.found[at.lines+1:]
	holds := inPage && holderRoles[parent.Role] && len(under) == 1 && parent.Value == "" && parent.ValueChars == 0
	if len(under) == 0 || parent.raw == (rawText{}) && !holds {
		return
	}
	label, value := squeeze(parent.raw.label), squeeze(parent.raw.value)
	var all strings.Builder
	allPlain, oneRepeats := true, false
	for _, f := range under {
		text := squeeze(f.raw.label + f.raw.value)
		all.WriteString(text)
		allPlain = allPlain && f.isPlainText()
		oneRepeats = oneRepeats || text == label || squeeze(f.raw.label) == label
	}
	switch text := all.String(); {
	case text == "":
	case allPlain && text == label && parent.Role != "AXWebArea":
		parent.runsAreLabel = true
		if inPage {
			parent.Redacted = false // its runs decide
		}
		w.absorb(at)
	case allPlain && text == value:
		w.absorb(at)
	case allPlain && holds:
		parent.Value, parent.raw.value = under[0].Value, under[0].raw.value
		w.absorb(at)
	case inPage && label != "" && (text == label || oneRepeats):
		parent.Label, parent.raw.label = "", ""
	}
}

// absorb removes the lines under the one at a mark, which takes over their runs.
func (w *walk) absorb(at mark) {
	w.found, w.subtrees = w.found[:at.lines+1], w.subtrees[:at.subtrees]
	for i := at.runs; i < len(w.flow.runs); i++ {
		w.flow.runs[i].line = min(w.flow.runs[i].line, at.lines)
	}
	if w.landmark != nil && w.landmark.end > len(w.found) {
		*w.landmark = span{at.lines, at.lines + 1}
	}
}

func (f found) isPlainText() bool {
	return f.Role == staticText && f.raw.label == "" && f.LabelChars == 0 && f.ValueChars == 0 &&
		!f.Secure && !f.Focused && !slices.ContainsFunc(f.Actions, func(action string) bool { return action != "menu" })
}

// squeeze removes all white space, which differs between a name and its text.
func squeeze(s string) string { return strings.ReplaceAll(displaytext.Clean(s), " ", "") }
