package window

import (
	"context"
	"image"
	"sort"
)

// A web page offers all its elements, and most are scrolled out of view. This
// file finds those on screen without visiting the others.

const (
	fewChildren = 50 // are visited one by one; more are searched
	margin      = 4  // children visited at each end of a searched container, and around those in view

	// A banner or a growing composer can push a chat's newest message just out of
	// view. What starts within this many points below the view is still read.
	overhang = 64
)

func (p probe) isPage() bool { return p.role == "AXWebArea" }

func justBelow(frame, view *image.Rectangle) bool {
	return frame != nil && view != nil &&
		frame.Overlaps(image.Rect(view.Min.X, view.Max.Y, view.Max.X, view.Max.Y+overhang))
}

// mayOverflow reports whether a container that is out of sight is likely to
// have children in sight. It may have no area and position them freely, or be
// a wrapper of the page's height that its content has outgrown.
func mayOverflow(frame, view *image.Rectangle) bool {
	return frame == nil || view == nil || frame.Empty() || frame.Dy() >= view.Dy()/2
}

// passHidden passes over a node that is out of sight. In a page its text still
// joins the flow, since a URL can start off screen and end on it, and a masked
// field still counts, since a label on screen can be made from it.
func (w *walk) passHidden(ctx context.Context, p probe, children int, at place) error {
	if !at.inPage {
		return nil
	}
	if children > 0 {
		w.omit(children)
		w.flow.skip()
	}
	switch {
	case fieldRoles[p.role]:
		_, raw, err := describe(ctx, p, Info{})
		w.noteMasked(raw.bullets)
		return err
	case p.role == staticText && children == 0:
		_, raw, err := describe(ctx, p, Info{})
		if raw.value == "" {
			w.flow.skip()
		} else {
			w.flow.addUnshown(raw.value)
		}
		return err
	}
	return nil
}

// childrenInView finds by bisection which of a container's children are on
// screen. It returns nil if their frames do not tell.
func childrenInView(ctx context.Context, p probe, total int, view *image.Rectangle) (*span, error) {
	if view == nil {
		return nil, nil
	}
	s := &viewSearch{parent: p, total: total, view: *view}
	direction := 1
	if s.at(ctx, total/4).y > s.at(ctx, total-1-total/4).y {
		direction = -1 // the first child is at the bottom, as in some chats
	}
	first := sort.Search(total, func(i int) bool { return s.at(ctx, i).side*direction >= 0 })
	end := first + sort.Search(total-first, func(i int) bool { return s.at(ctx, first+i).side*direction > 0 })
	if s.err != nil || s.unsure {
		return nil, s.err
	}
	return &span{first, end}, nil
}

// visitInView visits the children that are on screen, and those at both ends,
// where a page keeps what does not scroll.
func (w *walk) visitInView(ctx context.Context, p probe, inView span, total int, at place) error {
	around := span{inView.start - margin, inView.end + min(margin, total-inView.end)}
	firstLine := len(w.found)
	err := w.visitParts(ctx, p, []span{{0, margin}, around, {total - margin, total}}, at)
	if inView.start > 0 && around.end == total {
		w.logs = append(w.logs, span{firstLine, len(w.found)})
	}
	return err
}

type viewSearch struct {
	parent probe
	total  int
	view   image.Rectangle

	unsure bool
	err    error
}

// A position is the middle of a child, and its side of the view: -1 above it,
// 0 in it, and 1 below it.
type position struct{ y, side int }

// at returns the position of child i, or else of a child soon after it.
func (s *viewSearch) at(ctx context.Context, i int) position {
	for n := 0; n < margin && i+n < s.total && s.err == nil && !s.unsure; n++ {
		if info := s.infoOf(ctx, i+n); info.Frame != nil && *info.Frame != (image.Rectangle{}) {
			return s.positionOf(info)
		}
	}
	s.unsure = true
	return position{}
}

func (s *viewSearch) infoOf(ctx context.Context, i int) (info Info) {
	b, err := s.parent.children(ctx, AllChildren, i, 1)
	if err == nil && len(b.nodes) > 0 {
		_, info, err = inspect(ctx, b.nodes[0])
	}
	if !isSkippable(err) {
		s.err = err
	}
	return info
}

func (s *viewSearch) positionOf(info Info) position {
	y := middle(*info.Frame)
	switch {
	case !info.OffScreen && info.Frame.Max.Y > s.view.Min.Y && info.Frame.Min.Y < s.view.Max.Y,
		justBelow(info.Frame, &s.view):
		return position{y, 0}
	case info.Frame.Min.X >= s.view.Max.X || info.Frame.Max.X < s.view.Min.X:
		s.unsure = true // the container scrolls sideways
	case y < middle(s.view):
		return position{y, -1}
	}
	return position{y, 1}
}

func middle(r image.Rectangle) int { return r.Min.Y + r.Dy()/2 }

// visitParts visits some spans of a container's children, which are in order
// and may overlap. The children between them count as omitted.
func (w *walk) visitParts(ctx context.Context, p probe, parts []span, at place) error {
	next := 0
	for _, part := range parts {
		if part.start > next {
			w.omit(part.start - next)
			w.flow.skip()
			next = part.start
		}
		if part.end-next > 2*maxVisits { // an app can claim any number
			return errVisitLimit
		}
		for next < part.end {
			end := next + min(endChildren, part.end-next)
			if err := w.visitRange(ctx, p, AllChildren, span{next, end}, at); err != nil {
				return err
			}
			next = end
		}
	}
	return nil
}
