package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/confirm/sendtool"
	"github.com/sendproof/sendproof/receipt"
)

const (
	// outboxChat holds every entry, so that a send can be looked up in a later run.
	outboxChat = "agent"

	// patience lets a check see an iMessage fail, which can take over 20 s.
	patience = 30 * time.Second
)

// messages is what the tools for Messages share.
type messages struct {
	mac
	outbox  *outbox.Outbox
	sending sendtool.Tools
	maySend func(context.Context) error // returns why no send can work, or nil
}

func (s *server) offerMessages(ctx context.Context, o options) error {
	dir, err := s.stateDir(o)
	if err != nil {
		return err
	}
	m := &messages{}
	if m.mac, err = s.openMac(ctx, o, dir); err != nil {
		return err
	}
	if _, err := m.history.Probe(ctx); err != nil {
		s.log.Warn("the history cannot be read, and until it can nothing is sent: run agent doctor", "error", err)
	}
	store, err := receipt.Open(ctx, filepath.Join(dir, "outbox.db"))
	if err != nil {
		return err
	}
	s.onClose(store.Close)
	if err := store.PutChat(ctx, outboxChat); err != nil {
		return err
	}
	checker := &confirm.Checker{History: m.history, Clock: m.clock, Patience: patience}
	if m.outbox, err = outbox.New(ctx, store, checker, m.sender, outbox.Options{}); err != nil {
		return err
	}
	if err := s.startFollowing(ctx, store, m.mac); err != nil {
		return err
	}
	m.sending = sendtool.Tools{Outbox: m.outbox, Directory: m, Router: m.history, Chat: outboxChat}
	m.maySend = (&automation{life: ctx, services: m.services}).check
	if o.readOnly() {
		m.maySend = func(context.Context) error { return errReadOnly }
	}
	return errors.Join(
		m.sendTool().offer(s), m.batchTool().offer(s), m.statusTool().offer(s), m.waitTool().offer(s), m.contactTool().offer(s),
		m.chatsTool().offer(s), m.historyTool().offer(s), m.messageSearchTool().offer(s), m.attachmentTool().offer(s))
}
