package outbox

import (
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

// errStale means that the attempt that a call was looking at has gone, or has
// turned out to have sent nothing, so that the call must start again.
var errStale = errors.New("the entry has changed")

var errNoEntry = fmt.Errorf("the chat has no entry with that ID: %w", receipt.ErrAbsent)

func damaged(why error) error {
	return fmt.Errorf("an entry is damaged (%w), so its message may have gone out: %w", why, receipt.ErrUnreadable)
}

// explain turns an error of the store into one for the caller. It returns nil
// for nil.
func explain(err error) error {
	switch code := sqlite.CodeOf(err).Primary(); {
	case err == nil:
		return nil
	case errors.Is(err, receipt.ErrUnreadable), errors.Is(err, receipt.ErrReadOnly):
	case sqlite.IsDamage(err):
		err = fmt.Errorf("%w (%w): repair it from a backup, because messages may have gone out", receipt.ErrUnreadable, err)
	case code == sqlite.ReadOnly:
		err = fmt.Errorf("%w (%w): check the file's permissions", receipt.ErrReadOnly, err)
	case code == sqlite.Busy:
		err = fmt.Errorf("%w: another writer holds the store: try again under the same ID", err)
	case code == sqlite.Full:
		err = fmt.Errorf("%w: free some space, and try again under the same ID", err)
	}
	return fmt.Errorf("outbox: %w", err)
}
