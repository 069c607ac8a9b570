package outbox

import (
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

// ErrGuarding is wrapped by the error of [Outbox.Forget] if it has kept some
// entries because they still guard against a repeat. That error says until when.
var ErrGuarding = errors.New("some entries were kept, because they still guard against a repeat")

// errStale means that the attempt that a call was looking at has gone, or has
// turned out to have sent nothing, so that the call must start again.
var errStale = errors.New("the entry has changed")

var (
	errNoRecord    = fmt.Errorf("the chat has no entry with that ID: %w", receipt.ErrAbsent)
	errLostEntry   = damaged(errors.New("only its receipt is left"))
	errLostReceipt = damaged(errors.New("it has lost its receipt"))
	errNoChanges   = fmt.Errorf("%w: sendproof_outbox_changes has lost its row: repair it from a backup", receipt.ErrUnreadable)
)

func damaged(why error) error {
	return fmt.Errorf("an entry is damaged (%w), so its message may have gone out: %w", why, receipt.ErrUnreadable)
}

func damagedAt(seq int64, why error) error {
	return fmt.Errorf("row %d of sendproof_outbox: %w", seq, damaged(why))
}

// A foreignError comes from the host's effect or from the History. It says
// nothing about the store, even if it is an error of SQLite.
type foreignError struct {
	what string
	err  error
}

func (e foreignError) Error() string { return e.what + ": " + e.err.Error() }
func (e foreignError) Unwrap() error { return e.err }

// explain turns an error of the store into one for the caller. It returns nil
// for nil.
func explain(err error) error {
	switch class := sqlite.ClassOf(err); {
	case err == nil:
		return nil
	case errors.Is(err, receipt.ErrUnreadable), errors.Is(err, receipt.ErrReadOnly), errors.As(err, new(foreignError)):
	case errors.Is(err, sqlite.ErrMoved):
		err = fmt.Errorf("%w (%w): put the file back, or open the store anew", receipt.ErrUnreadable, err)
	case sqlite.IsDamage(err):
		err = fmt.Errorf("%w (%w): repair it from a backup, because messages may have gone out", receipt.ErrUnreadable, err)
	case class == sqlite.ReadOnly:
		err = fmt.Errorf("%w (%w): check the file's permissions", receipt.ErrReadOnly, err)
	case class == sqlite.Busy:
		err = fmt.Errorf("%w: another writer holds the store: try again under the same ID", err)
	case class == sqlite.Full:
		err = fmt.Errorf("%w: free some space, and try again under the same ID", err)
	}
	return fmt.Errorf("outbox: %w", err)
}
