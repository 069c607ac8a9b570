package approval

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
)

// A ledger is the Broker's database. Its users hold the Broker's lock.
//
// It takes no context: a commit that is cancelled may still have happened, and
// memory must never disagree with the file about that.
type ledger struct {
	db         *sql.DB // nil once closed
	unlock     func() error
	statements map[string]*sql.Stmt
	backlog    []delayedCommit // oldest first
	turn       int             // see catchUp
}

// A write is one statement of a transaction.
type write struct {
	query string
	args  []any
}

var errClosed = fmt.Errorf("approval: the Broker is closed (%w): open a new one", fs.ErrClosed)

// commit makes all of the writes or none.
func (l *ledger) commit(writes ...write) error {
	_ = l.catchUp() // these writes may succeed where older ones fail
	return l.transact(writes)
}

func (l *ledger) transact(writes []write) error {
	// Preparing needs the one connection, which the transaction will hold.
	for _, w := range writes {
		if _, err := l.prepare(w.query); err != nil {
			return err
		}
	}
	tx, err := l.db.Begin()
	if err != nil {
		return storeFailure(err)
	}
	defer tx.Rollback()
	for _, w := range writes {
		if _, err := tx.Stmt(l.statements[w.query]).Exec(w.args...); err != nil {
			return storeFailure(err)
		}
	}
	return storeFailure(tx.Commit())
}

func (l *ledger) prepare(query string) (*sql.Stmt, error) {
	if l.db == nil {
		return nil, errClosed
	}
	if l.statements[query] == nil {
		statement, err := l.db.Prepare(query)
		if err != nil {
			return nil, storeFailure(err)
		}
		l.statements[query] = statement
	}
	return l.statements[query], nil
}

func (l *ledger) close() error {
	var lost error
	if l.retryAll(); len(l.backlog) > 0 {
		lost = errors.New("approval: the end of some calls could not be stored: the next Open records them as after a crash")
	}
	err := errors.Join(lost, l.db.Close(), l.unlock())
	l.db = nil
	return err
}

func storeFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("approval: the ledger failed (%w): check that its disk has room and that nothing else writes to it", err)
}
