// Package addressbook holds the conventions of Apple's Contacts that its reader
// and its stand-in both follow.
package addressbook

import (
	"errors"
	"path"

	"howett.net/plist"
)

// Paths below ~/Library, with slashes.
const (
	folder   = "Application Support/AddressBook"
	Sources  = folder + "/Sources"         // has a folder for each account, named by its identifier
	Accounts = "Accounts/Accounts4.sqlite" // the list of accounts
)

// Store returns the path of an account's cards, or for "" of the Mac's own.
func Store(account string) string {
	const name = "AddressBook-v22.abcddb"
	if account == "" {
		return path.Join(folder, name)
	}
	return path.Join(Sources, account, name)
}

// ChildKey names the property that is true for the account of a child, which
// Screen Time mirrors on a parent's Mac. Its value is an archive.
const ChildKey = "isChildDelegate"

// An archive is what NSKeyedArchiver writes: objects, and which is the root.
type archive struct {
	Archiver string               `plist:"$archiver"`
	Version  int                  `plist:"$version"`
	Top      map[string]plist.UID `plist:"$top"`
	Objects  []any                `plist:"$objects"`
}

// Archive returns the archive of a boolean.
func Archive(value bool) ([]byte, error) {
	return plist.Marshal(archive{"NSKeyedArchiver", 100000, map[string]plist.UID{"root": 1}, []any{"$null", value}}, plist.BinaryFormat)
}

var errNoBoolean = errors.New("an account's " + ChildKey + " is neither true nor false")

// Unarchive returns the boolean in an archive.
func Unarchive(data []byte) (_ bool, err error) {
	defer func() {
		if recover() != nil { // the parser panics on some damage
			err = errNoBoolean
		}
	}()
	var a archive
	if _, err := plist.Unmarshal(data, &a); err != nil {
		return false, errNoBoolean
	}
	if root, ok := a.Top["root"]; ok && root < plist.UID(len(a.Objects)) {
		switch value := a.Objects[root].(type) {
		case bool:
			return value, nil
		case uint64: // to Foundation a boolean is a number
			return value != 0, nil
		}
	}
	return false, errNoBoolean
}
