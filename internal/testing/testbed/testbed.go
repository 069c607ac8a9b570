// Package testbed wires the stand-in Messages to the real reader for this
// module's tests, and fails the test on any error of the stand-in.
package testbed

import (
	"database/sql"
	"testing"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// A Bed is one history, with everything needed to write and check it.
type Bed struct {
	*messagestest.Messages
	T       testing.TB
	Reader  *reader.Reader
	Checker *confirm.Checker
	Legacy  bool // the schema of macOS 10.11
}

// New returns a Bed on an empty history in the stand-in's current schema.
func New(t testing.TB) *Bed { return open(t, t.TempDir(), messagestest.New) }

// Live is like New on the computer's clock, with a Checker that has no Clock.
func Live(t testing.TB) *Bed {
	b := open(t, t.TempDir(), messagestest.NewLive)
	b.Checker.Clock = nil
	return b
}

// Legacy returns a Bed on an empty history in the schema of macOS 10.11.
func Legacy(t testing.TB) *Bed {
	b := open(t, t.TempDir(), messagestest.NewLegacy)
	b.Legacy = true
	return b
}

func open(t testing.TB, dir string, create func(string) (*messagestest.Messages, error)) *Bed {
	t.Helper()
	m, err := create(dir)
	b := &Bed{Messages: m, T: t}
	b.Must(err)
	b.Reader = reader.New(m.Path())
	b.Checker = &confirm.Checker{History: b.Reader, Clock: m}
	t.Cleanup(func() {
		b.Must(b.Reader.Close())
		b.Must(m.Close())
	})
	return b
}

// Must ends the test if err is not nil.
func (b *Bed) Must(err error) {
	b.T.Helper()
	if err != nil {
		b.T.Fatal(err)
	}
}

// Chat adds a chat.
func (b *Bed) Chat(c messagestest.Chat) messagestest.ChatID {
	b.T.Helper()
	id, err := b.AddChat(c)
	b.Must(err)
	return id
}

// Direct adds an iMessage chat with one person.
func (b *Bed) Direct(address string) messagestest.ChatID {
	b.T.Helper()
	return b.Chat(messagestest.Chat{Handles: []string{address}})
}

// Row adds a row, joined to the given chats.
func (b *Bed) Row(r messagestest.Row, chats ...messagestest.ChatID) messagestest.RowID {
	b.T.Helper()
	r.Chats = chats
	id, err := b.AddRow(r)
	b.Must(err)
	return id
}

// DB returns a further connection to the history, for what the stand-in would
// never write.
func (b *Bed) DB() *sql.DB {
	b.T.Helper()
	db, err := sqlite.Open(b.Path(), "_pragma=busy_timeout(5000)&_pragma=synchronous(OFF)")
	b.Must(err)
	db.SetMaxOpenConns(1)
	b.T.Cleanup(func() { b.Must(db.Close()) })
	return db
}

// Exec runs SQL on the history.
func (b *Bed) Exec(query string, args ...any) {
	b.T.Helper()
	db := b.DB()
	_, err := db.Exec(query, args...)
	b.Must(err)
	b.Must(db.Close())
}
