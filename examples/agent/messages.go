package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/applescript"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/receipt"
)

// outboxChat holds every entry, so that a send can be looked up in a later run.
const outboxChat = "agent"

// onlyMessages is in the description of each tool for Messages.
const onlyMessages = "This is for Apple Messages alone. Another app, such as WhatsApp or Slack, is read with " +
	snapshotName + ", where that is offered."

// A messagesApp is Apple Messages, or the stand-in for it.
type messagesApp struct {
	history    *reader.Reader
	sender     confirm.SendFunc
	clock      confirm.Clock
	mayControl func(context.Context) error // returns why the sender cannot work, or nil
}

// messages is what the tools for Messages share.
type messages struct {
	messagesApp
	outbox *outbox.Outbox
	marks  marks
}

func (s *server) offerMessages(ctx context.Context, dir string, demo bool) error {
	app, err := s.openApp(ctx, dir, demo)
	if err != nil {
		return err
	}
	store, err := receipt.Open(ctx, filepath.Join(dir, "outbox.db"))
	if err != nil {
		return err
	}
	s.onClose(store.Close)
	if err := store.PutChat(ctx, outboxChat); err != nil {
		return err
	}
	checker := &confirm.Checker{History: app.history, Clock: app.clock, Patience: patience}
	box, err := outbox.New(ctx, store, checker, app.sender, outbox.Options{})
	if err != nil {
		return err
	}
	s.recheckPending(ctx, box)

	marks, err := openMarks(ctx, store.DB())
	if err != nil {
		return err
	}
	m := messages{app, box, marks}
	return errors.Join(m.sendTool().offer(s), m.statusTool().offer(s), m.waitTool().offer(s),
		m.chatsTool().offer(s), m.historyTool().offer(s), m.messageSearchTool().offer(s))
}

func (s *server) openApp(ctx context.Context, dir string, demo bool) (messagesApp, error) {
	if demo {
		return s.openDemo(ctx, dir)
	}
	path, err := reader.DefaultPath()
	if err != nil {
		return messagesApp{}, err
	}
	return s.openMessages(ctx, path), nil
}

// openMessages sets up the real Messages, whose history is at path.
func (s *server) openMessages(ctx context.Context, path string) messagesApp {
	history := reader.New(path)
	s.onClose(history.Close)
	// Access can be granted while the server runs, so this is no reason to stop.
	if _, err := history.Probe(ctx); err != nil {
		s.log.Warn("the history cannot be read, and until it can nothing is sent", "error", err)
	}
	sender := applescript.Sender{Router: history}
	permission := &automation{life: ctx, services: sender.Services}
	return messagesApp{history: history, sender: sender.Send, clock: clock.System{}, mayControl: permission.check}
}

// recheckPending resolves what an earlier run left unconfirmed. An entry that it
// cannot resolve goes on guarding its message, so the server starts regardless.
func (s *server) recheckPending(ctx context.Context, box *outbox.Outbox) {
	pending, err := box.Pending(ctx)
	if err != nil {
		s.log.Warn("not every unconfirmed send could be listed", "error", err)
	}
	for _, p := range pending {
		if e, err := box.Recheck(ctx, p.Chat, p.ID); err != nil {
			s.log.Warn("recheck failed", "id", p.ID, "error", err)
		} else {
			s.log.Info("rechecked", "id", e.ID, "status", e.Result.Status)
		}
	}
}
