package window

import (
	"context"
	"errors"
	"time"
)

const (
	hungWalkWait = 500 * time.Millisecond
	treeWait     = 300 * time.Millisecond // between looks at an app that is building its tree
)

// An app that has just been launched does not answer at first.
var readWaits = []time.Duration{500 * time.Millisecond, time.Second}

// attempts reads until the app answers, or the waits or the time run out.
func (r *read) attempts(ctx context.Context) (*Snapshot, error) {
	for i := 0; ; i++ {
		s, err := r.attempt(ctx)
		err = explain(err)
		if !errors.Is(err, ErrNotResponding) || i == len(readWaits) {
			return s, err
		}
		if !wait(ctx, readWaits[i]) {
			if errors.Is(ctx.Err(), context.Canceled) {
				err = explain(ctx.Err())
			}
			return nil, err
		}
		r.log.InfoContext(ctx, "window read repeated", "reason", stopNotResponding)
	}
}

// walks walks the window until no further walk promises a better result, or
// the time runs out. It returns the best of them.
func (r *read) walks(ctx context.Context, win openWindow) (*walk, error) {
	best, err := r.walk(ctx, win)
	if err != nil {
		return nil, err
	}
	for walked := 1; ; walked++ {
		reason, pause := r.whyWalkAgain(best, walked)
		if reason == "" || !wait(ctx, pause) {
			return best, nil
		}
		r.log.InfoContext(ctx, "window walk repeated", "reason", reason)
		next, err := r.walk(ctx, win)
		switch {
		case errors.Is(err, ErrNoWindow):
			return best, nil
		case err != nil:
			return nil, err
		case next.isAsGoodAs(best):
			best = next
		}
	}
}

func (r *read) walk(ctx context.Context, win openWindow) (*walk, error) {
	w, err := walkWindow(ctx, win, r.request.limit())
	if err == nil && w.pages.found && r.assist.name != "" {
		w.pages.expected = true // until it acts on its switch, an app can offer an empty page
	}
	return w, err
}

// whyWalkAgain returns "" if the best of the walks so far is final.
func (r *read) whyWalkAgain(best *walk, walked int) (reason string, pause time.Duration) {
	switch {
	case best.halt == stopNotResponding && len(best.found) < fewElements:
		if walked == 1 {
			return stopNotResponding, hungWalkWait
		}
	case best.halt == stopNodeLimit: // the caller has all that it asked for
	case best.lacksPage():
		return noPage, treeWait
	case best.sparse() == "":
	case r.assist.touched, r.assist.wasOn && walked == 1:
		// Chromium acts on the switch 2 s after it is turned on.
		return "sparse", treeWait
	}
	return "", 0
}

func (w *walk) isAsGoodAs(other *walk) bool {
	switch {
	case w.pages.filled != other.pages.filled:
		return w.pages.filled
	case w.halt != "" && other.lacksPage():
		return false // the walk that finished can say what is missing, and the remedy
	}
	return len(w.found) >= len(other.found)
}

// wait waits for d and reports true, unless that would reach the deadline or
// the context ends first.
func wait(ctx context.Context, d time.Duration) bool {
	if endsWithin(ctx, d) {
		return false
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
