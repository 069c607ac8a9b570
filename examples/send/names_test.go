package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/examples/internal/cli"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const personsEmail = "rita@example.com"

// withContacts returns the flag for a Contacts folder in which the person is Mom.
func (m *mac) withContacts(flags ...string) []string {
	library := filepath.Join(filepath.Dir(m.Path()), "Library")
	m.Must(mt.WriteContacts(library,
		mt.Card{First: "Rita", Last: "Vale", Nickname: "Mom", Mobile: person, Addresses: []mt.Labeled{{Label: "home", Value: personsEmail}}},
		mt.Card{First: "Alex", Last: "Kim", Mobile: "+12025550102"}, mt.Card{First: "Alex", Last: "Roe", Mobile: "+12025550103"}))
	return append([]string{"-contacts", library}, flags...)
}

func TestAName(t *testing.T) {
	m := newMac(t)
	m.expect(m.withContacts("-to", "Alex", "hi"), cli.Failed, 0, "Alex Kim <+12025550102>", "Alex Roe <+12025550103>")
	m.expect(m.withContacts("-to", "Al", "hi"), cli.Failed, 0, "unknown name")
	m.expect(m.withContacts("-id", "a", "-to", "mom", "hi"), cli.OK, 1, "To: Rita Vale <"+person+">", "was delivered")

	m.Must(m.Sleep(t.Context(), time.Hour))
	m.Row(mt.Row{From: personsEmail, Text: "hello"}, m.Direct(personsEmail))
	m.expect(m.withContacts("-id", "a", "-to", "Mom", "hi"), cli.OK, 1, "This run sent nothing")
	m.expect(m.withContacts("-id", "a", "-to", "Alex Kim", "hi"), cli.Failed, 1, "belongs to another message")
}

func TestWait(t *testing.T) {
	m := newMac(t)
	m.expect(hi("-id", "a", "-wait", "1m"), cli.OK, 1, "No reply so far.")

	chat := m.Direct(person)
	m.Row(mt.Row{From: person, Reaction: mt.Reaction{To: 1, Kind: "like"}}, chat)
	m.After(50*time.Second, func() { m.Row(mt.Row{From: person, Text: "yes\x1b[2J"}, chat) })
	m.After(70*time.Second, func() { m.Row(mt.Row{From: person, Text: "too late"}, chat) })
	got := m.expect(m.withContacts(hi("-id", "a", "-wait", "1m")...), cli.OK, 1)
	if want := "Rita Vale reacted with like to \"hi\"\nRita Vale wrote \"yes\\x1b[2J\"\n"; !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
	if got := m.expect(hi("-id", "a", "-wait", "1s", "-json"), cli.OK, 1); strings.Count(got, "\n") != 3 {
		t.Errorf("got:\n%s", got)
	}
	m.expect(hi("-wait", "-1s"), cli.Usage, 1, "-wait")
}
