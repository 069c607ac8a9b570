package main

import (
	"context"
	"sync"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/receipt"
)

// startFollowing keeps the stored sends up to date while the server runs, also those
// that an earlier run left unconfirmed. So a result outlasts its row in Messages.
func (s *server) startFollowing(ctx context.Context, store *receipt.Store, m mac) error {
	box, err := outbox.New(ctx, store, &confirm.Checker{History: m.history, Clock: unhurried{m.clock}}, m.sender, outbox.Options{})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	following.Go(func() {
		lastFailure := "" // which may come at every round
		for e, err := range box.Follow(ctx, 0) {
			if err != nil && err.Error() != lastFailure {
				lastFailure = err.Error()
				s.log.Warn("sends cannot be followed", "error", err)
			} else if err == nil && m.clock.Now().Sub(e.Started) < 24*time.Hour {
				s.log.Info("followed", "id", e.ID, "status", e.Result.Status)
			}
		}
	})
	s.onClose(func() error {
		cancel()
		following.Wait()
		return nil
	})
	return nil
}

// unhurried is a clock that really sleeps. The demo's jumps ahead, and a loop that
// never ends would run it through weeks in a moment.
type unhurried struct{ confirm.Clock }

func (unhurried) Sleep(ctx context.Context, d time.Duration) error {
	return clock.System{}.Sleep(ctx, d)
}
