package receipt

import (
	"errors"
	"fmt"
)

// The store's errors wrap these. Any other error is the database's, the
// context's or the effect's own.
var (
	// ErrAbsent means that the command has no receipt, so it has not run.
	ErrAbsent = errors.New("receipt: the command has no receipt")
	// ErrDuplicate is returned by [Store.Insert], with the first receipt, for a
	// command that has run before.
	ErrDuplicate = errors.New("receipt: the command has run before: roll back, and answer from its receipt")
	// ErrConflict is returned, with the first receipt, when the ID has been used
	// for another request, method or chat.
	ErrConflict = errors.New("receipt: the ID belongs to another command")
	// ErrUnreadable means that what is stored cannot be understood, so the
	// command may have run.
	ErrUnreadable = errors.New("receipt: the store is unreadable")
	// ErrUnknownChat means that the chat table has no row for the command's chat.
	ErrUnknownChat = errors.New("receipt: the chat is unknown: create it before the command, or in its effect")
	// ErrReadOnly is returned by writes to a database that is newer than this
	// build, or that SQLite may not write.
	ErrReadOnly = errors.New("receipt: the store is read-only")
	// ErrInvalid means that an argument or a setting was refused. The text names
	// the field, and never holds its value.
	ErrInvalid = errors.New("receipt: invalid input")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}
