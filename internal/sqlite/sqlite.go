// Package sqlite opens SQLite files and reads the driver's errors.
package sqlite

import (
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	_ "modernc.org/sqlite" // registers the driver
)

// Open returns a pool on the file at path, with the driver's query parameters.
// Like sql.Open, it does not touch the file.
func Open(path, params string) (*sql.DB, error) {
	name, err := sourceName(runtime.GOOS, path, params)
	if err != nil {
		return nil, err
	}
	return sql.Open("sqlite", name)
}

func sourceName(goos, path, params string) (string, error) {
	if goos == "darwin" {
		// By default the driver picks AFP locking on a network share, and panics.
		params = strings.TrimPrefix(params+"&vfs=unix-posix", "&")
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	// Only a file: URL makes SQLite honour mode=ro, and only an escaped one
	// names the right file when the path holds ?, # or %. A Windows drive
	// needs a slash in front, or it is taken for a host.
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: params}
	return u.String(), nil
}

// A Code is one of SQLite's result codes.
type Code int

// Primary codes.
const (
	Perm       Code = 3
	Busy       Code = 5
	ReadOnly   Code = 8
	Corrupt    Code = 11
	Full       Code = 13
	CantOpen   Code = 14
	Protocol   Code = 15
	Constraint Code = 19
	Auth       Code = 23
	NotADB     Code = 26
)

// Extended codes.
const (
	ReadOnlyRecovery Code = 264
)

// CodeOf returns the extended result code in err, or 0 if it has none.
func CodeOf(err error) Code {
	var coded interface{ Code() int }
	if errors.As(err, &coded) {
		return Code(coded.Code())
	}
	return 0
}

// Primary returns the class of an extended code.
func (c Code) Primary() Code { return c & 0xff }
