package window

import (
	"context"
	"sync"
)

// turns lets one read at a time at each process. Otherwise one would turn the
// switch off under another, or take it for the person's and leave it on.
type turns struct {
	mu   sync.Mutex
	busy map[int]chan struct{} // by pid; closed when the turn ends
}

func (t *turns) take(ctx context.Context, pid int) (end func(), err error) {
	for {
		ended, mine := t.try(pid)
		if mine {
			return func() {
				t.mu.Lock()
				defer t.mu.Unlock()
				delete(t.busy, pid)
				close(ended)
			}, nil
		}
		select {
		case <-ended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (t *turns) try(pid int) (ended chan struct{}, mine bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if ended, ok := t.busy[pid]; ok {
		return ended, false
	}
	if t.busy == nil {
		t.busy = map[int]chan struct{}{}
	}
	t.busy[pid] = make(chan struct{})
	return t.busy[pid], true
}
