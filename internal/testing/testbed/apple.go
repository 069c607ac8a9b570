package testbed

import (
	"database/sql"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// A MacOS is a release whose schema is among the samples.
type MacOS string

// AllMacOS lists them, oldest first.
var AllMacOS = []MacOS{"13", "15", "26", "27"}

var sampleOf = map[MacOS]string{
	"13": "messages/ventura.db", "15": "messages/sequoia.db", "26": "current/macos-26.db", "27": "current/macos-27.db",
}

// Open returns a Bed on an empty history in Apple's own schema. It skips the test
// if the samples are absent.
func (m MacOS) Open(t testing.TB) *Bed {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "chat.db"), m.emptyHistory(t), 0o600); err != nil {
		t.Fatal(err)
	}
	return open(t, dir, messagestest.New)
}

var emptyHistories sync.Map // of files' bytes, by MacOS

func (m MacOS) emptyHistory(t testing.TB) []byte {
	if data, ok := emptyHistories.Load(m); ok {
		return data.([]byte)
	}
	b, path := &Bed{T: t}, filepath.Join(t.TempDir(), "chat.db")
	b.Must(os.WriteFile(path, samples.Read(t, sampleOf[m]), 0o600))
	db, err := sqlite.Open(path, "_pragma=synchronous(OFF)")
	b.Must(err)
	runEach(b, db, `
		SELECT 'DROP TRIGGER ' || name FROM sqlite_schema -- that call functions which only Messages has
		WHERE type = 'trigger' AND (sql LIKE '%attachment_path(%' OR sql LIKE '%_plugin(%' OR sql LIKE '%_chat(%')
		UNION ALL
		SELECT 'DELETE FROM ' || value FROM json_each('["chat", "message", "handle", "attachment", "chat_message_join",
			"chat_handle_join", "message_attachment_join", "sqlite_sequence"]')`)
	b.Must(db.Close())
	data, err := os.ReadFile(path)
	b.Must(err)
	emptyHistories.Store(m, data)
	return data
}

// runEach runs the statements that a query gives.
func runEach(b *Bed, db *sql.DB, query string) {
	rows, err := db.Query(query)
	statements, err := sqlite.Collect(rows, err, sqlite.One[string])
	b.Must(err)
	for _, statement := range statements {
		_, err := db.Exec(statement)
		b.Must(err)
	}
}

// EachRecentSchema runs f on a new Bed in the stand-in's current schema, and in
// Apple's for macOS 26 and 27. A schema makes no difference to a data race, so
// under the race detector the first will do.
func EachRecentSchema(t *testing.T, f func(*testing.T, *Bed)) {
	t.Run("current", func(t *testing.T) { f(t, New(t)) })
	if !RaceDetector {
		t.Run("26", func(t *testing.T) { f(t, MacOS("26").Open(t)) })
		t.Run("27", func(t *testing.T) { f(t, MacOS("27").Open(t)) })
	}
}

// EachSchema is like EachRecentSchema, with the schemas of macOS 10.11 and 15 too.
func EachSchema(t *testing.T, f func(*testing.T, *Bed)) {
	EachRecentSchema(t, f)
	if !RaceDetector {
		t.Run("legacy", func(t *testing.T) { f(t, Legacy(t)) })
		t.Run("15", func(t *testing.T) { f(t, MacOS("15").Open(t)) })
	}
}
