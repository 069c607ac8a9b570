package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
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

var remedies = map[Fault]string{
	ErrNoStore: "check the path, or sign in to Messages on this Mac so that it creates its history",
	ErrDenied: "in System Settings, under Privacy & Security, give Full Disk Access to the app that launched this program, " +
		"such as the terminal, and start that app again",
	ErrBusy:        "try again in a moment",
	ErrNotMessages: "give the path of a Messages history, normally ~/Library/Messages/chat.db",
	ErrReadFailed:  "check that Messages can open its history, and that sendproof is up to date",
}

// copyRemedy is for a history that can be read, in a place where SQLite cannot
// have the files that it needs beside it.
const copyRemedy = "copy the history, with its -wal file if it has one, to a folder that can be written"

// ErrNoChat is returned when the history has no chat with that person or group.
// A person's groups are not chats with that person.
var ErrNoChat = errors.New("reader: no such chat: list the chats to see which there are")

// ErrBadArgument is wrapped by the refusal of a Target, a filter, a limit, a
// Cursor or a Mark.
var ErrBadArgument = errors.New("reader: bad argument")

func badArgument(why string) error { return fmt.Errorf("%w: %s", ErrBadArgument, why) }

var (
	errNotAFile    = errors.New("it is not a file")
	errNoSideFiles = errors.New("SQLite cannot create or open the -wal and -shm files beside it")
	errNoTables    = errors.New("it lacks the tables of a Messages database")
)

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

// isAnswer reports an error that the history gave in good health.
func isAnswer(err error) bool {
	return errors.Is(err, confirm.ErrAmbiguousRecipient) || errors.Is(err, ErrNoChat)
}

type failure struct {
	fault Fault
	cause error
}

func (f *failure) Error() string {
	remedy := remedies[f.fault]
	if errors.Is(f.cause, errNoSideFiles) {
		remedy = copyRemedy
	}
	return fmt.Sprintf("%s (%v): %s", f.fault, f.cause, remedy)
}
func (f *failure) Unwrap() []error { return []error{f.fault, f.cause} }

// explain turns an error of the system or of SQLite into one for the caller.
func explain(ctx context.Context, path string, err error) error {
	_, explained := errors.AsType[*failure](err)
	switch {
	case isAnswer(err):
		return err
	case ctx.Err() != nil:
		err = ctx.Err()
	case !explained && !errors.Is(err, fs.ErrClosed):
		err = trueCause(path, err)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err // the path is named below
		}
		err = &failure{classify(err), err}
	}
	return fmt.Errorf("read %s: %w", path, err)
}

// trueCause asks the system about the errors that do not say what is wrong.
func trueCause(path string, err error) error {
	switch code := sqlite.CodeOf(err).Primary(); {
	case errors.Is(err, fs.ErrNotExist):
		// macOS can call a protected file missing, and refuse only its folder.
		if refusal := tryOpen(filepath.Dir(path)); errors.Is(refusal, fs.ErrPermission) {
			return refusal
		}
	case code == sqlite.CantOpen:
		// Closing a file drops the process's locks on it, so this is done only
		// after a failure.
		return cmp.Or(tryOpen(path), errNoSideFiles)
	case code == sqlite.ReadOnly && !isBusy(err):
		return errNoSideFiles
	}
	return err
}

func tryOpen(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return f.Close()
}

func classify(err error) Fault {
	switch code := sqlite.CodeOf(err).Primary(); {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return ErrNoStore
	case isBusy(err):
		return ErrBusy
	case errors.Is(err, fs.ErrPermission), code == sqlite.Perm, code == sqlite.Auth:
		return ErrDenied
	case code == sqlite.NotADB:
		return ErrNotMessages
	}
	return ErrReadFailed
}

// isBusy reports a failure that passes by itself while a writer is at work.
func isBusy(err error) bool {
	code := sqlite.CodeOf(err)
	return code.Primary() == sqlite.Busy || code == sqlite.Protocol || code == sqlite.ReadOnlyRecovery
}
