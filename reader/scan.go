package reader

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// A position is a row's place in time: its date as stored, and its id to break
// ties. Ids alone are not in order of time, because iCloud inserts old messages.
type position struct{ date, id int64 }

// latest comes after every row.
var latest = position{math.MaxInt64, math.MaxInt64}

func (p position) compare(q position) int {
	return cmp.Or(cmp.Compare(p.date, q.date), cmp.Compare(p.id, q.id))
}

// A scan finds the newest rows that meet a condition and are not deleted. It
// can stop at any time, and go on in a later snapshot.
type scan struct {
	legs      []leg
	condition string // SQL
	args      []any  // of the condition
	limit     int

	// accept has the last word on a row of a source that is not marked own.
	accept func(context.Context, *session, position) (bool, error)

	found []position // newest first
}

// run goes on until the scan is done, or until a deadline that is not zero.
func (sc *scan) run(ctx context.Context, s *session, deadline time.Time) (done bool, err error) {
	for len(sc.legs) > 0 {
		finished, err := sc.read(ctx, s, &sc.legs[0], deadline)
		if err != nil {
			return false, err
		}
		if finished {
			sc.legs = sc.legs[1:]
		}
		if isPast(deadline) {
			break
		}
	}
	return len(sc.legs) == 0, nil
}

func isPast(deadline time.Time) bool { return !deadline.IsZero() && time.Now().After(deadline) }

// read reads from a leg until it has found as many rows as the scan wants, or
// the deadline has passed. It reports whether the leg has no more to give.
func (sc *scan) read(ctx context.Context, s *session, l *leg, deadline time.Time) (finished bool, err error) {
	if len(sc.found) == sc.limit {
		l.first = max(l.first, sc.found[sc.limit-1].date)
	}
	rows, err := s.query(ctx, l.query(sc.condition), append(l.args(), sc.args...)...)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	for hits := 0; rows.Next(); {
		var p position
		var wanted bool
		if err = rows.Scan(&p.date, &p.id, &wanted); err == nil && wanted && !l.own {
			wanted, err = sc.accept(ctx, s, p)
		}
		if err != nil {
			return false, err
		}
		l.passed(p)
		if wanted {
			sc.add(p)
			hits++
		}
		if hits == sc.limit {
			return l.date != "", nil // if it sorts by date, the rest is older
		}
		if p.id%pulseRows == 0 && l.givesUpDates() || isPast(deadline) {
			return false, nil
		}
	}
	return rows.Err() == nil, rows.Err()
}

func (sc *scan) add(p position) {
	// One row can be joined to two chats.
	if i, twice := slices.BinarySearchFunc(sc.found, p, func(a, b position) int { return b.compare(a) }); !twice {
		sc.found = slices.Insert(sc.found, i, p)
		sc.found = sc.found[:min(len(sc.found), sc.limit)]
	}
}

// newest returns the newest row of the sources that meets a condition and that
// the conversation holds, if there is one.
func (s *session) newest(ctx context.Context, c *conversation, sources []source, condition string) (p position, ok bool, err error) {
	sc := scan{
		legs: legsOf(sources, []chatdb.Span{chatdb.Always}, latest), condition: condition, limit: 1,
		accept: func(ctx context.Context, s *session, p position) (bool, error) {
			place, err := s.placeOfLoose(ctx, p.id)
			return c.holds(place), err
		},
	}
	if _, err := sc.run(ctx, s, time.Time{}); err != nil || len(sc.found) == 0 {
		return position{}, false, err
	}
	return sc.found[0], true, nil
}
