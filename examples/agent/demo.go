package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// hangsFor is the demo's only real wait: time enough to cancel or kill a send.
const hangsFor = 30 * time.Second

// A part is what the stand-in does with messages to one number.
type part struct {
	number, shows     string
	script            messagestest.Script
	hangs, answersSMS bool
}

// The first part also plays everyone else.
var cast = []part{
	{number: "+14155550101", shows: "delivered, like any recipient not listed here", script: messagestest.Delivered()},
	{number: "+14155550102", shows: "sent: the phone is off", script: messagestest.Offline()},
	{number: "+14155550103", shows: "not_delivered, although Messages says OK", script: messagestest.Failed()},
	{number: "+14155550104", shows: "sent by SMS, after iMessage has failed", script: messagestest.SMSFallback()},
	{number: "+14155550105", shows: "delivered, although the send times out", script: messagestest.Hung()},
	{number: "+14155550106", shows: "unconfirmed: Messages says OK and records nothing"},
	{number: "+14155550107", shows: "not_sent: Messages refuses it",
		script: messagestest.Script{Err: fmt.Errorf("%w: the demo refuses this number: use another", confirm.ErrNotSent)}},
	{number: "+14155550108", shows: "delivered, but the call hangs for 30 seconds, so that it can be cancelled or killed",
		script: messagestest.Delivered(), hangs: true},
	{number: "+14155550109", shows: "delivered and read, and answers", script: readAndAnswered()},
	{number: "+14155550110", shows: "has no iMessage: not_delivered at first, then sent by SMS, and answers that",
		script: messagestest.NoIMessage(), answersSMS: true},
}

// answerAfter falls within a send's check, so that the answer is in the history
// by the time that a server could be restarted.
const answerAfter = 500 * time.Millisecond

func readAndAnswered() messagestest.Script {
	s := messagestest.Delivered()
	s.Steps = append(s.Steps, messagestest.Step{After: answerAfter, State: messagestest.State{Sent: true, Delivered: true, Read: true}})
	s.Answers = []messagestest.Answer{{After: answerAfter, Tapback: "like"}, {After: answerAfter, Text: "See you there!", Inline: true}}
	return s
}

// people are the demo's Contacts.
var people = []messagestest.Card{
	{First: "Mom", Mobile: "+14155550109"},
	{First: "Alex", Last: "Kim", Mobile: "+14155550111"},
	{First: "Alex", Last: "Rivera", Mobile: "+14155550112"},
}

func demoInstructions() string {
	lines := []string{"This is a demo: Messages and Contacts are stand-ins, and nobody is texted. " +
		`"Mom" is +14155550109, and two people are called "Alex". The recipient decides the outcome.`}
	for _, p := range cast {
		lines = append(lines, p.number+": "+p.shows)
	}
	return strings.Join(lines, "\n")
}

// A demo sends through the stand-in, by the recipient's part.
type demo struct {
	log      *slog.Logger
	mu       sync.Mutex // keeps a script with its send
	messages *messagestest.Messages
	history  *reader.Reader
	library  string // the folder of its Contacts
}

func (s *server) openDemo(ctx context.Context, dir string) (*demo, error) {
	m, err := messagestest.New(dir)
	if err != nil {
		return nil, err
	}
	d := &demo{log: s.log, messages: m, history: reader.New(m.Path()), library: filepath.Join(dir, "Library")}
	s.onClose(func() error { return errors.Join(d.history.Close(), m.Close()) })
	newest, err := d.history.Baseline(ctx)
	if err == nil && newest == 0 {
		err = d.beginHistory(filepath.Join(dir, "Attachments"))
	}
	return d, cmp.Or(err, messagestest.WriteContacts(d.library, people...))
}

// beginHistory adds a direct chat, and a group with a picture.
func (d *demo) beginHistory(attachments string) error {
	cover := image.NewPaletted(image.Rect(0, 0, 60, 90), color.Palette{color.RGBA{R: 200, A: 255}})
	var file bytes.Buffer
	return errors.Join(
		png.Encode(&file, cover), os.MkdirAll(attachments, 0o700), os.WriteFile(filepath.Join(attachments, "cover.png"), file.Bytes(), 0o600),
		d.receive(messagestest.Chat{Handles: []string{cast[0].number}}, messagestest.Row{Text: "Are we still on for lunch?"}),
		d.receive(messagestest.Chat{Handles: []string{cast[1].number, cast[0].number}, Group: "iMessage;+;chat100", Name: "Book club"},
			messagestest.Row{Text: "Who has read chapter three?", Files: []string{"cover.png"}, Folder: attachments}))
}

// receive starts a chat with a message from its first member.
func (d *demo) receive(c messagestest.Chat, r messagestest.Row) error {
	id, err := d.messages.AddChat(c)
	if err == nil {
		r.Chats, r.From = []messagestest.ChatID{id}, c.Handles[0]
		_, err = d.messages.AddRow(r)
	}
	return err
}

func (*demo) services(context.Context) ([]string, error) { return []string{"iMessage", "SMS"}, nil }

func (d *demo) send(ctx context.Context, m confirm.Message) error {
	route, err := d.history.Route(ctx, m) // as applescript.Sender does
	if err != nil {
		return fmt.Errorf("%w: %w", confirm.ErrNotSent, err)
	}
	m.Service = route.Service
	p, listed := partOf(m.To)
	if listed {
		m.To = p.number // Messages stores a number in full
	}
	if p.answersSMS && m.Service == "SMS" {
		p.script.Answers = []messagestest.Answer{{After: answerAfter, Text: "Got it, thanks."}}
	}
	d.mu.Lock()
	d.messages.Next(p.script)
	err = d.messages.Send(ctx, m)
	d.mu.Unlock()
	if err != nil || !p.hangs {
		return err
	}
	d.log.Info("the stand-in hangs", "for", hangsFor)
	ctx, cancel := context.WithTimeout(ctx, hangsFor)
	defer cancel()
	<-ctx.Done()
	return ctx.Err()
}

func partOf(recipient string) (p part, listed bool) {
	for _, p := range cast {
		if handle.Same(recipient, p.number, 0) {
			return p, true
		}
	}
	return cast[0], false
}
