package reader_test

import (
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const owner = "+12025550199"

func TestAMessageToOneselfIsOneMessage(t *testing.T) {
	for name, chatWithSelf := range map[string]func(*testbed.Bed) mt.ChatID{
		"the chat's login": func(b *testbed.Bed) mt.ChatID {
			return b.Chat(mt.Chat{Handles: []string{owner}, Account: "P:" + owner})
		},
		"another chat's login": func(b *testbed.Bed) mt.ChatID {
			b.Chat(mt.Chat{Handles: []string{other}, Account: "P:" + owner})
			return b.Direct(owner)
		},
		"the caller id": func(b *testbed.Bed) mt.ChatID {
			b.AddColumn("message", "destination_caller_id")
			b.Exec("CREATE TRIGGER caller AFTER INSERT ON message BEGIN UPDATE message SET destination_caller_id = '" + owner + "'; END")
			return b.Direct(owner)
		},
	} {
		t.Run(name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				chat, o, target := chatWithSelf(b), markOf(b), reader.Target{To: owner}
				say(b, mt.Row{Text: "milk", State: delivered}, chat)
				say(b, mt.Row{Text: "milk", From: owner}, chat)
				b.Row(mt.Row{Text: "eggs", From: owner}, chat) // its outgoing row is a moment late
				b.After(time.Second, func() { b.Row(mt.Row{Text: "eggs", State: delivered, Date: b.Now().Add(-2 * time.Second)}, chat) })
				expectStory(t, watch(b, b.Reader, o, time.Minute), "milk eggs(old)@1s")

				page, all := must(b.Reader.Messages(t.Context(), target, 2, "")), must(b.Reader.Search(t.Context(), reader.Filter{}))
				if texts(page.Messages) != "milk eggs" || !page.Messages[1].FromMe || page.Older != "" || len(all.Messages) != 2 {
					t.Errorf("got %#v, and of all %q", page, texts(all.Messages))
				}
				unread, chats := must(b.Reader.Search(t.Context(), reader.Filter{Unread: true})), must(b.Reader.Chats(t.Context(), 0))
				if len(unread.Messages) > 0 || page.Chat.Unread > 0 || chats[0].Unread > 0 || chats[0].Unanswered {
					t.Errorf("%q are unread, in %#v", texts(unread.Messages), chats[0])
				}
				ticket := must(confirm.NewTicket(confirm.Message{To: owner, Text: "milk"}, 0, page.Messages[0].Date))
				if r := b.Checker.Recheck(t.Context(), ticket); r.Status != confirm.Delivered {
					t.Error(r.Summary())
				}

				o = markOf(b)
				say(b, mt.Row{Text: "milk", From: owner}, chat) // a note from another device can have just this row
				expectStory(t, watch(b, b.Reader, o, time.Minute), "milk@2s")
				expectRead(b, "milk eggs milk", target)
			})
		})
	}
}

func TestOnlyTheOwnersEchoIsLeftOut(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		friend := b.Chat(mt.Chat{Handles: []string{person}, Account: "P:" + owner})
		b.Row(mt.Row{Text: "ok"}, friend)
		b.Row(mt.Row{Text: "ok", From: person}, friend)
		b.Row(mt.Row{Text: "ok", From: owner}, b.Direct(owner))
		expectRead(b, "ok ok", reader.Target{To: person})
		expectRead(b, "ok", reader.Target{To: owner})
	})
}
