// Package contacts reads Apple's Contacts, and never writes to it. It tells whom
// a name means, and whose an address is.
//
// [Book.Recipient] is for sending, and never guesses: a name that could mean two
// people, or a person who could be reached at two addresses, is refused with the
// choices. [Book.Find] is for showing people to choose from, and [Book.Named] for
// showing who wrote.
//
// No error has a name or an address, and the package logs nothing.
package contacts

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts/internal/abcddb"
	"github.com/sendproof/sendproof/reader/contacts/internal/people"
)

// A Book is the cards of all the owner's accounts, without those that Screen Time
// mirrors from a child's device. It is safe for concurrent use, and every call
// sees Contacts as it is then.
//
// If one account's cards or the list of accounts is there and cannot be read, the
// Book does not answer from the rest. Its error wraps [reader.ErrDenied],
// [reader.ErrBusy] or [reader.ErrReadFailed], and names the remedy.
type Book struct {
	library *abcddb.Library
	history messages
}

// DefaultDir returns the current user's ~/Library, below which Contacts keeps its files.
func DefaultDir() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("contacts: find the Library folder: %w", err)
	}
	return filepath.Join(home, "Library"), nil
}

// New returns the Book in a folder like ~/Library, and opens nothing yet.
//
// The history tells which of a person's addresses works, which groups there are,
// and the owner's calling code. It may be nil.
func New(library string, history *reader.Reader) *Book {
	return &Book{abcddb.New(library), messages{history}}
}

// Close releases the files of Contacts, and leaves the history open. Later calls
// fail with [io/fs.ErrClosed].
func (b *Book) Close() error { return b.library.Close() }

// Named returns the name of the person who has an address. It is "" if nobody has
// it, if two different people do, or if it is no address.
//
// Addresses are compared by package handle, with the owner's calling code. So in
// the United States a card's "(202) 555-0101" names +12025550101, and not
// +912025550101.
func (b *Book) Named(ctx context.Context, address string) (string, error) {
	d, err := b.directory(ctx)
	if err != nil {
		return "", err
	}
	return nameOf(d, address), nil
}

// OtherAddresses returns the further addresses of everyone who has an address, as
// their cards have them.
//
// [Book.Recipient] may give another of them tomorrow, so package sendtool asks for
// them to tell a retry.
func (b *Book) OtherAddresses(ctx context.Context, address string) (others []string, _ error) {
	d, err := b.directory(ctx)
	if err != nil {
		return nil, err
	}
	if h, err := handle.Parse(address); err == nil {
		for _, a := range d.AddressesBeside(h) {
			others = append(others, a.Value)
		}
	}
	return others, nil
}

func nameOf(d people.Directory, address string) string {
	h, err := handle.Parse(address)
	if err != nil {
		return ""
	}
	return d.NameOf(h)
}

// directory returns the cards as they are now.
func (b *Book) directory(ctx context.Context) (people.Directory, error) {
	stores, err := b.library.Stores(ctx)
	if err != nil {
		return people.Directory{}, explain(ctx, err)
	}
	d := people.Directory{Stores: stores, Code: b.history.callingCode(ctx)}
	if d.Code == 0 {
		d.Code = d.CodeOnCard()
	}
	return d, ctx.Err()
}
