package reader

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"

	"github.com/sendproof/sendproof/internal/chatdb"
)

// isGood is a message that shows its service to work.
const isGood = `(` + isMessage + ` AND NOT ` + isScheduled + ` AND ifnull(message.error, 0) = 0 AND message.service != '')`

// earliest comes before every row, and so stands for none.
var earliest = position{math.MinInt64, math.MinInt64}

// An activity sums up the rows of one chat, or of several.
type activity struct {
	last       position // of the newest row, of any kind, that is not scheduled
	hasMessage bool
	good       goodRow
}

// A goodRow is the newest message without an error.
type goodRow struct {
	position
	service string
	loose   bool
}

var noActivity = activity{last: earliest, good: goodRow{position: earliest}}

// date is the stored date of the last row, or 0 for never.
func (a activity) date() int64 {
	if a.last == earliest {
		return 0
	}
	return a.last.date
}

func (a activity) plus(b activity) activity {
	if b.last.compare(a.last) > 0 {
		a.last = b.last
	}
	if b.good.compare(a.good.position) > 0 {
		a.good = b.good
	}
	a.hasMessage = a.hasMessage || b.hasMessage
	return a
}

// joinedActivity sums up the rows that are joined to a chat.
func (s *session) joinedActivity(ctx context.Context, chat int64) (activity, error) {
	a := noActivity
	// The first condition is enough, unless the newest row is not a good message.
	for _, condition := range []string{`NOT ` + isScheduled, isGood, isMessage} {
		p, ok, err := s.newest(ctx, nil, joinedSources(chat), condition)
		if ok {
			var row activity
			row, err = s.rowActivity(ctx, p)
			a = a.plus(row)
		}
		if err != nil || a.good.position != earliest {
			return a, err
		}
	}
	return a, nil
}

func (s *session) rowActivity(ctx context.Context, p position) (activity, error) {
	a := noActivity
	rows, err := s.query(ctx, `
		SELECT `+isScheduled+`, `+isMessage+`, `+isGood+` IS TRUE, ifnull(message.service, '') FROM message WHERE ROWID = ?`, p.id)
	err = each(rows, err, func(rows *sql.Rows) error {
		var scheduled, good bool
		var service string
		err := rows.Scan(&scheduled, &a.hasMessage, &good, &service)
		if !scheduled {
			a.last = p
		}
		if good {
			a.good = goodRow{position: p, service: service}
		}
		return err
	})
	return a, err
}

// activities has an activity for each of some chats, by id.
type activities map[int64]activity

func (all activities) of(chat int64) activity {
	if a, ok := all[chat]; ok {
		return a
	}
	return noActivity
}

func (all activities) add(chat int64, a activity) { all[chat] = all.of(chat).plus(a) }

func (all activities) sum() activity {
	whole := noActivity
	for _, a := range all {
		whole = whole.plus(a)
	}
	return whole
}

// mostRecent returns the most recently active of some chats, and among equals
// the one that was added last.
func (all activities) mostRecent(chats []chatRow) chatRow {
	return slices.MaxFunc(chats, func(a, b chatRow) int {
		return cmp.Or(cmp.Compare(all.of(a.id).date(), all.of(b.id).date()), byID(a, b))
	})
}

// scanLoose returns a scan that adds the loose rows of some sources to their
// chats' activity, from a stored date on. With a conversation it takes only that
// one's rows, which are under the id 0 if it has no chat.
func (all activities) scanLoose(c *conversation, sources []source, since int64) *scan {
	return &scan{
		legs:      legsOf(sources, []chatdb.Span{{First: since, Last: latest.date}}, latest),
		condition: `TRUE`, limit: 1,
		accept: func(ctx context.Context, s *session, p position) (bool, error) {
			place, err := s.placeOfLoose(ctx, p.id)
			if err != nil || c != nil && !c.holds(place) {
				return false, err
			}
			chat, _, err := s.shownIn(ctx, c, place)
			if err != nil {
				return false, err
			}
			row, err := s.rowActivity(ctx, p)
			row.good.loose = true
			all.add(chat.id, row)
			return false, err
		},
	}
}

func (s *session) joinedActivities(ctx context.Context, chats []chatRow) (all activities, err error) {
	all = activities{}
	for _, chat := range chats {
		if all[chat.id], err = s.joinedActivity(ctx, chat.id); err != nil {
			return nil, err
		}
	}
	return all, nil
}
