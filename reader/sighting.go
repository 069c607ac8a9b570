package reader

import (
	"slices"
	"time"
)

const (
	// joinWait is how long a watch gives Messages to join a new row to its chat.
	joinWait = 10 * time.Second

	// echoWait is how long it gives Messages to store the outgoing row of a message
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
	return slices.DeleteFunc(all, func(s sighting) bool { return s.through <= id })
}

// plus notes that the rows up to an id are there now.
func (all sightings) plus(through int64, now time.Time) sightings {
	if len(all) > 0 && all[len(all)-1].through >= through {
		return all
	}
	return append(all, sighting{through, now})
}

// of returns when a row was first seen.
func (all sightings) of(id int64) time.Time {
	return all[slices.IndexFunc(all, func(s sighting) bool { return s.through >= id })].at
}
