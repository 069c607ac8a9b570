package reader

import (
	"slices"
	"time"
)

// joinWait is how long a watch gives Messages to join a new row to its chat.
const joinWait = 10 * time.Second

// A sighting is when a watch first saw the rows up to an id. The wait for a join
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

// waitEnds returns when a row that has been seen has waited long enough.
func (all sightings) waitEnds(id int64) time.Time {
	return all[slices.IndexFunc(all, func(s sighting) bool { return s.through >= id })].at.Add(joinWait)
}
