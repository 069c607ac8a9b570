package messagestest

import (
	"cmp"
	"errors"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

// An Answer is what a recipient writes back to a send.
type Answer struct {
	After time.Duration // from the call of Send
	From  string        // default: the recipient, or a group's first member

	// Alias is another address of the person, such as their email address. The answer
	// then comes from there, in that address's own chat, and Messages links the two.
	Alias string

	Text    string
	Inline  bool   // the text is a reply in the send's thread
	Tapback string // in place of a text: the Kind of a [Reaction] to the send

	// These count from the answer. Zero means at once for the join, and never for the others.
	JoinAfter   time.Duration // until then its row is in no chat
	EditAfter   time.Duration // then its text becomes EditTo
	UnsendAfter time.Duration
	EditTo      string
}

// Answered is a message that arrives at once, and that the recipient reads and
// answers with text 20 seconds later.
func Answered(text string) Script { return answered(Answer{Text: text}) }

// TappedBack is like [Answered] with a tapback, such as "like", for the answer.
func TappedBack(kind string) Script { return answered(Answer{Tapback: kind}) }

func answered(a Answer) Script {
	a.After = 20 * time.Second
	s := Delivered()
	s.Steps = append(s.Steps, Step{After: a.After, State: State{Sent: true, Delivered: true, Read: true}})
	s.Answers = []Answer{a}
	return s
}

// answer writes an answer to a part. If that has no row, only a plain text can answer it.
func (m *Messages) answer(p *part, a Answer) error {
	var (
		id   RowID
		chat ChatID
	)
	err := m.write(func(w *writer) {
		if p.row == 0 && (a.Inline || a.Tapback != "") {
			w.fail(errors.New("an answer refers to a send that has no row yet: give the answer a later After"))
		}
		service := cmp.Or(w.text("SELECT service FROM message WHERE ROWID = ?", p.row), p.of.Service, "iMessage")
		chat = w.route(p.of, service)
		member := w.text(`
			SELECT handle.id FROM chat_handle_join j JOIN handle ON handle.ROWID = j.handle_id
			WHERE j.chat_id = ? ORDER BY j.ROWID`, chat)
		r := Row{From: cmp.Or(a.From, member), Date: w.now, Text: a.Text, State: State{Service: service}}
		if a.Alias != "" {
			chat = w.route(confirm.Message{To: a.Alias}, "iMessage")
			w.link(r.From, a.Alias)
			r.From, r.Service = a.Alias, "iMessage"
		}
		if a.JoinAfter <= 0 {
			r.Chats = []ChatID{chat}
		}
		if r.From == "" {
			w.fail(errors.New("the group has nobody who could answer: add it with its members, or set the answer's From"))
		}
		if a.Inline {
			r.ReplyTo = p.row
		}
		if a.Tapback != "" {
			r.Reaction = Reaction{To: p.row, Kind: a.Tapback}
		}
		id = w.addRow(r)
	})
	later := func(d time.Duration, do func() error) {
		if d > 0 && err == nil {
			m.schedule(d, do)
		}
	}
	later(a.JoinAfter, func() error { return m.Join(id, chat) })
	later(a.EditAfter, func() error { return m.Edit(id, a.EditTo) })
	later(a.UnsendAfter, func() error { return m.Unsend(id) })
	return err
}
