package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func (c *client) file(name string) string { return filepath.Join(c.state, "demo", name) }

// column reads the server's files behind its back.
func (c *client) column(file, query string) (values []string) {
	c.t.Helper()
	db, err := sqlite.Open(c.file(file), "_pragma=busy_timeout(10000)")
	must(c.t, err)
	defer db.Close()
	rows, err := db.Query(query)
	must(c.t, err)
	for rows.Next() {
		var v string
		must(c.t, rows.Scan(&v))
		values = append(values, v)
	}
	must(c.t, rows.Err())
	return values
}

func (c *client) hasSent(n int) {
	c.t.Helper()
	equal(c.t, "outgoing messages in the history", n, len(c.column("chat.db", "SELECT guid FROM message WHERE is_from_me")))
}

// sends returns the ledger's state and code for each call of send_message.
func (c *client) sends() []string {
	c.t.Helper()
	return c.column("approval-1.db", "SELECT trim(state || ' ' || code) FROM approval_calls WHERE tool = 'send_message' ORDER BY created")
}

// edit changes the stand-in's history, as Messages may at any time.
func (c *client) edit(f func(*messagestest.Messages)) {
	c.t.Helper()
	m, err := messagestest.New(c.file(""))
	must(c.t, err)
	f(m)
	must(c.t, m.Close())
}

func (c *client) addChat(chat messagestest.Chat, rows ...messagestest.Row) {
	c.t.Helper()
	c.edit(func(m *messagestest.Messages) {
		id, err := m.AddChat(chat)
		must(c.t, err)
		for _, r := range rows {
			r.Chats = []messagestest.ChatID{id}
			_, err := m.AddRow(r)
			must(c.t, err)
		}
	})
}

func TestTwoServersShareOneOutbox(t *testing.T) {
	t.Parallel()
	first := start(t, setup{})
	second := start(t, setup{state: first.state})
	sent := first.expect(delivered, sendName, to(alice), forChat)

	second.expect(delivered, statusName, object{"id": sent.ID})
	second.expect(refused("approval_denied").after(delivered), sendName, to(alice), deny)
	second.expect(refused("approval_denied"), sendName, object{"to": alice, "text": "The first one's grant is its own."}, deny)
	second.hasSent(1)
}

func TestTheServersFilesHoldNoText(t *testing.T) {
	t.Parallel()
	c := start(t, setup{})
	c.expect(delivered, sendName, to(alice), forChat)
	c.call(readHistoryName, object{"to": alice}, forChat)
	c.stop()
	for _, name := range []string{"outbox.db", "approval-1.db"} {
		data, err := os.ReadFile(c.file(name))
		must(t, err)
		if bytes.Contains(bytes.ToLower(data), []byte("lunch")) {
			t.Errorf("%s holds a message's text", name)
		}
	}
}

func TestTheDemoLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	tmp := t.TempDir()
	folders := func() int {
		entries, err := os.ReadDir(tmp)
		must(t, err)
		return len(entries)
	}
	c := start(t, setup{flags: []string{"-demo"}, env: []string{"TMPDIR=" + tmp, "TMP=" + tmp}})
	c.expect(delivered, sendName, to(alice), once)
	equal(t, "folders while it runs", 1, folders())
	c.stop()
	equal(t, "folders afterwards", 0, folders())
}
