package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// A Failure is why the history cannot be read.
type Failure struct {
	Reason Reason
	Cause  error // it does not name the path
}

func (f *Failure) Error() string { return f.Cause.Error() }

// A Reason is a kind of Failure with a remedy of its own.
type Reason int

// The reasons.
const (
	Unreadable Reason = iota // such as damage, or a missing column
	Missing
	Denied
	Busy
	NotMessages
	NoSideFiles // it lies where SQLite cannot have the files that it needs beside it
)

var (
	errNotAFile    = wrongFile("it is not a file")
	errEmpty       = errors.New("it is empty")
	errNoSideFiles = errors.New("SQLite cannot create or open the -wal and -shm files beside it")
	errNoTables    = wrongFile("it lacks the tables of a Messages database")
)

// A wrongFile says why a file is not one that the reader understands.
type wrongFile string

func (e wrongFile) Error() string { return string(e) }

// Lasts reports whether an error has a Failure's Cause that waiting cannot mend.
func Lasts(err error) bool {
	return errors.As(err, new(wrongFile)) || sqlite.CodeOf(err).Primary() == sqlite.NotADB
}

// explain turns an error of the system or of SQLite into a Failure.
func explain(ctx context.Context, path string, err error) error {
	if err == nil {
		return nil
	}
	if _, explained := errors.AsType[*Failure](err); explained || ctx.Err() != nil || errors.Is(err, fs.ErrClosed) {
		return cmp.Or(ctx.Err(), err)
	}
	err = trueCause(path, err)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Failure{reasonFor(err), err}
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

func reasonFor(err error) Reason {
	switch code := sqlite.CodeOf(err).Primary(); {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return Missing
	case isBusy(err):
		return Busy
	case errors.Is(err, fs.ErrPermission), code == sqlite.Perm, code == sqlite.Auth:
		return Denied
	case code == sqlite.NotADB:
		return NotMessages
	case errors.Is(err, errNoSideFiles):
		return NoSideFiles
	}
	return Unreadable
}

// isBusy reports a failure that passes by itself while a writer is at work.
func isBusy(err error) bool {
	code := sqlite.CodeOf(err)
	return code.Primary() == sqlite.Busy || code == sqlite.Protocol || code == sqlite.ReadOnlyRecovery
}
