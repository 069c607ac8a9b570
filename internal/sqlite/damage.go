package sqlite

import (
	"errors"
	"strings"
)

// IsDamage reports whether err means that the file, or a table in it, is not
// as this module left it.
func IsDamage(err error) bool {
	code := CodeOf(err).Primary()
	return code == Corrupt || code == NotADB || errors.Is(err, ErrBadFormat) || Lacks(err, "table") || Lacks(err, "column")
}

// Lacks reports whether err is about a missing "table" or "column". SQLite has
// no code for either.
func Lacks(err error, what string) bool {
	return err != nil && (strings.Contains(err.Error(), "no such "+what) || strings.Contains(err.Error(), "has no "+what))
}
