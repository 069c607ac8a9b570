// Package reader reads the history of Apple Messages, the SQLite file chat.db,
// and never writes to it.
//
// A [Reader] is the [confirm.History] of a Mac. It also lists chats, reads
// their messages and probes whether the history can be read at all. It knows
// the schemas of macOS 10.11 to 26. From macOS 10.14 on, the program that uses
// it needs Full Disk Access.
package reader

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sendproof/sendproof/internal/clock"
)

const (
	lockWait  = 250 * time.Millisecond
	lockRetry = 5 * time.Millisecond
)

// A Reader reads one history. It is safe for concurrent use. Every call sees
// the history as it is then, also after the file has appeared, become readable
// or been replaced.
type Reader struct {
	path string

	// turn is a mutex that a context can give up on. It guards what follows.
	turn    chan struct{}
	session *session // nil until first use, and after a failure
	index   index
	closed  bool
}

// New returns a Reader for the history at path. It opens the file on first
// use, so a missing history is an error of that call, and may be gone by the
// next.
func New(path string) *Reader {
	return &Reader{path: path, turn: make(chan struct{}, 1)}
}

// DefaultPath returns where Messages keeps the current user's history.
func DefaultPath() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("reader: find the Messages history: %w", err)
	}
	return filepath.Join(home, "Library", "Messages", "chat.db"), nil
}

// Close releases the file. Later calls fail with [io/fs.ErrClosed].
func (r *Reader) Close() error {
	r.turn <- struct{}{}
	defer func() { <-r.turn }()
	r.closed, r.index = true, index{}
	return r.drop()
}

// read runs f on one snapshot of the history. While the file is locked it
// tries again, and lets other callers have their turn in between.
func read[T any](ctx context.Context, r *Reader, f func(*session) (T, error)) (T, error) {
	var giveUp time.Time
	for {
		var v T
		err := r.try(ctx, func(s *session) (err error) {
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
			return zero, explain(ctx, r.path, err)
		}
	}
}

func (r *Reader) try(ctx context.Context, f func(*session) error) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if r.closed {
		return os.ErrClosed
	}
	err := r.open(ctx)
	if err == nil {
		err = r.session.snapshot(ctx, f)
	}
	if err != nil && !isAnswer(err) {
		_ = r.drop() // whatever state it is in, the next call starts afresh
	}
	return err
}

// open makes sure that r.session is on the file that is at the path now.
// SQLite would go on reading a replaced or overwritten file without a word.
func (r *Reader) open(ctx context.Context) error {
	file, err := os.Stat(r.path)
	if err != nil {
		return err
	}
	if r.session != nil && unchanged(r.session.file, file) {
		return nil
	}
	_ = r.drop() // nothing was written, so nothing can be lost
	if !file.Mode().IsRegular() {
		return &failure{ErrNotMessages, errNotAFile}
	}
	r.session, err = openSession(ctx, r.path, file, &r.index)
	return err
}

// unchanged holds between checkpoints, since Messages commits to the WAL.
func unchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func (r *Reader) drop() error {
	if r.session == nil {
		return nil
	}
	defer func() { r.session = nil }()
	return r.session.close()
}
