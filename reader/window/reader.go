package window

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
)

// A Reader reads windows from a Source, which is required. It is safe for
// concurrent use if its fields are, and must not be copied after first use.
// Its reads of one process take turns, so a host should have just one.
type Reader struct {
	Source Source
	Floor  Floor
	Panes  Panes

	// Logger gets a line for each read, repeat and write of the switch. No
	// line holds an argument's value or any text of the app. Default: none.
	Logger *slog.Logger

	turns turns
}

// A Request names a window. Only AppID is required; a zero field is not given.
type Request struct {
	AppID string
	Title string // the whole title or a part, in any case

	PID      int // chooses among several copies of the app
	WindowID int // wins over Title; with neither, the focused, main or first window is read
	Limit    int // the most elements to return, clamped to 1 to 400; default 400
}

func (q Request) limit() int { return min(max(cmp.Or(q.Limit, maxElements), 1), maxElements) }

// Read returns what a window of a running app shows. The host must have the
// person's approval for the app, by the id that [Floor.Check] returns.
//
// Once the walk has begun, a limit, a timeout or cancellation gives a partial
// Snapshot and no error: see [Snapshot.Stop]. An error wraps a [Code], and
// comes with no Snapshot. An app that runs out of the Source's reach gives
// [ErrUnreachable] and a remedy, if the Source is a [Diagnoser].
//
// The app's first 50 windows are considered. A list that knows its visible rows
// gives only those. An element that fails to give an attribute is shown without
// it, and one with no role counts as omitted.
//
// Read tries again in these cases:
//
//   - A timeout before the walk: after 0.5 s, and after 1 s the second time.
//   - A timeout with under 5 elements: once, after 0.5 s.
//   - A browser's window without its page, or a sparse walk after Read has turned
//     the switch on: every 0.3 s, until the deadline.
//   - A sparse walk, if the switch was on before: once, after 0.3 s.
//
// With a [Switcher], Read turns the app's switch on, and off again on every exit,
// unless it was on before. Chromium acts on the switch after 2 s.
//
// Reading ends after 3 s, retries included. Up to three calls of 0.25 s may
// follow, to check that the process is still the app and to restore its switch.
// Read never abandons a call, so it relies on the Source to keep its deadlines.
func (r *Reader) Read(ctx context.Context, q Request) (*Snapshot, error) {
	log := cmp.Or(r.Logger, slog.New(slog.DiscardHandler))
	s, err := (&read{Reader: r, request: q, log: log}).run(ctx)

	attrs := []slog.Attr{
		slog.Bool("has_pid", q.PID != 0), slog.Bool("has_window_id", q.WindowID != 0),
		slog.Bool("has_window_title", q.Title != ""), slog.Bool("has_limit", q.Limit != 0),
	}
	if code, failed := errors.AsType[Code](err); failed {
		attrs = append(attrs, slog.String("error", string(code)))
	} else {
		attrs = append(attrs, slog.String("stop_reason", s.Stop), slog.Int("elements", len(s.Elements)))
	}
	log.LogAttrs(ctx, slog.LevelInfo, "window read", attrs...)
	return s, err
}

// A read is one call of Read.
type read struct {
	*Reader
	request Request
	log     *slog.Logger

	id      string
	app     App
	endTurn func() // nil until the app is found and it is this read's turn
	assist  assist
}

func (r *read) run(ctx context.Context) (s *Snapshot, err error) {
	if r.id, err = parseID(r.request.AppID); err != nil {
		return nil, err
	}
	if r.Source == nil {
		return nil, errNoSource
	}
	r.assist.log = r.log
	r.assist.source, _ = r.Source.(Switcher)

	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	defer func() {
		if r.endTurn != nil {
			defer r.endTurn()
			r.assist.restore(ctx)
		}
	}()
	return r.attempts(ctx)
}

func (r *read) attempt(ctx context.Context) (s *Snapshot, err error) {
	if r.endTurn == nil {
		if r.app, err = r.find(ctx); err != nil {
			return nil, err
		}
		if r.endTurn, err = r.turns.take(ctx, r.app.PID); err != nil {
			return nil, err
		}
	}
	if err := r.verify(ctx); err != nil {
		return nil, err
	}
	if err := r.assist.turnOn(ctx, r.app.PID); err != nil {
		return nil, err
	}
	windows, err := r.windows(ctx)
	if err != nil {
		return nil, err
	}
	win, err := choose(windows, r.request)
	if err == nil {
		if s, err = r.snapshot(ctx, win); err != nil {
			return nil, err
		}
	}
	// A partial result needs this check as much as a whole one, and so do the
	// titles in an error from choose.
	if err := r.verify(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	return s, err
}

func (r *read) snapshot(ctx context.Context, win openWindow) (*Snapshot, error) {
	w, err := r.walks(ctx, win)
	if err == nil && r.id == settingsID {
		err = r.guardAgain(ctx, win)
	}
	if err != nil {
		return nil, err
	}
	return newSnapshot(r.id, r.app, win, w), nil
}
