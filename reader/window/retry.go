package window

import (
	"context"
	"errors"
	"time"
)

const (
	hungWalkWait   = 500 * time.Millisecond
	sparseWalkWait = 300 * time.Millisecond // for the app to build its tree once the switch is on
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

// walks walks the window, and once more if that promises a better result.
func (r *read) walks(ctx context.Context, win openWindow) (*walk, error) {
	limit := r.request.limit()
	first, err := walkWindow(ctx, win, limit)
	if err != nil {
		return nil, err
	}
	var pause time.Duration
	var reason string
	switch {
	case first.halt == stopNotResponding && len(first.found) < fewElements:
		pause, reason = hungWalkWait, stopNotResponding
	case r.assist.on && first.sparse() != "":
		pause, reason = sparseWalkWait, "sparse"
	default:
		return first, nil
	}
	if !wait(ctx, pause) {
		return first, nil
	}
	r.log.InfoContext(ctx, "window walk repeated", "reason", reason)
	second, err := walkWindow(ctx, win, limit)
	if errors.Is(err, ErrNoWindow) || err == nil && len(second.found) < len(first.found) {
		return first, nil
	}
	return second, err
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
