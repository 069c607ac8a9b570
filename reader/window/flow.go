package window

import (
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sendproof/sendproof/internal/displaytext"
)

const (
	staticText = "AXStaticText"
	noLine     = -1

	// Text that was not read might end in the middle of a URL's query, so it
	// stands in the flow as that.
	unreadText = " https://…?"

	wordGap = 2  // points between two runs that read as a space
	lineGap = 16 // points between two runs that still read as one line
)

// A flow is the text of a web page in reading order. Markup cuts that text into
// runs, anywhere, even inside a URL. So the runs are collected during the walk,
// and redacted together after it.
type flow struct {
	runs []run

	// What lies between the last run that is shown and the next:
	last    *run // nil once a line has ended for certain
	atBlock bool // the edge of a block
	spaced  bool // white space

	room    displaytext.Room // before the next run
	sibling *image.Rectangle // the frame of the node before the next, under the same parent
}

type run struct {
	text   string
	line   int  // the index of the element that shows it, or noLine
	spaced bool // a space comes before it
	isName bool // it is that element's name, and not text that the element shows
	room   displaytext.Room

	parent string // its parent's path
	frame  *image.Rectangle
}

// passEdge notes that the walk enters or leaves a node.
func (f *flow) passEdge(p probe, info Info) {
	switch {
	case inlineRoles[p.role], wrapperRoles[p.role]:
		f.atBlock = f.atBlock || info.Block
	case controlRoles[p.role]: // which can touch the text beside it
		f.atBlock = true
	default:
		f.endLine()
	}
}

func (f *flow) endLine() {
	f.runs = append(f.runs, run{text: "\n", line: noLine})
	f.last, f.atBlock, f.spaced = nil, false, true
}

// skip notes that the walk passes over something that may hold text.
func (f *flow) skip() {
	f.addUnshown(unreadText)
	f.last = nil
}

// breakOff notes that the walk ends here. What came last might be a password
// whose @ was still to come, so it stands in the flow as that.
func (f *flow) breakOff() { f.runs = append(f.runs, run{text: "@", line: noLine}) }

// addName is for an element with no runs of its own, such as a button. Its name
// is a run like any other, since a URL can start, go on or end in it.
func (f *flow) addName(name string, frame *image.Rectangle, line int) {
	if name == "" {
		return
	}
	if f.atBlock && !f.touchesLast(frame) {
		f.endLine()
	}
	f.add(run{text: name, line: line, isName: true, frame: frame})
	f.spaced = true
}

// add adds a run that has a place on the screen.
func (f *flow) add(r run) {
	r.room = f.room
	f.runs = append(f.runs, r)
	f.last, f.atBlock, f.spaced, f.room = &r, false, false, displaytext.NoRoom
}

// addUnshown adds text that gets no line.
func (f *flow) addUnshown(text string) {
	if f.atBlock {
		f.endLine()
	}
	f.runs = append(f.runs, run{text: text, line: noLine})
	f.spaced = true
}

// showInPage adds an element of a page, and reports whether it got a line of
// its own. A run of text may join the line before it instead.
func (w *walk) showInPage(f found) bool {
	if f.raw.label != "" {
		label := displaytext.RedactName(f.raw.label)
		if !f.isLeaf && w.flow.wouldHide(f.raw.label, f.frame) {
			label = displaytext.AppText{Redacted: true}
		}
		f.Label, f.Redacted = label.Shown, f.Redacted || label.Redacted
	}
	switch {
	case f.Role != staticText:
	case f.ValueChars > 0:
		w.flow.skip()
	case f.Value != "":
		return w.addRun(f)
	case f.raw.value != "":
		w.flow.addUnshown(f.raw.value) // white space
	}
	if !f.worthShowing() {
		return false
	}
	w.found = append(w.found, f)
	return true
}

