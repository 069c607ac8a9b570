package contacts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/reader"
)

// ErrUnknownName is wrapped by the refusal of a name that means nobody who can be
// texted. It is never returned for Contacts that could not be read.
var ErrUnknownName = errors.New("contacts: unknown name")

var (
	errNoMatch = fmt.Errorf("%w: no card or group has exactly that name: "+
		"give the name as it is in Contacts, or a phone number or email address", ErrUnknownName)
	errNoContacts = fmt.Errorf("%w: there are no Contacts in the Library folder that was given: "+
		"check its path, or give a phone number or email address", ErrUnknownName)
	errNoAddress = fmt.Errorf("%w: the card of that name has no phone number or email address: "+
		"add one in Contacts, or give one", ErrUnknownName)
)

// maxTyped is more than any name, address or GUID needs, in bytes.
const maxTyped = 1024

var errTooLong = fmt.Errorf("%w (%w): it is over %d bytes: give one name", ErrUnknownName, reader.ErrBadArgument, maxTyped)

// An AmbiguousError refuses a name that leaves a choice: between people or
// groups, or between one person's addresses. It wraps
// [confirm.ErrAmbiguousRecipient], and its text has only the number of choices.
//
// Ask the person, and go on with the To or Group of their choice. Someone who
// could be meant and has no address is a choice with only a Name. There is just
// one choice if the only address is unlikely to take a text.
type AmbiguousError struct{ Choices []confirm.Recipient }

func (e *AmbiguousError) Error() string {
	if len(e.Choices) == 1 {
		return "contacts: there is 1 address for that name, and it may not take a text: ask the person whether to use it"
	}
	return fmt.Sprintf("contacts: there are %d choices for that name: ask the person which is meant", len(e.Choices))
}

func (e *AmbiguousError) Unwrap() error { return confirm.ErrAmbiguousRecipient }

// LogValue keeps the choices out of slog.
func (e *AmbiguousError) LogValue() slog.Value { return slog.StringValue(e.Error()) }

// isFinal reports an error that is no fault of a file, and so ends every call.
func isFinal(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, fs.ErrClosed))
}

// explain gives a failure to read Contacts its Fault and its remedy.
func explain(ctx context.Context, err error) error {
	fault, remedy := reader.ErrReadFailed, "check that Contacts can show all its accounts, and that sendproof is up to date"
	switch code := sqlite.CodeOf(err); {
	case isFinal(ctx, err):
		return fmt.Errorf("contacts: %w", err)
	case errors.Is(err, fs.ErrPermission), code.Primary() == sqlite.Perm, code.Primary() == sqlite.Auth:
		fault, remedy = reader.ErrDenied, "in System Settings, under Privacy & Security, give Full Disk Access to the app "+
			"that launched this program, allow it under Contacts if it is listed there, and start that app again"
	case code.Primary() == sqlite.Busy, code == sqlite.Protocol, code == sqlite.ReadOnlyRecovery:
		fault, remedy = reader.ErrBusy, "try again in a moment"
	}
	return fmt.Errorf("contacts: %w (%w): %s", fault, err, remedy)
}
