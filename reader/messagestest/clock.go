package messagestest

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/clock"
)

var _ confirm.Clock = (*Messages)(nil)

type event struct {
	at time.Time
	do func() error
}

// Now returns the stand-in's time.
func (m *Messages) Now() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.nowLocked()
}

func (m *Messages) nowLocked() time.Time {
	if m.live {
		return time.Now()
	}
	return m.now
}

// After arranges for f to run inside the Sleep that takes the clock d past now.
// Functions that are due together run in the order given. After [NewLive], f
// runs when d has passed, on another goroutine.
func (m *Messages) After(d time.Duration, f func()) {
	m.schedule(d, func() error { f(); return nil })
}

func (m *Messages) schedule(d time.Duration, do func() error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := event{m.nowLocked().Add(d), do}
	i := sort.Search(len(m.events), func(i int) bool { return m.events[i].at.After(e.at) })
	m.events = slices.Insert(m.events, i, e)
	if m.live {
		time.AfterFunc(d, m.runDue)
	}
}

// Sleep moves the clock on by d at once, and on the way runs what falls due.
// It stops there if the context ends or the history cannot be written.
// After [NewLive], it really waits.
func (m *Messages) Sleep(ctx context.Context, d time.Duration) error {
	if m.live {
		return clock.System{}.Sleep(ctx, d)
	}
	until := m.Now().Add(d)
	for ctx.Err() == nil {
		do := m.advance(until)
		if do == nil {
			return nil
		}
		if err := do(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// advance moves the clock to the next event due by until and returns it, or
// else to until.
func (m *Messages) advance(until time.Time) (do func() error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.events) > 0 && !m.events[0].at.After(until) {
		until, do = m.events[0].at, m.events[0].do
		m.events = m.events[1:]
	}
	if until.After(m.now) {
		m.now = until
	}
	return do
}

// runDue runs the events of a live stand-in that have fallen due. One goroutine
// at a time does so, to keep them in order.
func (m *Messages) runDue() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.running {
		return
	}
	m.running = true
	for len(m.events) > 0 && !m.events[0].at.After(time.Now()) {
		do := m.events[0].do
		m.events = m.events[1:]
		m.mu.Unlock()
		err := do()
		m.mu.Lock()
		m.stepErr = cmp.Or(m.stepErr, err)
	}
	m.running = false
}
