package reader

import (
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/reader/internal/mark"
)

const (
	// joinWait is how long a watch gives Messages to join a new row to its chat and its files.
	joinWait = 10 * time.Second

	// fresh is for how long after its date a row gets that wait. So a host that watches
	// briefly gets past a row that never has a chat.
	fresh = 45 * time.Second

	// staleWait is all that an older row gets, and only if it comes during the watch, as
	// messages do when a Mac wakes.
	staleWait = 2 * time.Second

	// echoWait is how long a watch gives Messages to store the outgoing row of a message
	// to oneself, if the incoming one came first.
	echoWait = 2 * time.Second
)

// A sighting is when a watch first saw the rows up to an id. A wait
// counts from there, so rows that were seen together wait together.
type sighting struct {
	through int64
	at      time.Time
	atStart bool // they were there when it began
}

// sightings are in order of both id and time.
type sightings []sighting

// after leaves out the sightings of rows up to id.
func (all sightings) after(id int64) sightings {
	return slices.DeleteFunc(slices.Clone(all), func(s sighting) bool { return s.through <= id })
}

// plus notes that the rows up to an id are there now.
func (all sightings) plus(through int64, now time.Time, atStart bool) sightings {
	if len(all) > 0 && all[len(all)-1].through >= through {
		return all
	}
	return append(all, sighting{through, now, atStart})
}

// waitEnds returns when a row that has been seen has waited long enough, given the wait
// that it would get if it were fresh. That is the zero time if it is not waited for.
func (all sightings) waitEnds(row mark.Row, wait time.Duration, now time.Time) time.Time {
	seen := all[slices.IndexFunc(all, func(s sighting) bool { return s.through >= row.ID })]
	switch {
	case wait == 0:
	case isFresh(row, now):
		return seen.at.Add(wait)
	case !seen.atStart:
		return seen.at.Add(min(wait, staleWait))
	}
	return time.Time{}
}

func isFresh(row mark.Row, now time.Time) bool {
	return now.Sub(chatdb.FromNanoseconds(row.Date)).Abs() <= fresh
}
