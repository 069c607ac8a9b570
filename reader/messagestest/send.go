package messagestest

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/internal/ticket"
)

// Next queues scripts, one for each coming send. Sends without one are
// delivered.
func (m *Messages) Next(scripts ...Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts = append(m.scripts, scripts...)
}

// Calls returns every message that Send was given, in order.
func (m *Messages) Calls() []confirm.Message {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.calls)
}

var errOtherClock = fmt.Errorf("messagestest: %w: the stand-in keeps its own time, and the Checker has no Clock: "+
	"set the Checker's Clock to the stand-in, or use NewLive", confirm.ErrNotSent)

// Send plays the next script for msg. The text and each file get a row of
// their own, in the recipient's chat for the row's service, which is created
// if there is none. Like Messages, it goes on after the context has ended.
//
// Under a Checker with no Clock, whose check could never find the rows, it
// refuses the message and says so. See [NewLive].
func (m *Messages) Send(ctx context.Context, msg confirm.Message) error {
	if clock.IsOnSystem(ctx) && time.Since(m.Now()).Abs() > ticket.Late {
		return errOtherClock
	}
	script := m.take(msg)
	all := parts(msg, script)
	for _, p := range all {
		for _, step := range p.steps {
			at := m.Now().Add(max(step.After, 0))
			if err := m.nowOrAfter(step.After, func() error { return m.play(p, step, at) }); err != nil {
				return err
			}
		}
	}
	for _, a := range script.Answers {
		if len(all) == 0 {
			break
		}
		if err := m.nowOrAfter(a.After, func() error { return m.answer(all[0], a) }); err != nil {
			return err
		}
	}
	if script.Takes > 0 {
		if err := m.Sleep(ctx, script.Takes); err != nil {
			return err
		}
	}
	return script.Err
}

func (m *Messages) nowOrAfter(d time.Duration, do func() error) error {
	if d <= 0 {
		return do()
	}
	m.schedule(d, do)
	return nil
}

func (m *Messages) take(msg confirm.Message) Script {
	m.mu.Lock()
	defer m.mu.Unlock()
	msg.Files = slices.Clone(msg.Files)
	m.calls = append(m.calls, msg)
	if len(m.scripts) == 0 {
		return Delivered()
	}
	script := m.scripts[0]
	m.scripts = m.scripts[1:]
	if script.SMSSteps != nil && strings.EqualFold(msg.Service, chatdb.SMS) {
		script.Steps = script.SMSSteps
	}
	return script
}

// A part is a share of a message that has rows of its own.
type part struct {
	of      confirm.Message
	content Row
	steps   []Step

	// These are touched only inside a write.
	row    RowID // the latest
	joined bool  // to its chat
}

func parts(msg confirm.Message, s Script) []*part {
	var all []*part
	words, link := msg.Text, ""
	if s.LinkSteps != nil {
		words, link = cutLink(msg.Text)
	}
	if words != "" {
		all = append(all, &part{of: msg, content: Row{Text: words}, steps: s.Steps})
	}
	if link != "" {
		all = append(all, &part{of: msg, content: Row{Text: link}, steps: s.LinkSteps})
	}
	if s.FileSteps == nil {
		s.FileSteps = s.Steps
	}
	for _, path := range msg.Files {
		all = append(all, &part{of: msg, content: Row{Files: []string{filepath.Base(path)}}, steps: s.FileSteps})
	}
	return all
}

// cutLink takes a link off the end of text, or else off its start.
func cutLink(text string) (words, link string) {
	text = strings.TrimSpace(text)
	fields := strings.Fields(text)
	isLink := func(s string) bool { return strings.HasPrefix(s, "http://") || strings.HasPrefix(s, "https://") }
	switch n := len(fields); {
	case n > 0 && isLink(fields[n-1]):
		return strings.TrimSpace(strings.TrimSuffix(text, fields[n-1])), fields[n-1]
	case n > 0 && isLink(fields[0]):
		return strings.TrimSpace(strings.TrimPrefix(text, fields[0])), fields[0]
	}
	return text, ""
}

func (m *Messages) play(p *part, step Step, now time.Time) error {
	step.Service = cmp.Or(step.Service, p.of.Service, "iMessage")
	return m.write(func(w *writer) {
		if p.row == 0 || step.NewRow {
			r := p.content
			r.Date = now
			p.row, p.joined = w.addRow(r), false
		}
		switch {
		case p.joined:
		case step.Place == InChat:
			w.join(p.row, w.route(p.of, step.Service))
			p.joined = true
		case step.Place == HandleOnly:
			w.address(p.row, w.route(p.of, step.Service))
		}
		if step.NewDate {
			w.setDate(p.row, now)
		}
		w.setState(p.row, step.State)
	})
}
