package sqlite

import (
	"errors"
	"strings"
)

// wordings are SQLite's own texts for its codes. A host's database can have any
// driver. Each has an error type of its own, and all pass these texts on.
var wordings = []struct {
	text  string
	class Code
}{
	{"database is locked", Busy},
	{"attempt to write a readonly database", ReadOnly},
	{"database disk image is malformed", Corrupt},
	{"database or disk is full", Full},
	{"constraint failed", Constraint},
	{"file is not a database", NotADB},
}

// ClassOf returns the primary result code of err under any driver, or 0.
func ClassOf(err error) Code {
	if code := CodeOf(err); code != 0 {
		return code.Primary()
	}
	for _, w := range wordings {
		if says(err, w.text) {
			return w.class
		}
	}
	return 0
}

// IsDamage reports whether err means that the file, or a table in it, is not
// as this module left it.
func IsDamage(err error) bool {
	class := ClassOf(err)
	return class == Corrupt || class == NotADB || errors.Is(err, ErrBadFormat) || Lacks(err, "table") || Lacks(err, "column")
}

// Lacks reports whether err is about a missing "table" or "column". SQLite has
// no code for either.
func Lacks(err error, what string) bool {
	return says(err, "no such "+what) || says(err, "has no "+what)
}

// BreaksForeignKey reports whether err is about a row whose parent is missing.
func BreaksForeignKey(err error) bool { return says(err, "FOREIGN KEY constraint failed") }

func says(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }
