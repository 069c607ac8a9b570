package contacts_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/addressbook"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
	"github.com/sendproof/sendproof/reader/messagestest"
)

type (
	card    = messagestest.Card
	labeled = messagestest.Labeled
)

var (
	iCloud = messagestest.Account{ID: "A1B2-ICLOUD"}
	google = messagestest.Account{ID: "C3D4-GOOGLE"}
	child  = messagestest.Account{ID: "E5F6-CHILD", Child: true}
)

// pairs returns labels and values, which are given in turn.
func pairs(labelsAndValues ...string) (all []labeled) {
	for i := 0; i < len(labelsAndValues); i += 2 {
		all = append(all, labeled{Label: labelsAndValues[i], Value: labelsAndValues[i+1]})
	}
	return all
}

// me returns the card of an owner in the United States.
func me(relations ...string) card {
	return card{First: "Owen", Last: "Owner", Me: true, Mobile: "+14155550100", Relations: pairs(relations...)}
}

// A mac is a Library folder, and a Book on it.
type mac struct {
	*contacts.Book
	t       testing.TB
	library string
}

func newMac(t testing.TB, history *reader.Reader, cards ...card) *mac {
	return macIn(t, t.TempDir(), history, cards...)
}

func macIn(t testing.TB, library string, history *reader.Reader, cards ...card) *mac {
	m := &mac{contacts.New(library, history), t, library}
	t.Cleanup(func() { m.must(m.Close()) })
	m.write(cards...)
	return m
}

// appleMac is like newMac, with Apple's own schema in the Mac's store and in iCloud's.
func appleMac(t testing.TB, history *reader.Reader, cards ...card) *mac {
	m := &mac{t: t, library: t.TempDir()}
	for _, account := range []string{"", iCloud.ID} {
		store := addressbook.Store(account)
		m.must(os.MkdirAll(filepath.Dir(m.path(store)), 0o700))
		m.must(os.WriteFile(m.path(store), samples.Read(t, "contacts/macos-26.abcddb"), 0o600))
		m.exec(store, `CREATE TABLE stand_in (unused)`) // so that the stand-in writes to it
	}
	return macIn(t, m.library, history, cards...)
}

// eachSchema runs f on some cards, in the stand-in's schema and in Apple's.
func eachSchema(t *testing.T, cards []card, f func(*testing.T, *mac)) {
	t.Run("stand-in", func(t *testing.T) { f(t, newMac(t, nil, cards...)) })
	if !testbed.RaceDetector {
		t.Run("apple", func(t *testing.T) { f(t, appleMac(t, nil, cards...)) })
	}
}

func (m *mac) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *mac) path(inLibrary string) string { return filepath.Join(m.library, inLibrary) }

func (m *mac) write(cards ...card) {
	m.t.Helper()
	m.must(messagestest.WriteContacts(m.library, cards...))
}

func (m *mac) open(inLibrary string) *sql.DB {
	m.t.Helper()
	db, err := sqlite.Open(m.path(inLibrary), "_pragma=synchronous(OFF)")
	m.must(err)
	db.SetMaxOpenConns(1)
	m.t.Cleanup(func() { m.must(db.Close()) })
	return db
}

func (m *mac) exec(inLibrary, query string) {
	m.t.Helper()
	db := m.open(inLibrary)
	_, err := db.Exec(query)
	m.must(errors.Join(err, db.Close()))
}

const unknown = "unknown"

// expect checks whom typed stands for. A recipient is written "Name <address>",
// with a group's members after it, and an ambiguity as "one of: " and the choices.
func (m *mac) expect(typed, want string) {
	m.t.Helper()
	r, err := m.Recipient(m.t.Context(), typed)
	got := describe(r)
	if ambiguous, ok := errors.AsType[*contacts.AmbiguousError](err); ok {
		got = "one of: " + describe(ambiguous.Choices...)
	} else if errors.Is(err, contacts.ErrUnknownName) {
		got = unknown
	} else if err != nil {
		got = err.Error()
	}
	if got != want || err != nil && describe(r) != "<>" {
		m.t.Errorf("Recipient(%q)\n got %s\nwant %s", typed, got, want)
	}
}

func describe(recipients ...confirm.Recipient) string {
	var each []string
	for _, r := range recipients {
		each = append(each, strings.TrimSpace(r.Name+" <"+r.To+r.Group+"> "+strings.Join(r.Members, " & ")))
	}
	return strings.Join(each, ", ")
}

func (m *mac) expectName(address, want string) {
	m.t.Helper()
	if got, err := m.Named(m.t.Context(), address); got != want || err != nil {
		m.t.Errorf("Named(%q) = %q, %v, want %q", address, got, err, want)
	}
}
