package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/applescript"
	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
)

var errReadOnly = refuse(codeReadOnly, "This server was started with -db or -contacts, so it sends nothing.")

// A mac is Messages and Contacts, or the stand-ins for them.
type mac struct {
	history  *reader.Reader
	book     *contacts.Book
	clock    confirm.Clock
	sender   confirm.SendFunc
	services func(context.Context) ([]string, error) // as applescript.Sender's
}

// openMac reads no file, since access can be granted while the server runs. Only the
// demo uses dir.
func (s *server) openMac(ctx context.Context, o options, dir string) (m mac, err error) {
	var db, library string
	if o.demo {
		d, err := s.openDemo(ctx, dir)
		if err != nil {
			return m, err
		}
		db, library, m = d.messages.Path(), d.library, mac{clock: d.messages, sender: d.send, services: d.services}
	} else {
		var dbErr, libraryErr error
		db, dbErr = reader.DefaultPath()
		library, libraryErr = contacts.DefaultDir()
		if err := cmp.Or(dbErr, libraryErr); err != nil && !o.readOnly() {
			return m, err
		}
	}
	m.history = reader.New(cmp.Or(string(o.db), db))
	m.book = contacts.New(cmp.Or(string(o.contacts), library), m.history)
	s.onClose(func() error { return errors.Join(m.book.Close(), m.history.Close()) })
	if !o.demo {
		script := applescript.Sender{Router: m.history}
		m.clock, m.sender, m.services = clock.System{}, script.Send, script.Services
	}
	if o.readOnly() {
		m.sender = func(context.Context, confirm.Message) error {
			return fmt.Errorf("%w: %w", confirm.ErrNotSent, errReadOnly)
		}
	}
	return m, nil
}
