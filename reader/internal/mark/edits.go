package mark

import (
	"cmp"
	"slices"
)

// An Edit is one change to a message: it was edited or unsent.
type Edit struct {
	Date int64 // of the change
	GUID Hash  // of the message
}

// Edits are the changes that the caller knows of: all up to Floor, and those in Known.
type Edits struct {
	Floor int64
	Known []Edit
}

// Has reports whether the caller knows of a change.
func (e Edits) Has(edit Edit) bool { return edit.Date <= e.Floor || slices.Contains(e.Known, edit) }

// With adds a change.
func (e Edits) With(edit Edit) Edits {
	if e.Has(edit) {
		return e
	}
	e.Known = append(slices.Clone(e.Known), edit)
	slices.SortStableFunc(e.Known, func(a, b Edit) int { return cmp.Compare(a.Date, b.Date) })
	if len(e.Known) > maxEdits {
		e.Floor, e.Known = e.Known[0].Date, e.Known[1:]
	}
	return e
}

// Since forgets the known changes from before a date, which cannot be met again.
func (e Edits) Since(date int64) Edits {
	e.Known = slices.DeleteFunc(slices.Clone(e.Known), func(edit Edit) bool { return edit.Date < date })
	return e
}
