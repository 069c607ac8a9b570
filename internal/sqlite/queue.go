package sqlite

import (
	"context"
	"time"
)

// Calls wait their turn before they take a connection. Left to SQLite, each
// waiting call would hold open files, and poll for the lock until it gave up.
//
// A limit on the pool would be no substitute: waiting writers would take every
// connection, and the writer that has the lock could not get one to read with.

const (
	maxReaders  = 4
	minPatience = 10 * time.Second
)

// Read calls read once few enough other reads are under way. It never waits for
// a write, so a write may call it. The function read must not call it.
func (d *Database) Read(ctx context.Context, read func() error) error {
	select {
	case d.readers <- struct{}{}:
		defer func() { <-d.readers }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := d.CheckFile(); err != nil {
		return err
	}
	return read()
}

// Write calls write once no other write is under way. It waits for as long as
// the queue moves. If the queue stands still for 10 s, or for the database's
// busy timeout if that is longer, the error is SQLite's [Busy].
func (d *Database) Write(ctx context.Context, write func() error) error {
	if err := d.awaitWriter(ctx); err != nil {
		return err
	}
	defer func() { <-d.writer }()
	if err := d.CheckFile(); err != nil {
		return err
	}
	err := write()
	if ClassOf(err) != Busy {
		d.writes.Add(1)
	}
	return err
}

func (d *Database) awaitWriter(ctx context.Context) error {
	select {
	case d.writer <- struct{}{}: // the usual case, which needs no timer
		return nil
	default:
	}
	for {
		writes := d.writes.Load()
		select {
		case d.writer <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(d.patience):
			if d.writes.Load() == writes {
				return stalledError{}
			}
		}
	}
}

type stalledError struct{}

func (stalledError) Error() string { return "database is locked: an earlier write has not ended" }
func (stalledError) Code() int     { return int(Busy) }
