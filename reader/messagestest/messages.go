// Package messagestest is a stand-in for Apple Messages, for tests that run
// anywhere and never sleep.
//
// A [Messages] is a sender, a clock and a history in one. Its history is a real
// SQLite file in the shape of chat.db, so a test reads it with the real reader.
// Each send follows a [Script], and time passes only in [Messages.Sleep], so give
// the stand-in to the Checker as its Clock. For a host that keeps the computer's
// clock, also under testing/synctest, use [NewLive].
//
// [WriteContacts] stands in for Contacts.
//
// The scripts follow public reports of what Messages writes. None has been
// compared with a Mac by this project.
package messagestest

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
)

// start is what the clock of a new history reads.
var start = time.Date(2026, time.January, 15, 9, 0, 0, 0, time.UTC)

// Messages is a stand-in for the Messages app. It is a [confirm.Clock], and its
// Send is a [confirm.SendFunc]. It is safe for concurrent use.
type Messages struct {
	path   string
	db     *sql.DB
	legacy bool // the schema of macOS 10.11
	live   bool // on the computer's clock

	mu      sync.Mutex
	now     time.Time
	events  []event // in order of time
	running bool    // a goroutine is in runDue
	stepErr error   // the first error of a step that runDue ran
	scripts []Script
	calls   []confirm.Message
}

// New creates the history chat.db in the existing folder dir, in the schema of a
// current macOS. If the file is there already it is used as it is, so that a
// test can restart its host: never name a folder with a history that matters.
// Only the history survives a restart. Queued scripts do not, nor do steps and
// answers that were not yet due.
//
// The clock starts at 2026-01-15 09:00 UTC, or at the history's newest date if
// that is later.
func New(dir string) (*Messages, error) { return open(dir, legacySchema+currentColumns) }

// NewLegacy is like [New] with the schema of macOS 10.11, where dates count
// whole seconds, bodies are in the text column too, and there are no tapbacks.
func NewLegacy(dir string) (*Messages, error) { return open(dir, legacySchema) }

// NewLive is like [New] on the computer's clock, which under testing/synctest is
// the bubble's. Steps happen by themselves as time passes, and a Checker needs
// no Clock. In a bubble, close it and its readers before the bubble ends.
func NewLive(dir string) (*Messages, error) {
	m, err := New(dir)
	if err == nil {
		m.live = true
	}
	return m, err
}

func open(dir, schema string) (*Messages, error) {
	m := &Messages{path: filepath.Join(dir, "chat.db"), now: start}
	var err error
	if m.db, err = sqlite.Open(m.path, "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(OFF)"); err == nil {
		m.db.SetMaxOpenConns(1)
		if err = m.prepare(schema); err != nil {
			err = errors.Join(err, m.db.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("messagestest: open a history in %s, which must be a writable folder: %w", dir, err)
	}
	return m, nil
}

func (m *Messages) prepare(schema string) error {
	if err := sqlite.UseWAL(m.db); err != nil {
		return err
	}
	return m.write(func(w *writer) {
		if w.number("SELECT count(*) FROM sqlite_schema") == 0 {
			w.exec(schema)
		}
		m.legacy = w.number("SELECT count(*) FROM pragma_table_info('message') WHERE name = 'associated_message_type'") == 0
		if newest := chatdb.Time(w.number("SELECT max(date) FROM message")); newest.After(m.now) {
			m.now = newest
		}
	})
}

// Path returns the path of the history, for reader.New.
func (m *Messages) Path() string { return m.path }

// Close closes the history and leaves the file. Steps and answers that are not
// yet due never happen. After [NewLive], it also returns the first error of a
// step that ran by itself.
func (m *Messages) Close() error {
	m.mu.Lock()
	m.events = nil
	err := m.stepErr
	m.mu.Unlock()
	return errors.Join(err, m.db.Close())
}
