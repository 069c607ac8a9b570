package reader_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// say adds a row one second after the last.
func say(b *testbed.Bed, r mt.Row, chats ...mt.ChatID) mt.RowID {
	b.Must(b.Sleep(b.T.Context(), time.Second))
	return b.Row(r, chats...)
}

func chatOn(b *testbed.Bed, service, address string) mt.ChatID {
	return b.Chat(mt.Chat{Handles: []string{address}, Service: service})
}

func groupOf(b *testbed.Bed, guid string, members ...string) mt.ChatID {
	return b.Chat(mt.Chat{Group: guid, Handles: members})
}

func texts(messages []reader.Message) string {
	var all []string
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return strings.Join(all, " ")
}

// expectRead checks the texts that Messages gives for each target.
func expectRead(b *testbed.Bed, want string, targets ...reader.Target) {
	b.T.Helper()
	for _, target := range targets {
		page, err := b.Reader.Messages(b.T.Context(), target, 0, "")
		if got := texts(page.Messages); got != want || err != nil {
			b.T.Errorf("%#v: got %q, %v, want %q", target, got, err, want)
		}
	}
}

func TestAPersonIsOneConversation(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		iMessage, sms := b.Direct(person), chatOn(b, "SMS", person+"(smsft)")
		say(b, mt.Row{Text: "1"}, iMessage)
		say(b, mt.Row{Text: "2", From: person}, chatOn(b, "RCS", person))
		say(b, mt.Row{Text: "3"}, sms, iMessage)
		say(b, mt.Row{Text: "group", From: person}, groupOf(b, group, person))
		say(b, mt.Row{Text: "4"}, b.Chat(mt.Chat{Handles: []string{"2025550101"}, Account: "P:+14155550100"}))
		b.Trash(say(b, mt.Row{Text: "deleted"}, iMessage))
		expectRead(b, "1 2 3 4", reader.Target{To: hi.To}, reader.Target{Chat: "RCS;-;" + person}, reader.Target{Chat: "iMessage;-;2025550101"})

		page := must(b.Reader.Messages(t.Context(), reader.Target{To: person}, 2, ""))
		say(b, mt.Row{Text: "5"}, sms)
		older := must(b.Reader.Messages(t.Context(), reader.Target{To: person}, 2, page.Older))
		if got := texts(older.Messages); got != "1 2" || older.Older != "" || older.Chat.GUID != "SMS;-;"+person+"(smsft)" {
			t.Errorf("after another chat became the newest, the older page has %q in %s", got, older.Chat.GUID)
		}
	})
}

func TestAGroupIsOneConversation(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		first, second := groupOf(b, "any;+;chat71", person), groupOf(b, "any;+;chat72", person, other)
		b.SameGroup(first, second)
		say(b, mt.Row{Text: "1"}, first)
		say(b, mt.Row{Text: "2"}, groupOf(b, "SMS;+;chat72", person))
		say(b, mt.Row{Text: "another"}, groupOf(b, "any;+;chat7", person))
		say(b, mt.Row{Text: "3"}, second)
		expectRead(b, "1 2 3", reader.Target{Group: "any;+;chat71"}, reader.Target{Chat: "SMS;+;chat72"},
			reader.Target{Chat: "RCS;+;chat71"})
	})
}

func TestAPersonNeverStandsForTheirGroup(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		o := markOf(b)
		say(b, mt.Row{Text: "secret", From: person}, groupOf(b, group, person))
		o.Target.To = person
		_, resolveErr := b.Reader.Resolve(t.Context(), o.Target)
		_, pageErr := b.Reader.Messages(t.Context(), o.Target, 0, "")
		_, searchErr := b.Reader.Search(t.Context(), reader.Filter{Target: o.Target})
		for call, err := range map[string]error{"Resolve": resolveErr, "Messages": pageErr, "Search": searchErr} {
			if !errors.Is(err, reader.ErrNoChat) {
				t.Errorf("%s gave %v", call, err)
			}
		}
		expectStory(t, watch(b, b.Reader, o, time.Minute), "")
		if got := guids(must(b.Reader.FindChats(t.Context(), reader.ChatFilter{With: []string{person}}))); got != group {
			t.Errorf("FindChats gave %q", got)
		}
	})
}

