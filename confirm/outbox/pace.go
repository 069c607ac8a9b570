package outbox

import (
	"context"
	"math"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

// paces says how often the open entries under each age are rechecked, whether or
// not the history has changed.
var paces = [...]struct{ age, every time.Duration }{
	{time.Minute, followRound},
	{15 * time.Minute, 30 * time.Second},
	{2 * time.Hour, 5 * time.Minute},
	{day, 30 * time.Minute},
	{math.MaxInt64, time.Hour},
}

// A pacer knows when the entries under each age were last rechecked.
type pacer [len(paces)]time.Time

// due returns the age under which entries are to be rechecked now.
func (p *pacer) due(now time.Time) (age time.Duration) {
	for i, pace := range paces {
		if now.Sub(p[i]).Abs() >= pace.every { // the clock may have been set back
			p[i], age = now, pace.age
		}
	}
	return age
}

// A reviser is a History that can tell cheaply whether it has changed. A
// *reader.Reader is one.
type reviser interface {
	Revision(context.Context) (int64, error)
}

// A prompter asks for the last day's entries to be rechecked ahead of their pace,
// because the history has changed.
type prompter struct {
	revision int64
	upToDate bool // the entries have been rechecked since the history had that revision

	restsFrom time.Time
	rest      time.Duration
}

// due reports whether the history may have changed. Then call done.
func (p *prompter) due(ctx context.Context, history confirm.History, now time.Time) bool {
	if now.Sub(p.restsFrom).Abs() < p.rest {
		return false
	}
	r, ok := history.(reviser)
	if !ok {
		return true
	}
	revision, err := r.Revision(ctx)
	if err != nil || p.upToDate && revision == p.revision {
		return false // the paced rechecks report a history that cannot be read
	}
	p.revision, p.upToDate = revision, false
	return true
}

// done notes that n entries were rechecked from now on. The rest that follows
// grows with the cube of n, so that more entries do not cost more in a day: it is
// 3 s for 100 of them and 81 s for 300. For 1,000 it is longer than their pace.
func (p *prompter) done(now time.Time, n int, ok bool) {
	n = min(n, 1000)
	p.upToDate, p.restsFrom, p.rest = ok, now, time.Duration(n*n*n)*3*time.Microsecond
}
