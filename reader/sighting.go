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

	// fresh is for how long after its date a row is waited for at all. So a host that
	// watches briefly gets past a row that never has a chat.
	fresh = 45 * time.Second

	// echoWait is how long a watch gives Messages to store the outgoing row of a message
	// to oneself, if the incoming one came first.
	echoWait = 2 * time.Second
)

// A sighting is when a watch first saw the rows up to an id. A wait
// counts from there, so rows that were seen together wait together.
type sighting struct {
	through int64
	at      time.Time
}

// sightings are in order of both id and time.
type sightings []sighting

// after leaves out the sightings of rows up to id.
func (all sightings) after(id int64) sightings {
	return slices.DeleteFunc(slices.Clone(all), func(s sighting) bool { return s.through <= id })
}

// plus notes that the rows up to an id are there now.
func (all sightings) plus(through int64, now time.Time) sightings {
	if len(all) > 0 && all[len(all)-1].through >= through {
		return all
	}
	return append(all, sighting{through, now})
}

// waitEnds returns when a row that has been seen has waited for so long. That is the
// zero time if it is not worth waiting for now.
func (all sightings) waitEnds(row mark.Row, wait time.Duration, now time.Time) time.Time {
	if wait == 0 || now.Sub(chatdb.FromNanoseconds(row.Date)).Abs() > fresh {
		return time.Time{}
	}
	return all[slices.IndexFunc(all, func(s sighting) bool { return s.through >= row.ID })].at.Add(wait)
}
