package reader

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/reader/internal/store"
)

// A Fault is a reason why the history cannot be read. Every error that comes
// from the file wraps one, and names the remedy.
type Fault string

const (
	// ErrNoStore means that there is no file. It also is [fs.ErrNotExist].
	ErrNoStore Fault = "store_not_found"
	// ErrDenied means that access was refused. It also is [fs.ErrPermission].
	ErrDenied Fault = "access_denied"
	// ErrBusy means that the file stayed locked for 250 ms.
	ErrBusy Fault = "store_busy"
	// ErrNotMessages means that the file is not a Messages database.
	ErrNotMessages Fault = "not_a_messages_database"
	// ErrReadFailed is any other failure, such as damage, a missing column or a
	// copy in a folder that cannot be written.
	ErrReadFailed Fault = "store_read_failed"
)

func (f Fault) Error() string { return string(f) }

// Is lets a Fault match the errors of package fs.
func (f Fault) Is(target error) bool {
	return f == ErrNoStore && target == fs.ErrNotExist || f == ErrDenied && target == fs.ErrPermission
}

// explanations has the Fault and the remedy for each reason why a read can fail.
var explanations = map[store.Reason]struct {
	fault  Fault
	remedy string
}{
	store.Missing: {ErrNoStore, "check the path, or sign in to Messages on this Mac so that it creates its history"},
	store.Denied: {ErrDenied, "in System Settings, under Privacy & Security, give Full Disk Access to the app that launched this program, " +
		"such as the terminal, and start that app again"},
	store.Busy:        {ErrBusy, "try again in a moment"},
	store.NotMessages: {ErrNotMessages, "give the path of a Messages history, normally ~/Library/Messages/chat.db"},
	store.NoSideFiles: {ErrReadFailed, "copy the history, with its -wal file if it has one, to a folder that can be written"},
	store.Unreadable:  {ErrReadFailed, "check that Messages can open its history, and that sendproof is up to date"},
}

// explain turns an error of the store into one for the caller.
func explain(path string, err error) error {
	if failure, ok := errors.AsType[*store.Failure](err); ok {
		e := explanations[failure.Reason]
		return fmt.Errorf("read %s: %w (%w): %s", path, e.fault, failure.Cause, e.remedy)
	}
	return fmt.Errorf("read %s: %w", path, err)
}

// ErrNoChat is returned when the history has no chat with that person or group.
// A person's groups are not chats with that person.
var ErrNoChat = errors.New("reader: no such chat: list the chats to see which there are")

// ErrBadArgument is wrapped by the refusal of a Target, a filter, a limit, a
// Cursor or a Mark.
var ErrBadArgument = errors.New("reader: bad argument")

func badArgument(why string) error { return fmt.Errorf("%w: %s", ErrBadArgument, why) }

// An AmbiguousError is returned for a number that matches different stored
// numbers. It wraps
// [confirm.ErrAmbiguousRecipient], and its text holds none of them.
type AmbiguousError struct {
	Choices []string // one spelling of each, to ask the person which is meant
}

func (e *AmbiguousError) Error() string { return "reader: " + e.Unwrap().Error() }
func (e *AmbiguousError) Unwrap() error { return confirm.ErrAmbiguousRecipient }

// LogValue keeps the choices out of slog.
func (e *AmbiguousError) LogValue() slog.Value { return slog.StringValue(e.Error()) }
