package confirm

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sendproof/sendproof/internal/ticket"
)

const (
	defaultInterval = 500 * time.Millisecond
	defaultSettle   = time.Second
)

// poll reads the history until the window has passed, which for a window of 0
// is after one read. While the message is not yet sent, each read starts the
// window afresh, up to patience in all.
func (c *Checker) poll(ctx context.Context, t *ticket.Contents, window, patience time.Duration) Result {
	var (
		clock    = c.clock()
		interval = orDefault(c.Interval, defaultInterval)
		settle   = orDefault(c.Settle, defaultSettle)
		start    = cmp.Or(t.HandedOver, clock.Now())
		end      = window

		// An error on a row is believed only if a check ends on a read that
		// shows it. Until then a failed read puts it in doubt.
		provisional = t.Stopped

		due      time.Duration // when this read was to begin
		clean    streak
		reported Result
		checks   int
	)
	// A clock that stands still or is set back must not prolong the window.
	elapsed := func() time.Duration { return max(clock.Now().Sub(start), due) }

	t.Stopped, t.HandedOver = false, time.Time{}
	for ctx.Err() == nil {
		began := elapsed()
		complete := c.read(ctx, t)
		checks++
		if t.Err == nil {
			provisional = true
		} else if provisional {
			t.DoubtErrors()
		}
		now := elapsed()
		r := judge(t)
		// Sleeps overshoot unevenly, and a hair's shortfall must not cost a whole tick.
		settled := clean.extend(complete && isClean(r, t), len(t.Rows), began) >= settle-settle/200
		if ctx.Err() != nil {
			break
		}
		if r.Reason == NotYetSent {
			end = max(end, min(began+window, patience))
		}
		if settled || now >= end {
			t.Decide()
			return counted(judge(t), checks, now)
		}
		if c.Progress != nil && !sameVerdict(r, reported) {
			reported, r.Checking = r, true
			c.Progress(ctx, counted(r, checks, now))
			now = elapsed()
		}
		due = min(nextTick(began, now, interval), end)
		if due > now && clock.Sleep(ctx, due-now) != nil {
			due = now
			break
		}
	}
	t.Stopped = true
	return counted(judge(t), checks, elapsed())
}

func (c *Checker) read(ctx context.Context, t *ticket.Contents) (complete bool) {
	if c.History == nil {
		return track(t, nil, errNoHistory)
	}
	rows, err := c.History.Outgoing(ctx, queryFor(t))
	return track(t, rows, err)
}

// nextTick returns when to read next, after a read that ran from began to now.
// Ticks that a slow read has missed are not made up for.
func nextTick(began, now, interval time.Duration) time.Duration {
	return max(began.Truncate(interval)+interval, now)
}

// isClean reports a delivery in which no row has ever shown an error.
func isClean(r Result, t *ticket.Contents) bool {
	return r.Status == Delivered && !slices.ContainsFunc(t.Rows, func(row ticket.Row) bool { return row.HadError })
}

// A streak is an unbroken run of reads that show the same clean delivery.
type streak struct {
	rows  int // a ticket only gains rows, so an equal count means the same rows
	since time.Duration
}

// extend adds a read made at the given time, and returns how long the streak
// has lasted.
func (s *streak) extend(clean bool, rows int, at time.Duration) time.Duration {
	if !clean {
		*s = streak{}
		return 0
	}
	if s.rows != rows {
		*s = streak{rows, at}
	}
	return at - s.since
}

func sameVerdict(a, b Result) bool {
	return a.Status == b.Status && a.Reason == b.Reason && a.Service == b.Service && a.GUID == b.GUID &&
		a.ErrorCode == b.ErrorCode && a.AfterError == b.AfterError && slices.Equal(a.Parts, b.Parts) &&
		a.DeliveredAt.Equal(b.DeliveredAt) && a.ReadAt.Equal(b.ReadAt)
}

func counted(r Result, checks int, waited time.Duration) Result {
	r.Checks, r.Waited = checks, waited
	return r
}
