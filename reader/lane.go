package reader

import (
	"context"
	"os"
	"time"

	"github.com/sendproof/sendproof/internal/clock"
)

const (
	lockWait  = 250 * time.Millisecond
	lockRetry = 5 * time.Millisecond

	// sliceTime is how long a long read keeps its turn and its snapshot. While a
	// snapshot is held, Messages cannot empty its WAL.
	sliceTime = 25 * time.Millisecond
)

// A lane is one connection to the history, on which callers take turns.
type lane struct {
	path  string
	slice time.Duration

	// turn is a mutex that a context can give up on. It guards what follows.
	turn    chan struct{}
	session *session // nil until first use, and after a failure
	index   index
	closed  bool
}

func newLane(path string) *lane {
	return &lane{path: path, slice: sliceTime, turn: make(chan struct{}, 1)}
}

func (l *lane) close() error {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	l.closed, l.index = true, index{}
	return l.dropLocked()
}

// read runs f on one snapshot of the history. While the file is locked it
// tries again, and lets other callers have their turn in between.
func read[T any](ctx context.Context, l *lane, f func(*session) (T, error)) (T, error) {
	var giveUp time.Time
	for {
		var v T
		err := l.try(ctx, func(s *session) (err error) {
			v, err = f(s)
			return err
		})
		if err == nil {
			return v, nil
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(lockWait)
		}
		if left := time.Until(giveUp); !isBusy(err) || left <= 0 || (clock.System{}).Sleep(ctx, min(lockRetry, left)) != nil {
			var zero T
			return zero, explain(ctx, l.path, err)
		}
	}
}

// inSlices calls f on one snapshot after another until it is done. f should
// return soon after the deadline.
func inSlices(ctx context.Context, l *lane, f func(ctx context.Context, s *session, deadline time.Time) (done bool, err error)) error {
	for {
		done, err := read(ctx, l, func(s *session) (bool, error) { return f(ctx, s, time.Now().Add(l.slice)) })
		if done || err != nil {
			return err
		}
	}
}

func (l *lane) try(ctx context.Context, f func(*session) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if l.closed {
		return os.ErrClosed
	}
	err := l.openLocked(ctx)
	if err == nil {
		err = l.session.snapshot(ctx, f)
	}
	if err != nil && !isAnswer(err) {
		_ = l.dropLocked() // whatever state it is in, the next call starts afresh
	}
	return err
}

// openLocked makes sure that l.session is on the file that is at the path now.
// SQLite would go on reading a replaced or overwritten file without a word.
func (l *lane) openLocked(ctx context.Context) error {
	file, err := os.Stat(l.path)
	if err != nil {
		return err
	}
	if l.session != nil && unchanged(l.session.file, file) {
		return nil
	}
	_ = l.dropLocked() // nothing was written, so nothing can be lost
	if !file.Mode().IsRegular() {
		return &failure{ErrNotMessages, errNotAFile}
	}
	l.session, err = openSession(ctx, l.path, file, &l.index)
	return err
}

// unchanged holds between checkpoints, since Messages commits to the WAL.
func unchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func (l *lane) dropLocked() error {
	if l.session == nil {
		return nil
	}
	defer func() { l.session = nil }()
	return l.session.close()
}
