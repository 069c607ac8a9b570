package window

import (
	"context"
	"errors"
	"image"
)

// visit adds the lines of one node and of all that it holds.
func (w *walk) visit(ctx context.Context, n Node, at place) error {
	w.visited++
	p, info, err := inspect(ctx, n)
	if err != nil {
		return err
	}
	if at.inPage {
		w.flow.enter(p, info, at.parent)
		defer w.flow.leave(p, info)
	}
	var head batch
	hidden := outOfSight(info, w.frame) && !(at.inPage && justBelow(info.Frame, at.view))
	if hidden {
		// A container can be out of sight and yet hold things that are not.
		if head, err = firstChildren(ctx, p); err != nil {
			return err
		}
		if head.total == 0 || at.inPage && !mayOverflow(info.Frame, at.view) {
			return w.passHidden(ctx, p, head.total, at)
		}
	}
	e, raw, err := describe(ctx, p, info)
	if err != nil {
		return err
	}
	w.noteMasked(raw.bullets)
	wrapper := isWrapper(e, info.Identifier)
	if !wrapper && at.deep == maxDepth {
		w.cut = true
		w.flow.skip()
		return nil
	}
	if !hidden {
		if head, err = firstChildren(ctx, p); errors.Is(err, ErrGone) {
			return err
		}
	}
	if raw.bullets > 0 {
		head = batch{} // its children would give its length again
	}

	before := w.mark()
	isLandmark := w.landmark == nil && p.is("AXLandmarkMain")
	if isLandmark {
		w.landmark = &span{}
	}
	f := found{
		Element: e, identifier: info.Identifier, path: at.path, frame: info.Frame, raw: raw,
		isLeaf: head.total == 0, borrowsLabel: at.inPage && !info.OwnLabel,
	}
	shown := !wrapper && w.show(f, at)
	if err == nil {
		err = w.descend(ctx, p, head, at.inside(p, info, wrapper, shown))
	}
	if at.inPage && f.isLeaf {
		line := noLine
		if shown {
			line = before.lines
		}
		w.flow.addName(raw.label, info.Frame, line)
	}
	if shown {
		w.dropRepeats(before, at.inPage || p.isPage())
	}
	lines := span{before.lines, len(w.found)}
	w.subtrees = append(w.subtrees, subtree{lines, p.isPage()})
	if isLandmark {
		*w.landmark = lines
	}
	if p.isPage() {
		w.pages.found = true
		w.pages.filled = w.pages.filled || lines.size() > 1
	}
	return err
}

// show reports whether the element got a line of its own.
func (w *walk) show(f found, at place) bool {
	f.Depth = at.printed
	if at.inPage {
		return w.showInPage(f)
	}
	if f.worthShowing() {
		w.found = append(w.found, f)
	}
	return f.worthShowing()
}

// inside returns the place of the children of the node at this place.
func (at place) inside(p probe, info Info, wrapper, shown bool) place {
	at.all++
	at.parent = info.Frame
	if !wrapper {
		at.deep++
	}
	if shown {
		at.printed++
	}
	at.inPage = at.inPage || p.isPage()
	if at.view != nil && info.Frame != nil && !info.OffScreen && at.view.Overlaps(*info.Frame) {
		at.view = new(at.view.Intersect(*info.Frame))
	}
	return at
}

// outOfSight reports a node that is scrolled away, has no area, or lies wholly
// outside the window.
func outOfSight(info Info, window *image.Rectangle) bool {
	if info.OffScreen || info.Frame == nil {
		return info.OffScreen
	}
	return info.Frame.Empty() || window != nil && !window.Empty() && !info.Frame.Overlaps(*window)
}
