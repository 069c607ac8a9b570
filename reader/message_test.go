package reader_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func lastMessage(b *testbed.Bed) reader.Message {
	return must(b.Reader.Search(b.T.Context(), reader.Filter{Limit: 1})).Messages[0]
}

func TestWhatAMessageIs(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	const wallet = "com.example.wallet"
	now, read := testbed.New(t).Now(), mt.State{Sent: true, Delivered: true, Read: true}
	for _, c := range []struct {
		name string
		row  mt.Row
		set  string // further columns
		want reader.Message
	}{
		{"a subject", mt.Row{Subject: "Gate code", Text: "4417"}, "", reader.Message{Subject: "Gate code", Text: "4417"}},
		{"edited", mt.Row{Text: "new", Edited: true}, "", reader.Message{Text: "new", Edited: true}},
		{"an edited caption", mt.Row{Files: []string{"x.pluginPayloadAttachment"}, Edited: true}, "", reader.Message{Edited: true}},
		{"an edited card", mt.Row{App: wallet, Edited: true}, "attributedBody = NULL", reader.Message{App: wallet, Edited: true}},
		{"edited and damaged", mt.Row{Edited: true}, "attributedBody = x'00'", reader.Message{Edited: true, Damaged: true}},
		{"unsent", mt.Row{Text: "oops", Unsent: true}, "", reader.Message{Unsent: true}},
		{"unsent, with an empty archive", mt.Row{Edited: true}, "", reader.Message{Unsent: true}},
		{"unsent on an older system", mt.Row{}, "date_retracted = 7", reader.Message{Unsent: true}},
		{"merely empty", mt.Row{}, "", reader.Message{}},
		{"scheduled", mt.Row{Kind: mt.Scheduled}, "", reader.Message{Scheduled: true}},
		{"scheduled, and with Apple", mt.Row{Kind: mt.Scheduled}, "schedule_state = 2", reader.Message{Scheduled: true}},
		{"scheduled, and gone out", mt.Row{Kind: mt.Scheduled}, "schedule_state = 3", reader.Message{}},
		{"a card", mt.Row{App: wallet}, "", reader.Message{App: wallet}},
		{"a card by its type", mt.Row{Text: "\uFFFD"}, "associated_message_type = 3", reader.Message{App: "unknown"}},
		{"a link", mt.Row{Text: "https://example.com/\uFFFD", App: "com.apple.messages.URLBalloonProvider"}, "", reader.Message{Text: "https://example.com/\uFFFD"}},
		{"reply_to_guid is no reply", mt.Row{}, "reply_to_guid = 'G'", reader.Message{}},
		{"receipts", mt.Row{State: read}, "", reader.Message{Sent: true, Delivered: true, DeliveredAt: now, ReadAt: now}},
		{"is_read is no receipt", mt.Row{State: read}, "date_delivered = 0, date_read = 0x7FFFFFFFFFFFFFFF", reader.Message{Sent: true, Delivered: true}},
		{"incoming and read", mt.Row{From: person, State: read}, "", reader.Message{Sender: person}},
		{"unread", mt.Row{From: person}, "", reader.Message{Sender: person, Unread: true}},
		{"still arriving", mt.Row{From: person}, "is_finished = 0", reader.Message{Sender: person}},
		{"from the system", mt.Row{From: person}, "is_system_message = 1", reader.Message{Sender: person}},
		{"files", mt.Row{Files: []string{"a.png"}, Folder: "~/Library"}, "",
			reader.Message{Attachments: []reader.Attachment{{Name: "a.png", Type: "image/png", Path: filepath.Join(home, "Library", "a.png")}}}},
		{"files elsewhere", mt.Row{Files: []string{"a.png"}, Folder: "/var/~"}, "",
			reader.Message{Attachments: []reader.Attachment{{Name: "a.png", Type: "image/png", Path: "/var/~/a.png"}}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				b.Row(c.row, b.Direct(person))
				if c.set != "" {
					b.AddColumn("message", "date_retracted")
					b.AddColumn("message", "is_system_message")
					b.Exec("UPDATE message SET " + c.set)
				}
				c.want.Chat, c.want.Date, c.want.Service, c.want.FromMe = "iMessage;-;"+person, now, "iMessage", c.row.From == ""
				if diff := cmp.Diff(c.want, lastMessage(b), cmpopts.IgnoreFields(reader.Message{}, "GUID")); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		})
	}
}

