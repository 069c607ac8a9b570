package messagestest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

// TestHistory checks a host's own [confirm.History]. It builds histories under
// the empty folder dir, opens each with open, and returns an error for every
// case in which a check comes to the wrong verdict. It closes a History that
// is an [io.Closer].
func TestHistory(ctx context.Context, dir string, open func(path string) confirm.History) error {
	var errs []error
	for i, c := range contract {
		if err := c.run(ctx, filepath.Join(dir, fmt.Sprint(i)), open); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	return errors.Join(errs...)
}

// A contractCase sends "hi" to a person whose chat already holds a delivered
// "hi". One row then appears: a delivered "hi" in that chat, unless changed.
type contractCase struct {
	name   string
	change func(*Row)
	chat   *Chat          // another chat, which gets the row instead
	edited bool           // the row is edited and fails during the check
	want   confirm.Status // if not Unconfirmed
	reason confirm.Reason // if not NoMatchingRow
}

const (
	contractTyped  = "(202) 555-0101"
	contractStored = "+12025550101"
)

var contract = []contractCase{
	{name: "a delivered row", want: confirm.Delivered},
	{name: "a sent row", change: func(r *Row) { r.Delivered = false }, want: confirm.Sent},
	{name: "a failed row", change: func(r *Row) { r.ErrorCode = 22 }, want: confirm.NotDelivered},
	{name: "a row in the person's SMS chat", chat: &Chat{Handles: []string{contractStored}, Service: "SMS"}, want: confirm.Delivered},
	{name: "a known row that changes", edited: true, want: confirm.NotDelivered},
	{name: "other text", change: func(r *Row) { r.Text = "hi there" }},
	{name: "an old row that syncs in", change: func(r *Row) { r.Date = start.Add(-time.Hour) }},
	{name: "an incoming row", change: func(r *Row) { r.From = contractStored }},
	{name: "a tapback", change: func(r *Row) { r.Kind = Tapback }},
	{name: "another person", chat: &Chat{Handles: []string{"+14155550101"}}},
	{name: "a group of that person alone", chat: &Chat{Handles: []string{contractStored}, Group: "iMessage;+;chat1"}},
	{name: "the number in two countries", chat: &Chat{Handles: []string{"+912025550101"}}, reason: confirm.AmbiguousRecipient},
}

func (c contractCase) run(ctx context.Context, dir string, open func(string) confirm.History) (err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	m, err := New(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	if err := m.Send(ctx, confirm.Message{To: contractStored, Text: "hi"}); err != nil {
		return err
	}
	checker := confirm.Checker{History: open(m.Path()), Clock: m}
	if closer, ok := checker.History.(io.Closer); ok {
		defer func() { err = errors.Join(err, closer.Close()) }()
	}
	r, err := checker.Send(ctx, confirm.Message{To: contractTyped, Text: "hi"},
		func(context.Context, confirm.Message) error { return c.write(m) })
	if err = errors.Join(err, r.SendErr); err != nil {
		return err
	}
	if c.want == "" {
		c.want = confirm.Unconfirmed
		if c.reason == "" {
			c.reason = confirm.NoMatchingRow
		}
	}
	if r.Status != c.want || r.Reason != c.reason {
		return errors.Join(fmt.Errorf("got %q %q, want %q %q", r.Status, r.Reason, c.want, c.reason), r.HistoryErr)
	}
	return nil
}

func (c contractCase) write(m *Messages) error {
	if c.chat == nil {
		c.chat = &Chat{Handles: []string{contractStored}}
	}
	chat, err := m.AddChat(*c.chat)
	if err != nil {
		return err
	}
	row := Row{Chats: []ChatID{chat}, Text: "hi", State: State{Sent: true, Delivered: true}}
	if c.change != nil {
		c.change(&row)
	}
	id, err := m.AddRow(row)
	if c.edited {
		m.schedule(time.Second/2, func() error {
			return m.UpdateRow(id, Row{Text: "edited", Date: start.Add(time.Hour), State: State{ErrorCode: 22}})
		})
	}
	return err
}
