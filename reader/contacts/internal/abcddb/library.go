// Package abcddb reads the files of Contacts, and holds all the SQL for them. It
// keeps what it has read for as long as a file is unchanged.
package abcddb

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/internal/addressbook"
	"github.com/sendproof/sendproof/reader/contacts/internal/people"
)

// A Library is a folder like ~/Library. It is safe for concurrent use.
type Library struct {
	dir string

	// turn is a mutex that a context can give up on. It guards what follows.
	turn     chan struct{}
	accounts file[children]
	stores   map[string]*file[*people.Index] // by account
	closed   bool
}

// New returns the Library in dir, and opens nothing yet.
func New(dir string) *Library {
	return &Library{
		dir:      dir,
		turn:     make(chan struct{}, 1),
		accounts: file[children]{path: filepath.Join(dir, addressbook.Accounts), read: readChildren},
		stores:   map[string]*file[*people.Index]{},
	}
}

// Close releases the files. Later reads fail with [fs.ErrClosed].
func (l *Library) Close() error {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	l.closed = true
	return errors.Join(l.accounts.close(), l.keepOnlyLocked(nil))
}

// Stores returns the cards of each of the owner's stores as they are now: of
// all of them, or of none. An error is the context's, [fs.ErrClosed], or an
// [*fs.PathError] with a path inside the library.
func (l *Library) Stores(ctx context.Context) (stores []*people.Index, _ error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.closed {
		return nil, fs.ErrClosed
	}
	accounts, err := l.ownAccountsLocked(ctx)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	_ = l.keepOnlyLocked(accounts) // nothing was written, so nothing can be lost
	for _, account := range accounts {
		path := addressbook.Store(account)
		if l.stores[account] == nil {
			l.stores[account] = &file[*people.Index]{path: filepath.Join(l.dir, path), read: readCards}
		}
		cards, err := l.stores[account].current(ctx)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), failure(path, err))
		}
		if cards != nil {
			stores = append(stores, cards)
		}
	}
	return stores, ctx.Err()
}

// ownAccountsLocked returns the accounts that may have a store and are not a
// child's. The first is "", for the Mac's own store.
func (l *Library) ownAccountsLocked(ctx context.Context) ([]string, error) {
	sources := filepath.Join(l.dir, addressbook.Sources)
	folders, err := os.ReadDir(sources)
	if errors.Is(err, fs.ErrNotExist) {
		err = refusalAbove(sources)
	}
	if err != nil {
		return nil, failure(addressbook.Sources, err)
	}
	// The list is read after the folders, so it knows every child who has one.
	isChild, err := l.accounts.current(ctx)
	if err != nil {
		return nil, failure(addressbook.Accounts, err)
	}
	accounts := []string{""}
	for _, folder := range folders {
		if !folder.Type().IsRegular() && !isChild[strings.ToLower(folder.Name())] {
			accounts = append(accounts, folder.Name())
		}
	}
	return accounts, nil
}

func (l *Library) keepOnlyLocked(accounts []string) (err error) {
	for account, store := range l.stores {
		if !slices.Contains(accounts, account) {
			err = errors.Join(err, store.close())
			delete(l.stores, account)
		}
	}
	return err
}

// failure names a file by its place in the library, since the path of a home
// folder has its owner's name.
func failure(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &fs.PathError{Op: "read", Path: path, Err: err}
}