func TestEveryChatCanBeReadByItsGUID(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		want := map[string]string{}
		for _, address := range []string{"ParcelCo", "Bank", "55501", "urn:biz:1234", person, "+912025550101", "", "no handle@example.com"} {
			say(b, mt.Row{Text: "to " + address}, chatOn(b, "SMS", address))
			want["SMS;-;"+address] = "to " + address
		}
		b.Exec("DELETE FROM chat_handle_join WHERE chat_id = (SELECT max(ROWID) FROM chat)")
		say(b, mt.Row{Text: "filtered"}, chatOn(b, "any", "PARCELCO(smsfp)"))
		want["SMS;-;ParcelCo"] += " filtered"
		want["any;-;PARCELCO(smsfp)"] = want["SMS;-;ParcelCo"]
		two := chatOn(b, "SMS", "ann@example.com")
		b.Exec("INSERT INTO chat_handle_join VALUES (?, (SELECT ROWID FROM handle WHERE id = ?))", two, person)
		say(b, mt.Row{Text: "two handles"}, two)
		want["SMS;-;ann@example.com"] = "two handles"

		chats := must(b.Reader.Chats(t.Context(), 0))
		for _, chat := range chats {
			page := must(b.Reader.Messages(t.Context(), reader.Target{Chat: chat.GUID}, 0, ""))
			if got := texts(page.Messages); got != want[chat.GUID] || page.Chat.GUID != chat.GUID || len(chat.Participants) == 0 {
				t.Errorf("%s: got %q in %s, want %q", chat.GUID, got, page.Chat.GUID, want[chat.GUID])
			}
		}
		if len(chats) != len(want) {
			t.Errorf("%d chats are listed, want %d", len(chats), len(want))
		}
		expectRead(b, "to ParcelCo filtered", reader.Target{Chat: "iMessage;-;PARCELCO(smsfp)"})
		if _, err := b.Reader.Resolve(t.Context(), reader.Target{Chat: "SMS;-;" + other}); !errors.Is(err, reader.ErrNoChat) {
			t.Errorf("an unknown chat gave %v", err)
		}
	})
}

func TestAStoredNumberThatCouldBeTwoPeopleIsReadAlone(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		for _, address := range []string{person, "+912025550101", "2025550101"} {
			say(b, mt.Row{Text: address}, b.Direct(address))
		}
		say(b, mt.Row{Text: "SMS"}, chatOn(b, "SMS", "2025550101"))
		expectRead(b, "2025550101 SMS", reader.Target{Chat: "iMessage;-;2025550101"})
	})
}

func TestAStoredNumberIsInTheCountryOfItsAccount(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		say(b, mt.Row{Text: "abroad"}, b.Direct("+912025550101"))
		say(b, mt.Row{Text: "1"}, b.Direct(person))
		say(b, mt.Row{Text: "2"}, b.Chat(mt.Chat{Handles: []string{"2025550101"}, Account: "P:+14155550100"}))
		expectRead(b, "1 2", reader.Target{Chat: "iMessage;-;2025550101"})
	})
}

func TestLooseRows(t *testing.T) {
	const direct = "iMessage;-;" + person
	for _, c := range []struct {
		name      string
		row       mt.Row
		inGroup   bool
		cloudChat string
		want      string // the chat that shows it
	}{
		{"incoming", mt.Row{From: person}, false, "", direct},
		{"incoming, from someone in a group", mt.Row{From: person}, true, "", ""},
		{"incoming, from someone without a chat", mt.Row{From: other}, false, "", ""},
		{"incoming, naming the chat", mt.Row{From: person}, true, "any;-;" + person, direct},
		{"incoming, naming the group", mt.Row{From: person}, true, "any;+;chat1", group},
		{"incoming, naming an unknown group", mt.Row{From: person}, false, "lost", ""},
		{"sent", mt.Row{State: delivered}, true, "", direct},
		{"not sent yet", mt.Row{}, false, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				say(b, mt.Row{Text: "first"}, b.Direct(person))
				if c.inGroup {
					groupOf(b, group, person)
				}
				c.row.Text = "loose"
				id := say(b, c.row)
				if c.row.From == "" {
					b.SetHandle(id, person)
				}
				if c.cloudChat != "" {
					b.SetCloudChat(id, c.cloudChat)
				}
				if got := must(b.Reader.Search(t.Context(), reader.Filter{Words: "loose"})).Messages; len(got) != 1 || got[0].Chat != c.want {
					t.Errorf("a search of all gave %#v, want it in %q", got, c.want)
				}
				for _, chat := range must(b.Reader.Chats(t.Context(), 0)) {
					page := must(b.Reader.Messages(t.Context(), reader.Target{Chat: chat.GUID}, 0, ""))
					shown := strings.HasSuffix(texts(page.Messages), "loose")
					dated := chat.LastActive.Equal(b.Now()) && page.Chat.LastActive.Equal(b.Now())
					if want := chat.GUID == c.want; shown != want || dated != want || (chat.Unread == 1) != (want && c.row.From != "") {
						t.Errorf("in %s it is shown: %t, dates it: %t, unread: %d", chat.GUID, shown, dated, chat.Unread)
					}
				}
			})
		})
	}
}

func TestAReleasedCursorStillWorks(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		for _, text := range []string{"1", "2", "3"} {
			b.Row(mt.Row{Text: text}, b.Direct(person))
		}
		const cursor = "790160400000000000.3"
		page := must(b.Reader.Messages(t.Context(), reader.Target{To: person}, 1, cursor))
		if texts(page.Messages) != "2" || page.Older != "790160400000000000.2" {
			t.Errorf("got %q, and the cursor %s", texts(page.Messages), page.Older)
		}
	})
}
