package main

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
	"github.com/sendproof/sendproof/receipt"
)

// sendBehindItsBack sends under the ID "other", as another server would.
func (c *client) sendBehindItsBack(ctx context.Context, msg confirm.Message) (entry outbox.Entry) {
	c.t.Helper()
	c.edit(func(m *messagestest.Messages) {
		store, err := receipt.Open(c.t.Context(), c.file("outbox.db"))
		must(c.t, err)
		defer store.Close()
		history := reader.New(m.Path())
		defer history.Close()
		box, err := outbox.New(c.t.Context(), store, &confirm.Checker{History: history, Clock: m}, m.Send, outbox.Options{})
		must(c.t, err)
		entry, err = box.Send(ctx, outbox.Request{Chat: outboxChat, Caller: "test", ID: "other", Message: msg})
		if entry.Result.Status == "" {
			c.t.Fatal(err)
		}
	})
	return entry
}

func TestTheStatusOfACancelledSend(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	// No client could aim between the outbox's commit and its call of the sender.
	endsAtCommit := testbed.EndsWhen(context.Background(), func() bool {
		return len(c.column("outbox.db", "SELECT id FROM sendproof_outbox")) > 0
	})
	entry := c.sendBehindItsBack(endsAtCommit, confirm.Message{To: alice, Text: words})
	c.expect(verdict{Status: "cancelled", SafeToRetry: true}, statusName, object{"id": entry.ID})
	c.hasSent(0)
}

func TestStatusSeesALateRow(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	sent := c.expect(noRow, sendName, to(silent), once)
	c.addChat(messagestest.Chat{Handles: []string{silent}}, messagestest.Row{Text: words, State: messagestest.State{Sent: true, Delivered: true}})
	c.expect(delivered, statusName, object{"id": sent.ID})
}

func TestStatusWithoutAnID(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	menu := newFile(t, "menu.pdf")
	c.expect(delivered, sendName, object{"to": alice, "text": words, "files": []string{menu}}, once)
	for _, tc := range []struct {
		args object
		want verdict
	}{
		{to(alice), delivered},
		{object{"to": alice, "file": menu}, delivered},
		{object{"to": alice, "text": words, "file": "/tmp/never-sent.pdf"}, refused("invalid_tool_input")},
		{object{}, refused("invalid_tool_input")},
		{to(offline), refused("unknown_send")},
		{object{"chat": "iMessage;-;+14155550199", "text": words}, refused("unknown_send")}, // and not that there is no such chat
		{object{"id": "made-up"}, refused("unknown_send")},
	} {
		c.expect(tc.want, statusName, tc.args)
	}
	c.hasSent(2) // the text and the file have a row each
}

func TestStatusDoesNotVouchForAMessageThatIsOnlyAlike(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	const text = "see https://example.com/a"
	sent := c.expect(noRow, sendName, object{"to": silent, "text": text}, once)
	c.addChat(messagestest.Chat{Handles: []string{silent}}, messagestest.Row{Text: text, State: messagestest.State{Sent: true, Delivered: true}})
	c.expect(delivered, statusName, object{"id": sent.ID})
	c.expect(refused("unknown_send"), statusName, object{"to": silent, "text": "see https://example.com/b"})
}

func TestStatusTellsWhenAMessageWasRead(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	sent := c.expect(delivered, sendName, to(alice), once)
	readAt := func(args object) time.Time {
		var r confirm.Result
		must(t, json.Unmarshal(c.expect(delivered, statusName, args).JSON, &r))
		return r.ReadAt
	}
	equal(t, "before the receipt", time.Time{}, readAt(object{"id": sent.ID}))

	c.column("chat.db", "UPDATE message SET is_read = 1, date_read = date + 60e9 WHERE is_from_me")
	want := time.Date(2026, time.January, 15, 9, 1, 0, 0, time.UTC)
	equal(t, "by its id", want, readAt(object{"id": sent.ID}))
	equal(t, "by its text", want, readAt(to(alice)))
}

func TestStatusByTextOutlastsTheGuard(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	sent := c.expect(delivered, sendName, to("Mom"), once)
	c.stop()
	c.addChat(messagestest.Chat{Handles: []string{alice}}, messagestest.Row{From: alice, Text: "A year on", Date: time.Date(2027, time.January, 15, 9, 0, 0, 0, time.UTC)})

	c = start(t, setup{state: c.state}) // whose clock starts at the newest message
	for _, args := range []object{to("Mom"), to(answering), {"chat": "iMessage;-;" + answering, "text": words}} {
		equal(t, "the id", sent.ID, c.expect(delivered, statusName, args).ID)
	}
}

func TestASendIsKnownUnderEachAddressOnTheCard(t *testing.T) {
	t.Parallel()
	const email = "mom@example.com"
	c := start(t, setup{})
	must(t, messagestest.WriteContacts(c.file("Library"),
		messagestest.Card{First: "Mom", Mobile: alice, Addresses: []messagestest.Labeled{{Label: "home", Value: email}}}))
	sent := c.expect(delivered, sendName, to("Mom"), once)
	c.addChat(messagestest.Chat{Handles: []string{email}}, messagestest.Row{From: email, Text: "From my iPad", Date: time.Date(2026, time.January, 15, 9, 1, 0, 0, time.UTC)})

	equal(t, "the id", sent.ID, c.expect(delivered, statusName, to("Mom")).ID)
	card := c.expect(refused("approval_denied").after(delivered), sendName, to("Mom"), deny).Cards[0].Text
	equal(t, "the card tells of a repeat to the email", true, strings.Contains(card, "repeat") && strings.Contains(card, email))
	c.hasSent(1)
}
