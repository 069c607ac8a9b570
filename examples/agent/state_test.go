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
	data, err := os.ReadFile(c.file("outbox.db"))
	must(t, err)
	equal(t, "the outbox holds a text", false, bytes.Contains(bytes.ToLower(data), []byte("lunch")))
	stores, err := filepath.Glob(c.file("*.db"))
	must(t, err)
	equal(t, "the stores", []string{c.file("chat.db"), c.file("outbox.db")}, stores)
}

// The sample is what "agent -demo" of commit a2e4c51 left after four sends of the same
// words, when it was killed in the last. Its files were then compacted with VACUUM INTO.
func TestAReleasedStateFolder(t *testing.T) {
	t.Parallel()
	const (
		answeredID    = "5b8f6286625e2b3612a4215f6a0720e9"
		failedID      = "3cfc28c6f63123fbda33b57d433daa0b"
		unconfirmedID = "e0841fa4ed7271eb1d10f2e3149c0334"
		afterReplies  = answeredID + ":m1.5.790160400500000000.0.0.MzVCMTRCMUUtODQ1NC1ERUExLTU0MTEtRDI0MEFEQzg3NUY2"
	)
	state := t.TempDir()
	must(t, os.CopyFS(state, os.DirFS("testdata/released")))
	c := start(t, setup{state: state})

	failed := verdict{Status: "not_delivered"}
	for id, want := range map[string]verdict{answeredID: delivered, failedID: failed, unconfirmedID: noRow} {
		c.expect(want, statusName, object{"id": id})
	}
	for recipient, want := range map[string]verdict{"Mom": delivered, "+14155550103": failed, silent: noRow, hanging: delivered} {
		c.expect(want, statusName, to(recipient))
		c.expect(refused("approval_denied").after(want), sendName, to(recipient), deny)
	}
	c.hasSent(3)

	c.addChat(messagestest.Chat{Handles: []string{answering}}, messagestest.Row{From: answering, Text: "Or one?"})
	equal(t, "the replies", []string{"like", "See you there!", "Or one?"}, c.waitForReply(object{"id": answeredID}, forChat).said())
	equal(t, "after a released mark", []string{"Or one?"}, c.waitForReply(object{"id": answeredID, "after": afterReplies}).said())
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
