// Package store reads the file chat.db. It has the connections, knows the
// schemas, and holds all of the reader's SQL. It returns rows as they are stored,
// and knows nothing of phone numbers.
package store

import (
	"context"
	"errors"
	"os"
	"time"
)

// turnTime is how long a long read keeps its turn and its snapshot. While a
// snapshot is held, Messages cannot empty its WAL.
const turnTime = 25 * time.Millisecond

// A Lane is one way into the history, on which reads take turns.
type Lane struct {
	TurnTime time.Duration
	path     string

	// turn is a mutex that a context can give up on. It guards what follows.
	turn    chan struct{}
	conn    *conn // nil until first use, and after a failure
	version Version
	loose   looseIndex
	closed  bool
}

// A Version names one state of the history, as one Lane saw it. It is never 0.
type Version int64

// NewLane returns a Lane to the history at path, which it opens on first use.
func NewLane(path string) *Lane {
	return &Lane{path: path, TurnTime: turnTime, turn: make(chan struct{}, 1)}
}

// Close releases the file. Later reads fail with [os.ErrClosed].
func (l *Lane) Close() error {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	l.closed, l.loose = true, looseIndex{}
	return l.disconnectLocked()
}

// Read calls f with a snapshot of the history, and returns the first error of its
// queries. If the file is replaced while f pauses, Read calls f afresh.
//
// An error is the context's, [os.ErrClosed] or a [*Failure].
func (l *Lane) Read(ctx context.Context, f func(*Tx)) error {
	for {
		tx := &Tx{ctx: ctx, lane: l}
		if tx.run(f); !errors.Is(tx.err, errReplaced) {
			return explain(ctx, l.path, tx.err)
		}
	}
}

// connectLocked makes sure that l.conn is to the file that is at the path now.
// SQLite would go on reading a replaced or overwritten file without a word.
func (l *Lane) connectLocked(ctx context.Context) error {
	if l.closed {
		return os.ErrClosed
	}
	file, err := os.Stat(l.path)
	if err != nil || l.conn != nil && unchanged(l.conn.file, file) {
		return err
	}
	_ = l.disconnectLocked() // nothing was written, so nothing can be lost
	if !file.Mode().IsRegular() {
		return &Failure{NotMessages, errNotAFile}
	}
	l.conn, err = connect(ctx, l.path, file)
	return err
}

// unchanged holds between checkpoints, since Messages commits to the WAL.
func unchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

func (l *Lane) disconnectLocked() error {
	if l.conn == nil {
		return nil
	}
	defer func() { l.conn = nil }()
	return l.conn.close()
}
