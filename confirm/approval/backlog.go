package approval

import (
	"slices"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// A delayedCommit is a transaction that failed, although what it records has
// happened. It waits in the ledger's backlog.
type delayedCommit struct {
	writes []write
	stored func() // if not nil, is called once the writes are committed
}

// commitEventually commits the writes now or, failing that, at a later use of
// the ledger. It calls stored, unless that is nil, when they are committed.
func (l *ledger) commitEventually(stored func(), writes ...write) {
	err := l.catchUp()
	l.backlog = append(l.backlog, delayedCommit{writes, stored})
	if !isBusy(err) {
		_ = l.retry(len(l.backlog) - 1) // it stays in the backlog
	}
}

// catchUp commits the backlog in order, and returns the error that stopped it.
//
// It gives up after two failures, so that a full disk costs each caller the
// same however long the backlog is. The second is of a later commit, a different
// one each time, so that one commit that always fails holds up no other for good.
func (l *ledger) catchUp() (err error) {
	for len(l.backlog) > 0 && err == nil {
		err = l.retry(0)
	}
	for len(l.backlog) > 1 && !isBusy(err) {
		l.turn++
		if err := l.retry(1 + l.turn%(len(l.backlog)-1)); err != nil {
			return err
		}
	}
	return err
}

// retryAll gives each commit of the backlog one last try.
func (l *ledger) retryAll() {
	for i := 0; i < len(l.backlog); {
		if err := l.retry(i); isBusy(err) {
			return
		} else if err != nil {
			i++
		}
	}
}

// retry commits backlog[i] and removes it, unless it fails again.
func (l *ledger) retry(i int) error {
	c := l.backlog[i]
	if err := l.transact(c.writes); err != nil {
		return err
	}
	l.backlog = slices.Delete(l.backlog, i, i+1)
	if c.stored != nil {
		c.stored()
	}
	return nil
}

// isBusy reports that another writer has the file. Each further try would then
// wait for the whole timeout too.
func isBusy(err error) bool { return sqlite.CodeOf(err).Primary() == sqlite.Busy }
