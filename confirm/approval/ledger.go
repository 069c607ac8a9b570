package approval

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// A ledger is the Broker's database. Its users hold the Broker's lock.
//
// It takes no context: a commit that is cancelled may still have happened, and
// memory must never disagree with the file about that.
type ledger struct {
	db         *sql.DB // nil once closed
	unlock     func() error
	statements map[string]*sql.Stmt
	owed       []debt
}

// A write is one statement of a transaction.
type write struct {
	query string
	args  []any
}

// A debt is a transaction that failed, although what it records has happened.
type debt struct {
	writes []write
	paid   func()
}

var errClosed = fmt.Errorf("approval: the Broker is closed (%w): open a new one", fs.ErrClosed)

// commit makes all of the writes or none.
func (l *ledger) commit(writes ...write) error {
	l.catchUp()
	return l.transact(writes)
}

// insist commits the writes now or, failing that, at a later use of the ledger.
// It calls paid, unless that is nil, when they are stored.
func (l *ledger) insist(paid func(), writes ...write) {
	l.owed = append(l.owed, debt{writes, paid})
	l.catchUp()
}

// catchUp commits as much as it can of what is owed.
func (l *ledger) catchUp() {
	var busy bool // then each further try would take the whole timeout too
	l.owed = slices.DeleteFunc(l.owed, func(d debt) bool {
		if busy {
			return false
		}
		err := l.transact(d.writes)
		if busy = sqlite.CodeOf(err).Primary() == sqlite.Busy; err == nil && d.paid != nil {
			d.paid()
		}
		return err == nil
	})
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
	var unpaid error
	if l.catchUp(); len(l.owed) > 0 {
		unpaid = errors.New("approval: the end of some calls could not be stored: the next Open records them as after a crash")
	}
	err := errors.Join(unpaid, l.db.Close(), l.unlock())
	l.db = nil
	return err
}

func storeFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("approval: the ledger failed (%w): check that its disk has room and that nothing else writes to it", err)
}
