package window

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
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
	subtrees         []subtree // inner ones before those that hold them
	landmark         *span
	logs             []span // the lines of each long container that is scrolled to its end
	pages            pages
	flow             flow
	visited, omitted int
	masked           int    // the length of the shortest masked field, or 0
	cut              bool   // a branch was too deep
	halt             string // what ended the walk early
}

// A found element has no reference yet: that depends on all the others.
type found struct {
	Element
	identifier, path string
	frame            *image.Rectangle
	raw              rawText
	runsAreLabel     bool // the runs of text that belong to it make its label, and not its value
	isLeaf           bool // it has no children, so in a page its name is a run of its own
	borrowsLabel     bool // it is in a page, and its label may be made from other elements
}

// A span is the indexes from start up to end, which is left out.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

// holds is false for an empty inner span.
func (s span) holds(inner span) bool {
	return inner.size() > 0 && s.start <= inner.start && inner.end <= s.end
}

type subtree struct {
	span
	isPage bool
}

// A place is where a node is.
type place struct {
	path string

	// Its ancestors below the window: all of them, those that are not
	// wrappers, and those that are shown.
	all, deep, printed int

	parent *image.Rectangle // its parent's frame
	inPage bool             // an ancestor is an AXWebArea
	view   *image.Rectangle // the part of the window that its ancestors leave open
}

var (
	errElementLimit = errors.New("element limit")
	errVisitLimit   = errors.New("visit limit")
)

// walkWindow returns an error only if the read must fail. Whatever else ends
// the walk, it keeps what it has read.
func walkWindow(ctx context.Context, win openWindow, limit int) (*walk, error) {
	w, err := walkUpTo(ctx, win, limit)
	if err != nil {
		return nil, err
	}
	w.flow.redactInto(w.found)
	if slices.ContainsFunc(w.found, found.mayQuoteField) {
		withholdMasked(w.found, w.shortestMasked(ctx, win))
	}
	return w, nil
}

// walkUpTo returns a walk whose lines are not yet fit to show.
func walkUpTo(ctx context.Context, win openWindow, limit int) (*walk, error) {
	w := &walk{limit: limit, frame: win.Frame, pages: pages{expected: win.HoldsPage}}
	head, err := firstChildren(ctx, win.probe)
	if errors.Is(err, ErrGone) {
		return nil, fail(ErrNoWindow)
	}
	if err == nil {
		err = w.descend(ctx, win.probe, head, place{view: win.Frame})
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
	if at.inPage && head.set == AllChildren && head.total > fewChildren {
		switch inView, err := childrenInView(ctx, p, head.total, at.view); {
		case err != nil:
			return err
		case inView != nil:
			return w.visitInView(ctx, p, *inView, head.total, at)
		}
	}
	from := max(endChildren, head.total-endChildren)
	w.omit(min(from, head.total) - len(head.nodes))
	if err := w.visitAll(ctx, head, at); err != nil || from >= head.total {
		return err
	}
	if from > endChildren {
		w.flow.skip()
	}
	return w.visitRange(ctx, p, head.set, span{from, head.total}, at)
}

func (w *walk) visitRange(ctx context.Context, p probe, s Set, indexes span, at place) error {
	b, err := p.children(ctx, s, indexes.start, indexes.end-indexes.start)
	if err != nil && !errors.Is(err, ErrGone) {
		return err
	}
	w.omit(indexes.end - indexes.start - len(b.nodes))
	return w.visitAll(ctx, b, at)
}

// omit counts children that are not read. An app can claim any number.
func (w *walk) omit(n int) { w.omitted += min(n, math.MaxInt-w.omitted) }

func (w *walk) visitAll(ctx context.Context, b batch, at place) (err error) {
	defer func() {
		if err != nil {
			w.flow.breakOff()
		}
	}()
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
			w.flow.skip()
		case at.all == maxRawDepth, at.deep == maxDepth && w.cut:
			// Below the last level nothing is shown. One look there is
			// enough to learn that something is missing.
			w.cut = true
			w.flow.skip()
			return nil
		case len(w.found) == w.limit:
			return errElementLimit
		case w.visited == maxVisits:
			return errVisitLimit
		default:
			at.path = prefix + strconv.Itoa(b.from+i)
			if err := w.visit(ctx, n, at); isSkippable(err) {
				w.passOver(err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// passOver notes a child that could not be read. One that is gone is no loss.
func (w *walk) passOver(why error) {
	if !errors.Is(why, ErrGone) {
		w.omit(1)
	}
	w.flow.skip()
}
