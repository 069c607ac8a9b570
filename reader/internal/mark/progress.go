// Package mark is how far a watch has got, and how that is written down. It is pure.
//
// A watch passes every row of the history once, and tells its caller of some. All
// dates here are nanoseconds since 2001, whatever the history's unit.
package mark

import (
	"cmp"
	"hash/fnv"
	"slices"
)

// These bound the size of a mark.
const (
	maxTold  = 8
	maxLate  = 32
	maxEdits = 16
)

// A Row is as much of a row as a Progress goes by.
type Row struct {
	ID        int64
	GUID      string
	Date      int64
	SendLater bool // its date is not when it was stored
	Ahead     bool // nor is it, since that lies well in the future
}

// A Hash stands for a GUID. It need only tell a few dozen of them apart.
type Hash uint32

// HashOf returns the Hash of s. It is part of the format.
func HashOf(s string) Hash {
	h := fnv.New32a()
	h.Write([]byte(s))
	return Hash(h.Sum32())
}

// A Progress is a parsed mark. Its methods return a changed copy.
type Progress struct {
	ID     int64   // of the last row that it passed
	GUID   string  // of that row, which shows whether the id still means the same
	Before Witness // the row before that, in case that one keeps its id or is deleted; may be zero
	Newest int64   // the latest date that it passed

	// Ids do not outlast a restore, so what it has told is also kept by date: all up to
	// Floor, and after that the rows in Told.
	Floor int64
	Told  []Told

	// The last restore left rows up to the id Through, and Floor was then Cutoff. Both
	// are 0 if there has been none.
	Through, Cutoff int64
	Met             []Hash // until it has passed those rows: the GUIDs that were in Told then

	// While ByDate is set, the rows up to Through are being passed in order of date and
	// then id, and those up to Reached have been.
	ByDate  bool
	Reached Position

	Late  []Late
	Edits Edits
}

// A Witness is a row by which to tell that ids still mean the same.
type Witness struct {
	ID   int64
	GUID Hash
}

// A Position is a row's place in the order of date and then id.
type Position struct{ Date, ID int64 }

// Position returns the row's place in that order.
func (r Row) Position() Position { return Position{r.Date, r.ID} }

// Compare is like [cmp.Compare].
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Date, q.Date), cmp.Compare(p.ID, q.ID))
}

// A Told is a row of which the caller has been told.
type Told struct {
	Date int64
	GUID Hash
}

// At returns the Progress of a watch that begins after a row, with newest as the
// latest date so far.
func At(id int64, guid string, newest int64) Progress {
	return Progress{ID: id, GUID: guid, Newest: newest, Floor: newest}
}

// Pass goes on to the place after a row.
func (p Progress) Pass(row Row) Progress {
	if p.ByDate {
		p.Reached = row.Position()
	} else {
		p.Before, p.ID, p.GUID = Witness{p.ID, HashOf(p.GUID)}, row.ID, row.GUID
	}
	if p.ID >= p.Through {
		p.Met = nil
	}
	if !row.SendLater && !row.Ahead {
		p.Newest = max(p.Newest, row.Date)
	}
	return p
}

// Tell notes that the caller is told of a row.
func (p Progress) Tell(row Row) Progress {
	told := Told{row.Date, HashOf(row.GUID)}
	if row.SendLater || row.Ahead {
		told.Date = p.LatestTold()
	}
	p.Told = append(slices.Clone(p.Told), told)
	slices.SortStableFunc(p.Told, func(a, b Told) int { return cmp.Compare(a.Date, b.Date) })
	if len(p.Told) > maxTold {
		p.Floor, p.Told = max(p.Floor, p.Told[0].Date), p.Told[1:]
	}
	return p
}

// LatestTold returns the latest date of a row that the caller has been told of, or
// that came before the watch began.
func (p Progress) LatestTold() int64 {
	latest := p.Floor
	for _, told := range p.Told {
		latest = max(latest, told.Date)
	}
	return latest
}

// HasMet reports whether a row that lies ahead has been dealt with under another id.
// After a restore the date of a Send Later row cannot tell, and it is never told twice.
func (p Progress) HasMet(row Row) bool {
	return row.ID <= p.Through && (row.Date <= p.Cutoff || row.SendLater) || p.Remembers(row)
}

// Remembers reports whether a row is one of those that it knows by GUID.
func (p Progress) Remembers(row Row) bool {
	guid := HashOf(row.GUID)
	return p.isLate(guid) || slices.Contains(p.Met, guid) ||
		slices.ContainsFunc(p.Told, func(told Told) bool { return told.GUID == guid })
}

// HasPassed reports whether nothing is left to do for a row but to tell of its changes.
func (p Progress) HasPassed(row Row) bool {
	isBehind := row.ID <= p.ID
	if p.ByDate && row.ID <= p.Through {
		isBehind = row.Position().Compare(p.Reached) <= 0
	}
	return (isBehind || p.HasMet(row)) && !p.isLate(HashOf(row.GUID))
}

// IsOld reports whether a row is dated before one that was passed. The order of
// renumbered rows means nothing. A restore can go on after it was noticed, and bring
// the very row that the cutoff came from.
func (p Progress) IsOld(row Row) bool {
	return row.ID > p.Through && (row.Date < p.Newest || row.Date == p.Cutoff && p.Cutoff != 0)
}

// Restored begins again, after the rows have been given new ids up to that of last.
// It goes through them by id, or else by date.
func (p Progress) Restored(last Row, byDate bool) Progress {
	if unfinished := !p.ByDate && p.ID < p.Through; !unfinished { // or Floor may be ahead of rows that it has yet to meet
		p.Cutoff = p.Floor
	}
	p.Late = slices.DeleteFunc(slices.Clone(p.Late), func(l Late) bool { return l.Date > p.Cutoff }) // it will meet those again
	p.Met = slices.Clone(p.Met[:min(len(p.Met), maxTold)])
	for _, told := range p.Told {
		p.Met = append(p.Met, told.GUID)
	}
	p.Through, p.ByDate = last.ID, byDate
	p.ID, p.GUID, p.Before, p.Reached = 0, "", Witness{}, Position{}
	if byDate {
		p.ID, p.GUID, p.Reached = last.ID, last.GUID, Position{p.Cutoff, last.ID}
	}
	return p
}

// CaughtUp ends the passing by date.
func (p Progress) CaughtUp() Progress {
	p.ByDate, p.Reached = false, Position{}
	return p
}
