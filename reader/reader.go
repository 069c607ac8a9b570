// Package reader reads the history of Apple Messages, the SQLite file chat.db,
// and never writes to it.
//
// A [Reader] is the [confirm.History] of a Mac, and tells a sender how to reach
// someone. It also lists, reads, searches and watches conversations. A
// conversation is all the chats with one person, on every service and under every
// spelling of one address, or all the chats of one group.
//
// It knows the schemas of macOS 10.11 to 27. From macOS 10.14 on, the app that
// launches the program needs Full Disk Access, and [Reader.Probe] tells whether
// it has that.
package reader

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sendproof/sendproof/reader/internal/find"
	"github.com/sendproof/sendproof/reader/internal/link"
)

type holder = link.Holder

// A Reader reads one history. It is safe for concurrent use. Every call sees
// the history as it is then, also after the file has appeared, become readable
// or been replaced.
type Reader struct {
	holder
	path string

	// Calls of one kind take turns, and never wait for those of another.
	checks   *find.Lane // what a check or an outbox asks
	lookups  *find.Lane // routes and watches, which come just before or after a send
	browsing *find.Lane // lists, pages and searches
}

// New returns a Reader for the history at path. It opens the file on first use,
// so a missing history is an error of the call that needs it. A later call tries
// again.
func New(path string) *Reader {
	r := &Reader{path: path, checks: find.NewLane(path), lookups: find.NewLane(path), browsing: find.NewLane(path)}
	r.holder = link.Hold(func(ctx context.Context, f func(find.View)) error {
		if err := r.lookups.Read(ctx, f); err != nil {
			return explain(path, err)
		}
		return nil
	})
	return r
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
	return errors.Join(r.checks.Close(), r.lookups.Close(), r.browsing.Close())
}

// read runs f on a lane. If the history could not be read, that error outranks
// whatever f made of it.
func read[T any](ctx context.Context, r *Reader, lane *find.Lane, f func(find.View) (T, error)) (T, error) {
	var (
		answer  T
		refusal error
	)
	if err := lane.Read(ctx, func(v find.View) { answer, refusal = f(v) }); err != nil {
		var none T
		return none, explain(r.path, err)
	}
	return answer, refusal
}
