package confirm_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// Each of these is a way in which another Messages tool was reported to give
// the wrong answer.
func TestOtherToolsBugs(t *testing.T) {
	to := func(text string) confirm.Message { return confirm.Message{To: person, Text: text} }
	stores := func(body string) func(stage) {
		return func(s stage) { s.Exec("UPDATE message SET text = NULL WHERE ROWID = ?", s.say(body, delivered)) }
	}
	timedOut := func(v verdict) verdict { v.TimedOut = true; return v }
	long := strings.Repeat("abcd", 73) // its length is stored as 81 24 01
	run(t, []scene{
		// github.com/openclaw/imsg/issues/249
		{name: "body only in the blob", during: stores("hi"), want: isDelivered.early()},
		{name: "empty text beside the blob", want: isDelivered.early(),
			during: func(s stage) { s.Exec("UPDATE message SET text = '' WHERE ROWID = ?", s.say("hi", delivered)) }},

		// github.com/anthropics/claude-plugins-official/issues/5680
		{name: "long body", message: to(long), during: stores(long), want: isDelivered.early()},
		{name: "start of a long body", message: to(long[:0x24]), during: stores(long), want: noRow.wholeWindow()},

		// github.com/openclaw/imsg/pull/264
		{name: "end marker inside the text", message: to("a\u2184b"), during: stores("a\u2184b"), want: isDelivered.early()},

		// github.com/openclaw/imsg/issues/90
		{name: "ghost row of a group", message: toGroup, before: func(s stage) { s.group("any") }, want: noRow.wholeWindow(),
			during: func(s stage) {
				s.Exec(`INSERT INTO handle (ROWID, id, service) VALUES (900, 'chat5550100', 'SMS');
					UPDATE message SET handle_id = 900, text = NULL, attributedBody = NULL WHERE ROWID = ?`, s.Row(mt.Row{State: smsSent}))
			}},

		// github.com/anthropics/claude-plugins-official/issues/1267
		{name: "the link to the chat comes a tick late", want: isDelivered.after(4), during: func(s stage) {
			row := mt.Row{Text: "hi", State: delivered}
			id := s.Row(row)
			s.Row(mt.Row{Text: "yo", From: person}, s.chat)
			row.Chats = []mt.ChatID{s.chat}
			s.After(500*ms, func() { s.Must(s.UpdateRow(id, row)) })
		}},

		// github.com/openclaw/imsg/pull/269
		{name: "same text by iMessage and by SMS", want: ambiguous.wholeWindow(), during: func(s stage) {
			s.say("hi", delivered)
			s.Row(mt.Row{Text: "hi", State: smsSent}, s.smsChat())
		}},

		// github.com/anthropics/claude-plugins-official/issues/5224
		{name: "iCloud inserts an old row again", want: noRow.wholeWindow(), during: func(s stage) {
			s.Row(mt.Row{Text: "hi", State: delivered, Date: s.Now().Add(-82 * time.Minute)}, s.chat)
		}},

		// github.com/mattt/iMCP/pull/198
		{name: "row only in the WAL", script: mt.Delivered(), want: isDelivered.early(),
			before: func(s stage) { s.Exec("PRAGMA wal_checkpoint(TRUNCATE)") }},

		// github.com/anthropics/claude-plugins-official/issues/1024
		{name: "curled quote and variation selector", message: to("it's 👍"), during: stores("it’s 👍\uFE0F"), want: isDelivered.early()},
		{name: "another emoji", message: to("it's 👍"), during: stores("it’s 👎\uFE0F"), want: noRow.wholeWindow()},

		// github.com/openclaw/imsg/pull/181
		{name: "one message, two rows", message: linked, script: split(at(0, delivered), at(0, delivered)), want: isDelivered.early()},
		{name: "the words without the link", message: linked, during: stores("see"),
			want: noRow.wholeWindow().with(half(confirm.WordsHalf, noRow))},

		// github.com/openclaw/imsg/issues/110
		{name: "a file fails after success", message: withFiles("", "/tmp/a.png"), script: mt.FileFailed(),
			want: fileFailed.wholeWindow().with(file(0, fileFailed))},

		// github.com/mautrix/imessage/pull/231
		{name: "any is not a service", want: isDelivered.early(), during: func(s stage) { s.say("hi", delivered) },
			before: func(s stage) { s.Exec("UPDATE chat SET guid = ?, service_name = 'SMS'", "any;-;"+person) }},

		// github.com/NousResearch/hermes-agent/issues/77918
		{name: "timed out, yet delivered", script: mt.Hung(), want: timedOut(isDelivered.early())},
		{name: "timed out, with no row", script: mt.Script{Err: mt.Hung().Err}, want: timedOut(noRow.wholeWindow())},
	})
}
