package window

import (
	"image"
	"strings"

	"github.com/sendproof/sendproof/internal/displaytext"
)

// A page can show the start of a URL and keep it out of the accessibility tree,
// as with aria-hidden. All that is left of it is the room that it takes up.
// This file finds such room, and [displaytext.IsURLTail] judges the word after it.

const (
	shortestURL = 40 // points that a host and a question mark take up
	tallestLine = 24 // points; a taller run may be several lines, and start anywhere in the first
)

// enter notes that the walk enters a node in a page, whose parent has this frame.
func (f *flow) enter(p probe, info Info, parent *image.Rectangle) {
	room := f.roomBefore(info.Frame, parent)
	if info.Block || !inlineRoles[p.role] && !wrapperRoles[p.role] {
		room = min(room, displaytext.MaybeRoom) // boxes are set apart as a matter of course
	}
	if p.role == staticText && (info.Frame == nil || info.Frame.Dy() > tallestLine) {
		room = max(room, displaytext.MaybeRoom)
	}
	f.room, f.sibling = max(f.room, room), nil
	f.passEdge(p, info)
}

// leave notes that the walk leaves a node that it entered.
func (f *flow) leave(p probe, info Info) {
	f.room, f.sibling = displaytext.NoRoom, info.Frame
	f.passEdge(p, info)
}

// roomBefore compares where a node starts with where its sibling before it
// ends, or else with where its parent starts.
func (f *flow) roomBefore(frame, parent *image.Rectangle) displaytext.Room {
	if frame == nil || parent == nil {
		return displaytext.NoRoom
	}
	before, after := frame.Min.Sub(parent.Min), parent.Max.Sub(frame.Max)
	sibling := f.sibling
	if sibling != nil && isLevel(*sibling, *frame) {
		switch gap := frame.Min.X - sibling.Max.X; {
		case gap >= shortestURL, gap > wordGap && f.endsInPath():
			return displaytext.SeenRoom
		case gap < -wordGap: // the sibling is several lines
			return displaytext.MaybeRoom
		}
		return displaytext.NoRoom
	}
	centred := max(before.X-after.X, after.X-before.X) <= wordGap
	lineAbove := before.Y - after.Y // padding is on both sides
	if sibling != nil {
		before.Y = frame.Min.Y - sibling.Max.Y
		lineAbove = 0 // it cannot be told from a margin
	}
	switch line := min(frame.Dy(), tallestLine) - wordGap; {
	case before.X >= shortestURL && !centred, before.Y >= line && lineAbove >= line:
		return displaytext.SeenRoom
	case before.Y >= line:
		return displaytext.MaybeRoom
	}
	return displaytext.NoRoom
}

// endsInPath reports whether the last run ends in a URL that a hidden question
// mark could go on with.
func (f *flow) endsInPath() bool {
	if f.last == nil {
		return false
	}
	return strings.Contains(f.last.text[strings.LastIndexByte(f.last.text, ' ')+1:], "/")
}
