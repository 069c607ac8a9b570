package receipt

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/sendproof/sendproof/internal/sqlite"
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
	// ErrUnreadable means that what is stored cannot be understood, or that the
	// file was deleted or replaced while open. So the command may have run.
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

var (
	errClosed      = fmt.Errorf("receipt: the store has been closed: %w", fs.ErrClosed)
	errNewerFormat = fmt.Errorf("%w: its receipts have a newer format: update this program", ErrReadOnly)
	errNewerHost   = fmt.Errorf("%w: its user_version is above Options.MaxUserVersion: update this program", ErrReadOnly)
	errForeignKeys = invalid("the connection has foreign keys off, so receipts would outlive their chats: " +
		"add _pragma=foreign_keys(1) to the data source name, or with mattn's driver _foreign_keys=1")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

func unreadable(cause error) error {
	return fmt.Errorf("%w (%w): repair it from a backup, because the command may have run", ErrUnreadable, cause)
}

// explain turns the error of one of the store's own statements into one for the
// caller. It returns nil for nil.
func explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sqlite.ErrMoved):
		return fmt.Errorf("%w (%w): put the file back, or open the store anew", ErrUnreadable, err)
	case sqlite.IsDamage(err):
		return unreadable(err)
	case sqlite.ClassOf(err) == sqlite.ReadOnly:
		return fmt.Errorf("%w (%w): check the file's permissions, and how it is opened", ErrReadOnly, err)
	case errors.Is(err, sql.ErrTxDone) && ctx.Err() != nil:
		err = ctx.Err() // which of the two database/sql reports is a matter of timing
	}
	return fmt.Errorf("receipt: %w", err)
}