func (w *walk) addRun(f found) (ownLine bool) {
	fl := &w.flow
	r := run{text: f.raw.value, line: len(w.found), frame: f.frame, parent: f.path[:max(0, strings.LastIndexByte(f.path, '.'))]}
	touching := fl.touchesLast(f.frame)
	if fl.atBlock && !touching { // blocks that touch, as in a flex row, can still spell one URL
		fl.endLine()
	}
	r.spaced = fl.spaced || !touching && r.frame != nil
	if line := w.lineToJoin(r, f); line != noLine {
		r.line = line
		w.found[line].raw.value += r.text
	} else {
		f.Actions = nil // a browser gives a text those of what holds it
		w.found, ownLine = append(w.found, f), true
	}
	fl.add(r)
	return ownLine
}

// lineToJoin returns the last line if the run goes on with it, and else noLine.
func (w *walk) lineToJoin(r run, f found) int {
	last := w.flow.last
	if last == nil || last.isName || w.flow.atBlock || last.line != len(w.found)-1 {
		return noLine
	}
	line := w.found[last.line]
	if line.isPlainText() && f.Label == "" && line.Depth == f.Depth &&
		(r.parent == last.parent || follows(last.frame, r.frame, lineGap)) &&
		utf8.RuneCountInString(line.raw.value+r.text) <= displaytext.MaxChars {
		return last.line
	}
	return noLine
}

func (f *flow) touchesLast(frame *image.Rectangle) bool {
	return f.last != nil && follows(f.last.frame, frame, wordGap)
}

// follows reports whether b is level with a, with less than gap between them.
func follows(a, b *image.Rectangle, gap int) bool {
	return a != nil && b != nil && isLevel(*a, *b) && a.Inset(-gap).Overlaps(*b)
}

func isLevel(a, b image.Rectangle) bool { return a.Min.Y < middle(b) && middle(b) < a.Max.Y }

// wouldHide reports whether a label, put at the end of the flow, would be a
// secret part of a URL that is under way there.
func (f *flow) wouldHide(label string, frame *image.Rectangle) bool {
	next := squeeze(label)
	if f.atBlock && !f.touchesLast(frame) {
		next = " " + label
	}
	alone := displaytext.RedactRuns([]string{next})[0]
	together := displaytext.RedactRuns(append(f.lastWord(), next))
	return together[len(together)-1] != alone
}

// lastWord returns the runs from the one in which the flow's last word starts.
func (f *flow) lastWord() (texts []string) {
	inWord := false
	for _, r := range slices.Backward(f.runs) {
		texts = append(texts, r.text)
		text := r.text
		if !inWord {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
			inWord = text != ""
		}
		if strings.ContainsFunc(text, unicode.IsSpace) {
			break
		}
	}
	slices.Reverse(texts)
	return texts
}

// redact returns what may be shown of each run.
func (f *flow) redact() []displaytext.AppText {
	texts, rooms := make([]string, len(f.runs)), make([]displaytext.Room, len(f.runs))
	for i, r := range f.runs {
		texts[i], rooms[i] = r.text, r.room
	}
	redacted := displaytext.RedactRuns(texts)
	displaytext.DropURLTails(redacted, rooms)
	return redacted
}

// redactInto gives each line the text of its runs. A line loses its label if the
// runs around its name show more of that name to be secret than the name does alone.
func (f *flow) redactInto(lines []found) {
	joined := map[int]displaytext.AppText{}
	for i, redacted := range f.redact() {
		switch r := f.runs[i]; {
		case r.line == noLine:
		case r.isName:
			if redacted.Redacted && redacted != displaytext.RedactRuns([]string{r.text})[0] {
				lines[r.line].Label, lines[r.line].Redacted = "", true
			}
		default:
			text := joined[r.line]
			if r.spaced {
				text.Shown += " "
			}
			joined[r.line] = displaytext.AppText{Shown: text.Shown + redacted.Shown, Redacted: text.Redacted || redacted.Redacted}
		}
	}
	for i, text := range joined {
		line := &lines[i]
		line.Redacted = line.Redacted || text.Redacted
		if line.runsAreLabel {
			line.Label = displaytext.Clean(text.Shown)
		} else {
			line.Value = displaytext.Clean(text.Shown)
		}
	}
}
