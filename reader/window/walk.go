package window

import (
	"context"
	"errors"
	"image"
	"math"
	"strconv"
)

const (
	maxElements = 400
	maxVisits   = 2000
	maxDepth    = 12  // not counting wrappers
	maxRawDepth = 64  // counting them
	endChildren = 100 // read from each end of a container
)

// A walk is one depth-first pass over a window.
type walk struct {
	limit int
	frame *image.Rectangle // of the window

	found            []found
	subtrees         []span // inner ones before those that hold them
	landmark         *span
	visited, omitted int
	cut              bool   // a branch was too deep
	halt             string // what ended the walk early
}

// A found element has no reference yet: that depends on all the others.
type found struct {
	Element
	identifier, path string
}

// A span is the elements found[start:end].
type span struct{ start, end int }

// A place is where a node is, counted in its ancestors below the window.
type place struct {
	path               string
	all, deep, printed int // all of them, those that are not wrappers, those shown
}

var (
	errElementLimit = errors.New("element limit")
	errVisitLimit   = errors.New("visit limit")
)

// walkWindow returns an error only if the read must fail. Whatever else ends
// the walk, it keeps what it has read.
func walkWindow(ctx context.Context, win openWindow, limit int) (*walk, error) {
	w := &walk{limit: limit, frame: win.Frame}
	head, err := firstChildren(ctx, win.probe)
	if errors.Is(err, ErrGone) {
		return nil, fail(ErrNoWindow)
	}
	if err == nil {
		err = w.descend(ctx, win.probe, head, place{})
	}
	if w.halt = haltFor(ctx, err); w.halt == "" && err != nil {
		return nil, err
	}
	return w, nil
}

func firstChildren(ctx context.Context, p probe) (batch, error) {
	if listRoles[p.role] {
		if rows, err := p.children(ctx, VisibleRows, 0, endChildren); err != nil || rows.total > 0 {
			return rows, err
		}
	}
	return p.children(ctx, AllChildren, 0, endChildren)
}

// descend visits head, which holds the first children of p, and then the last.
func (w *walk) descend(ctx context.Context, p probe, head batch, at place) error {
	from := max(endChildren, head.total-endChildren)
	w.omit(min(from, head.total) - len(head.nodes))
	if err := w.visitAll(ctx, head, at); err != nil || from >= head.total {
		return err
	}
	tail, err := p.children(ctx, head.set, from, head.total-from)
	if err != nil && !errors.Is(err, ErrGone) {
		return err
	}
	w.omit(head.total - from - len(tail.nodes))
	return w.visitAll(ctx, tail, at)
}

// omit counts children that are not read. An app can claim any number.
func (w *walk) omit(n int) { w.omitted += min(n, math.MaxInt-w.omitted) }

func (w *walk) visitAll(ctx context.Context, b batch, at place) error {
	prefix := at.path
	if prefix != "" {
		prefix += "."
	}
	if b.set == VisibleRows {
		prefix += "v"
	}
	for i, n := range b.nodes {
		switch {
		case n == nil:
			w.omit(1)
		case at.all == maxRawDepth, at.deep == maxDepth && w.cut:
			// Below the last level nothing is shown. One look there is
			// enough to learn that something is missing.
			w.cut = true
			return nil
		case len(w.found) == w.limit:
			return errElementLimit
		case w.visited == maxVisits:
			return errVisitLimit
		default:
			at.path = prefix + strconv.Itoa(b.from+i)
			if err := w.visit(ctx, n, at); err != nil && !isSkippable(err) {
				return err
			}
		}
	}
	return nil
}

func (w *walk) visit(ctx context.Context, n Node, at place) error {
	w.visited++
	p, err := newProbe(ctx, n)
	if err != nil {
		return err
	}
	info, err := p.info(ctx)
	if err != nil {
		return err
	}
	var head batch
	hidden := outOfSight(info.Frame, w.frame)
	if hidden {
		// A container can have no area and yet hold things that do.
		if head, err = firstChildren(ctx, p); err != nil || head.total == 0 {
			return err
		}
	}
	e, err := describe(ctx, p, info)
	if err != nil {
		return err
	}
	wrapper := isWrapper(e, info.Identifier)
	if !wrapper && at.deep == maxDepth {
		w.cut = true
		return nil
	}
	if !hidden {
		if head, err = firstChildren(ctx, p); errors.Is(err, ErrGone) {
			return err
		}
	}

	subtree := span{start: len(w.found)}
	isLandmark := w.landmark == nil && p.is("AXLandmarkMain")
	if isLandmark {
		w.landmark = &span{}
	}
	if !wrapper {
		if e.worthShowing() {
			e.Depth, e.Fingerprint = at.printed, fingerprint(e, info.Frame, w.frame)
			w.found = append(w.found, found{e, info.Identifier, at.path})
			at.printed++
		}
		at.deep++
	}
	at.all++
	if err == nil {
		err = w.descend(ctx, p, head, at)
	}
	subtree.end = len(w.found)
	w.subtrees = append(w.subtrees, subtree)
	if isLandmark {
		*w.landmark = subtree
	}
	return err
}

// outOfSight reports a frame with no area, or wholly outside the window.
func outOfSight(frame, window *image.Rectangle) bool {
	if frame == nil {
		return false
	}
	return frame.Empty() || window != nil && !window.Empty() && !frame.Overlaps(*window)
}
