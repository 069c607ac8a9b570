package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"time"

	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/internal/sqlite"
)

const (
	lockWait  = 250 * time.Millisecond
	lockRetry = 5 * time.Millisecond
)

var errReplaced = errors.New("the file was replaced, and row ids mean nothing in another")

// A Tx is one read of the history. It has its lane's turn and sees one snapshot,
// except across a [Tx.Pause].
//
// Like a bufio.Scanner it keeps its first error. From then on its methods find
// nothing, and it may no longer have the turn.
type Tx struct {
	ctx  context.Context
	lane *Lane
	err  error

	*conn              // nil without the turn
	snapshot *sql.Rows // SQLite keeps a snapshot for as long as any statement is open
	began    time.Time
}

// Failed reports whether the read has had an error, so that its results are void.
func (tx *Tx) Failed() bool { return tx.err != nil }

// Version returns the version of the present snapshot, or 0 after an error.
func (tx *Tx) Version() Version {
	if tx.Failed() {
		return 0
	}
	return tx.lane.version
}

// Pause lets other reads and a checkpoint through, if the turn has lasted long
// enough. The read then goes on in a new snapshot.
func (tx *Tx) Pause() {
	if tx.Failed() || time.Since(tx.began) <= tx.lane.TurnTime {
		return
	}
	file := tx.file
	tx.end()
	if tx.begin(); !tx.Failed() && !os.SameFile(file, tx.file) {
		tx.err = errReplaced
	}
}

func (tx *Tx) run(f func(*Tx)) {
	defer tx.end()
	if tx.begin(); !tx.Failed() {
		f(tx)
	}
}

// begin takes the turn and a snapshot. While the file is locked it tries again,
// and lets other reads have their turn in between.
func (tx *Tx) begin() {
	tx.tryBegin()
	for giveUp := time.Now().Add(lockWait); tx.Failed() && isBusy(tx.err); tx.tryBegin() {
		tx.end()
		if left := time.Until(giveUp); left <= 0 || (clock.System{}).Sleep(tx.ctx, min(lockRetry, left)) != nil {
			return
		}
	}
}

func (tx *Tx) tryBegin() {
	l := tx.lane
	if tx.err = tx.ctx.Err(); tx.Failed() {
		return
	}
	select {
	case l.turn <- struct{}{}:
	case <-tx.ctx.Done():
		tx.err = tx.ctx.Err()
		return
	}
	if tx.err = l.connectLocked(tx.ctx); tx.Failed() {
		_ = l.disconnectLocked()
		<-l.turn
		return
	}
	tx.conn, tx.began = l.conn, time.Now()

	// Leaving this statement open does the work of BEGIN and COMMIT at no cost.
	tx.snapshot, tx.err = tx.query(context.WithoutCancel(tx.ctx), "PRAGMA data_version") //nolint:rowserrcheck // Scan returns that error
	if tx.Failed() {
		return
	}
	tx.snapshot.Next() // if there is no row, Scan says why
	var dataVersion int64
	if tx.err = tx.snapshot.Scan(&dataVersion); tx.memo == nil || tx.memo.dataVersion != dataVersion {
		tx.memo = &memo{dataVersion: dataVersion}
		l.version++
		tx.loadSchema()
		tx.copyTrash()
	}
}

// end gives up the snapshot and the turn, if it has them.
func (tx *Tx) end() {
	if tx.conn == nil {
		return
	}
	if !tx.Failed() && time.Since(tx.began) > time.Millisecond {
		tx.freeReaderSlot()
	}
	if tx.snapshot != nil {
		_ = tx.snapshot.Close() // it only read
	}
	if tx.Failed() {
		_ = tx.lane.disconnectLocked() // whatever state it is in, the next read starts afresh
	}
	tx.conn, tx.snapshot = nil, nil
	<-tx.lane.turn
}

// all runs a query, and makes a T of each row. fields says where its columns go.
func all[T any](tx *Tx, fields func(*T) []any, query string, args ...any) (found []T) {
	if tx.Failed() {
		return nil
	}
	rows, err := tx.query(tx.ctx, query, args...)
	found, tx.err = sqlite.Collect(rows, err, func(rows *sql.Rows) (v T, err error) {
		err = rows.Scan(fields(&v)...)
		return v, err
	})
	return found
}

// first is like all for a query that has at most one row.
func first[T any](tx *Tx, fields func(*T) []any, query string, args ...any) (v T, ok bool) {
	if found := all(tx, fields, query, args...); len(found) > 0 {
		return found[0], true
	}
	return v, false
}

// column runs a query for one column.
func column[T any](tx *Tx, query string, args ...any) []T { return all(tx, itself[T], query, args...) }

// value runs a query for one value. It returns zero if there is no row.
func value[T any](tx *Tx, query string, args ...any) T {
	v, _ := first(tx, itself[T], query, args...)
	return v
}

func itself[T any](v *T) []any { return []any{v} }
