package main

import (
	"context"
	"sync"
)

// An automation finds out whether macOS lets this program control Messages.
//
// The first time, macOS asks the person, and stores a prompt that goes unanswered
// as a denial. So the script that brings up the prompt must outlive the call that
// started it: a client gives up after 60 s, and a gate stops a run after 120 s.
type automation struct {
	life     context.Context                         // the server's
	services func(context.Context) ([]string, error) // applescript.Sender.Services

	mu     sync.Mutex
	latest *inquiry
}

// An inquiry is one call of services.
type inquiry struct {
	done chan struct{}
	err  error // set before done is closed
}

// check returns nil if the permission has been given. It waits for the answer
// as long as ctx lets it.
func (a *automation) check(ctx context.Context) error {
	q := a.inquire()
	select {
	case <-q.done:
	case <-ctx.Done():
		return refuse(codeAutomationPending, "Messages has not answered yet. If macOS asks whether this app may control Messages, "+
			"the person should allow that. Then call again.")
	}
	if q.err != nil {
		return refuse(codeAutomationFailed, q.err.Error())
	}
	return nil
}

// inquire starts an inquiry, unless one is under way or has succeeded.
func (a *automation) inquire() *inquiry {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.latest == nil || a.latest.hasFailed() {
		q := &inquiry{done: make(chan struct{})}
		a.latest = q
		go func() {
			defer close(q.done)
			_, q.err = a.services(a.life)
		}()
	}
	return a.latest
}

func (q *inquiry) hasFailed() bool {
	select {
	case <-q.done:
		return q.err != nil
	default:
		return false
	}
}