func TestStatusIsTheChecks(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		for _, c := range []struct {
			state      mt.State
			fileFailed bool
			want       confirm.Status
		}{
			{delivered, false, confirm.Delivered},
			{mt.State{Sent: true}, false, confirm.Sent},
			{mt.State{}, false, confirm.Unconfirmed},
			{mt.State{Sent: true, Delivered: true, ErrorCode: 22}, false, confirm.NotDelivered},
			{delivered, true, confirm.Unconfirmed},
		} {
			ticket := must(b.Checker.Begin(t.Context(), confirm.Message{To: person, Files: []string{"a.png"}}))
			say(b, mt.Row{Files: []string{"a.png"}, State: c.state}, b.Direct(person))
			if c.fileFailed {
				b.Exec("UPDATE attachment SET transfer_state = 6")
			}
			if got, checked := lastMessage(b).Status(), b.Checker.Recheck(t.Context(), ticket).Status; got != c.want || checked != c.want {
				t.Errorf("%+v: got %s, and from the check %s", c, got, checked)
			}
		}
		for want, row := range map[confirm.Status]mt.Row{"": {From: person}, confirm.Unconfirmed: {Kind: mt.Scheduled}} {
			row.State = delivered
			if say(b, row); lastMessage(b).Status() != want {
				t.Errorf("%+v: got %q, want %q", row, lastMessage(b).Status(), want)
			}
		}
	})
}

func TestAReplyNamesItsThread(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		first := say(b, mt.Row{Text: "Lunch?"}, b.Direct(person))
		guid := lastMessage(b).GUID
		say(b, mt.Row{Text: "Yes", From: person, ReplyTo: first}, b.Direct(person))
		if got := lastMessage(b).ReplyTo; got != guid {
			t.Errorf("got %q, want %q", got, guid)
		}
	})
}

func TestAGroupHasNoReadReceipts(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		b.Row(mt.Row{State: mt.State{Read: true}}, groupOf(b, group, person))
		if m := lastMessage(b); !m.ReadAt.IsZero() {
			t.Errorf("it was read at %v", m.ReadAt)
		}
	})
}

func TestReactions(t *testing.T) {
	type tap struct {
		from, kind string
		removes    bool
		prefix     string // in place of "p:0/"; "-" for none
		early      bool   // it is dated before the others
		deleted    bool
	}
	for _, c := range []struct {
		name string
		taps []tap
		want string
	}{
		{"every kind", []tap{{from: "a@x.com", kind: "like"}, {from: "b@x.com", kind: "dislike"}, {from: "c@x.com", kind: "laugh"}, {from: "d@x.com", kind: "emphasis"},
			{from: "e@x.com", kind: "question"}, {from: "f@x.com", kind: "🔥"}, {from: "g@x.com", kind: "sticker"}, {kind: "love"}},
			"[{like a@x.com} {dislike b@x.com} {laugh c@x.com} {emphasis d@x.com} {question e@x.com} {🔥 f@x.com} {sticker g@x.com} {love }]"},
		{"replaced", []tap{{kind: "like"}, {kind: "laugh"}}, "[{laugh }]"},
		{"removed", []tap{{from: person}, {}, {from: person, removes: true}}, "[{love }]"},
		{"a sticker removed", []tap{{kind: "sticker"}, {kind: "sticker", removes: true}}, "[]"},
		{"removed and added again", []tap{{}, {removes: true}, {}}, "[{love }]"},
		{"the removal of an earlier one", []tap{{}, {kind: "like"}, {removes: true}}, "[{like }]"},
		{"the removal of another emoji", []tap{{kind: "🔥"}, {kind: "🎉", removes: true}}, "[{🔥 }]"},
		{"a removal that names no emoji", []tap{{kind: "🔥"}, {kind: "emoji", removes: true}}, "[]"},
		{"by date, not by id", []tap{{removes: true}, {early: true}}, "[]"},
		{"another spelling of the sender", []tap{{from: person}, {from: person + "(smsft)", kind: "like"}}, "[{like " + person + "(smsft)}]"},
		{"one on each part", []tap{{prefix: "p:1/"}, {prefix: "p:12/", kind: "like"}, {prefix: "p:2/", kind: "laugh"}, {removes: true}}, "[{love } {like } {laugh }]"},
		{"the first part under any name", []tap{{from: person}, {from: person, prefix: "bp:", kind: "like"}, {prefix: "-"}}, "[{like " + person + "} {love }]"},
		{"deleted", []tap{{deleted: true}}, "[]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				chat := b.Direct(person)
				b.Row(mt.Row{Text: "untouched"}, chat)
				target := b.Row(mt.Row{Text: "hi"}, chat)
				for _, tap := range c.taps {
					row := mt.Row{From: tap.from, Text: "Loved “hi”", Reaction: mt.Reaction{To: target, Kind: tap.kind, Removes: tap.removes}}
					if tap.early {
						row.Date = b.Now().Add(-time.Minute)
					}
					id := b.Row(row, chat)
					b.Exec("UPDATE message SET associated_message_guid = replace(associated_message_guid, 'p:0/', ltrim(?1, '-')) WHERE ROWID = ?2 AND ?1 != ''", tap.prefix, id)
					if tap.deleted {
						b.Trash(id)
					}
				}
				got := must(b.Reader.Messages(t.Context(), reader.Target{To: person}, 0, "")).Messages
				if len(got) != 2 || got[0].Reactions != nil || fmt.Sprint(got[1].Reactions) != c.want {
					t.Errorf("got %v, want %s on the second", got, c.want)
				}
			})
		})
	}
}

func TestAReactionWithoutASenderIsNotTheOwners(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		id := b.Row(mt.Row{From: person, Reaction: mt.Reaction{To: b.Row(mt.Row{Text: "hi"})}})
		b.Exec("UPDATE message SET handle_id = 0 WHERE ROWID = ?", id)
		if got := fmt.Sprint(lastMessage(b).Reactions); got != "[{love unknown}]" {
			t.Errorf("got %s", got)
		}
	})
}

func TestUnread(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		iMessage, sms := b.Direct(person), chatOn(b, "SMS", person)
		say(b, mt.Row{Text: "stale", From: person}, iMessage)
		say(b, mt.Row{Text: "stale", From: person})
		b.AddColumn("chat", "last_read_message_timestamp")
		b.Exec("UPDATE chat SET last_read_message_timestamp = (SELECT max(date) FROM message) WHERE ROWID = ?", iMessage)
		first := say(b, mt.Row{Text: "1", From: person}, iMessage)
		say(b, mt.Row{Text: "2", From: person}, iMessage, sms)
		say(b, mt.Row{Text: "3", From: person})
		say(b, mt.Row{Text: "elsewhere", From: other}, b.Direct(other))
		say(b, mt.Row{Text: "nowhere", From: "ann@example.com"})
		say(b, mt.Row{Text: "mine"}, iMessage)
		say(b, mt.Row{Text: "read", From: person, State: mt.State{Read: true}}, iMessage)
		say(b, mt.Row{From: person, Kind: mt.GroupEvent}, iMessage)
		say(b, mt.Row{From: person, Reaction: mt.Reaction{To: first}}, iMessage)
		b.Trash(say(b, mt.Row{Text: "deleted", From: person}, iMessage))

		page := must(b.Reader.Search(t.Context(), reader.Filter{Target: reader.Target{To: person}, Unread: true}))
		if got := texts(page.Messages); got != "1 2 3" || page.Chat.Unread != 3 {
			t.Errorf("got %q, counted as %d", got, page.Chat.Unread)
		}
		if got := texts(must(b.Reader.Search(t.Context(), reader.Filter{Unread: true})).Messages); got != "1 2 3 elsewhere" {
			t.Errorf("in all conversations: got %q", got)
		}
		var marked []reader.Message
		for _, m := range must(b.Reader.Search(t.Context(), reader.Filter{})).Messages {
			if m.Unread {
				marked = append(marked, m)
			}
		}
		if got := texts(marked); got != "1 2 3 elsewhere" {
			t.Errorf("marked unread: %q", got)
		}
		counts := map[string]int{}
		for _, chat := range must(b.Reader.Chats(t.Context(), 0)) {
			counts[chat.GUID] = chat.Unread
		}
		if diff := cmp.Diff(map[string]int{"iMessage;-;" + person: 3, "SMS;-;" + person: 1, "iMessage;-;" + other: 1}, counts); diff != "" {
			t.Errorf("each chat alone (-want +got):\n%s", diff)
		}
	})
}

func TestMarkAsUnread(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		say(b, mt.Row{Text: "stale", From: person}, chat)
		marked := say(b, mt.Row{Text: "marked", From: person}, chat)
		say(b, mt.Row{Text: "mine"}, chat)
		say(b, mt.Row{From: person, Reaction: mt.Reaction{To: marked}}, chat)
		b.AddColumn("chat", "last_read_message_timestamp")
		b.Exec("UPDATE chat SET last_read_message_timestamp = (SELECT max(date) FROM message)")
		for _, want := range []string{"marked", ""} {
			page := must(b.Reader.Search(t.Context(), reader.Filter{Target: reader.Target{To: person}, Unread: true}))
			all, chats := must(b.Reader.Search(t.Context(), reader.Filter{Unread: true})), must(b.Reader.Chats(t.Context(), 0))
			if n := len(page.Messages); texts(page.Messages) != want || texts(all.Messages) != want || page.Chat.Unread != n || chats[0].Unread != n {
				t.Errorf("got %q and %q, counted as %d and %d, want %q", texts(page.Messages), texts(all.Messages), page.Chat.Unread, chats[0].Unread, want)
			}
			b.Exec("UPDATE message SET is_read = 1 WHERE ROWID = ?", marked)
		}
	})
}

func TestManyUnreadAreCountedInSlices(t *testing.T) {
	b := testbed.New(t)
	b.Direct(person)
	b.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4001)
		INSERT INTO message (guid, date, is_finished) SELECT i, i, 1 FROM n;
		INSERT INTO chat_message_join (chat_id, message_id, message_date) SELECT 1, ROWID, date FROM message`)
	reader.ShortenSlices(b.Reader)
	for _, want := range []int{4001, 4000} {
		page, chats := must(b.Reader.Messages(t.Context(), reader.Target{To: person}, 1, "")), must(b.Reader.Chats(t.Context(), 0))
		if page.Chat.Unread != want || chats[0].Unread != want {
			t.Errorf("got %d and %d, want %d", page.Chat.Unread, chats[0].Unread, want)
		}
		b.Exec("UPDATE message SET is_read = 1 WHERE ROWID = 2000")
	}
}
