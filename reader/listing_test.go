package reader_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func guids(chats []reader.Chat) string {
	var all []string
	for _, chat := range chats {
		all = append(all, chat.GUID)
	}
	return strings.Join(all, " ")
}

func TestFindChats(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		const (
			ann, junk          = "ann@example.com", "iMessage;-;55501"
			club, work, direct = "RCS;+;chat77", "any;+;chat2", "SMS;-;" + person
		)
		named := func(guid, name string, members ...string) mt.Chat {
			return mt.Chat{Group: guid, Name: name, Handles: members}
		}
		activeAt(b, 1, named(club, "", person, other))
		b.Chat(named("SMS;+;chat77", "Café Club", person, ann))
		b.Chat(named("iMessage;+;chat77", "", person))
		activeAt(b, 2, mt.Chat{Handles: []string{person}, Name: "club"})
		activeAt(b, 3, named(work, "Work club", other, ann))
		activeAt(b, 4, mt.Chat{Handles: []string{person}, Service: "SMS"})
		activeAt(b, 5, mt.Chat{Handles: []string{"55501"}, Junk: true})
		b.Direct(ann)
		b.Row(mt.Row{Kind: mt.GroupEvent, Date: b.Now().Add(time.Hour)}, b.Chat(named("any;+;chat3", "Empty club", person)))

		for _, c := range []struct {
			filter reader.ChatFilter
			want   []string
		}{
			{reader.ChatFilter{}, []string{direct, work, club}},
			{reader.ChatFilter{Junk: true}, []string{junk, direct, work, club}},
			{reader.ChatFilter{Limit: 2}, []string{direct, work}},
			{reader.ChatFilter{Name: "CLUB"}, []string{work, club}},
			{reader.ChatFilter{Name: "club", Limit: 1}, []string{work}},
			{reader.ChatFilter{Name: "club cafe", Limit: 1}, []string{club}},
			{reader.ChatFilter{Name: "%"}, nil},
			{reader.ChatFilter{With: []string{hi.To}}, []string{direct, club}},
			{reader.ChatFilter{With: []string{"ANN@example.com", other}}, []string{work, club}},
			{reader.ChatFilter{With: []string{ann, person}}, []string{club}},
			{reader.ChatFilter{With: []string{person}, Name: "work"}, nil},
			{reader.ChatFilter{With: []string{"55501"}}, nil},
			{reader.ChatFilter{With: []string{"+14155550101"}}, nil},
		} {
			if got, want := guids(must(b.Reader.FindChats(t.Context(), c.filter))), strings.Join(c.want, " "); got != want {
				t.Errorf("%#v: got %q, want %q", c.filter, got, want)
			}
		}
		all := must(b.Reader.FindChats(t.Context(), reader.ChatFilter{Junk: true}))
		if !all[0].Junk || all[1].Junk || all[3].Name != "Café Club" {
			t.Errorf("got %#v", all)
		}
	})
}

func TestResolveCountsTheUnread(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		say(b, mt.Row{From: person}, b.Direct(person))
		say(b, mt.Row{From: person}, chatOn(b, "SMS", person))
		if got := must(b.Reader.Resolve(t.Context(), reader.Target{To: person})).Unread; got != 2 {
			t.Errorf("got %d", got)
		}
	})
}

func TestAMatchInAnOldChatIsRankedByItsNewest(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		activeAt(b, 1, mt.Chat{Group: "SMS;+;chat1", Name: "club"})
		activeAt(b, 2, mt.Chat{Group: "SMS;+;chat2", Name: "club"})
		activeAt(b, 3, mt.Chat{Group: "RCS;+;chat1"})
		if got := guids(must(b.Reader.FindChats(t.Context(), reader.ChatFilter{Name: "club", Limit: 1}))); got != "RCS;+;chat1" {
			t.Errorf("got %q", got)
		}
	})
}

func TestFindChatsNeverGuessesAMember(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		b.Direct(person)
		groupOf(b, group, "+912025550101")
		if _, err := b.Reader.FindChats(t.Context(), reader.ChatFilter{With: []string{hi.To}}); !errors.Is(err, confirm.ErrAmbiguousRecipient) {
			t.Errorf("got %v", err)
		}
	})
}

func TestWhatDatesAChat(t *testing.T) {
	const first, second, third = "iMessage;-;" + person, "iMessage;-;" + other, "SMS;-;55501"
	for _, c := range []struct {
		name string
		add  func(*testbed.Bed, mt.ChatID)
		want string // the most recent
	}{
		{"a message", func(b *testbed.Bed, chat mt.ChatID) { say(b, mt.Row{}, chat) }, first},
		{"a message at the same time", func(b *testbed.Bed, chat mt.ChatID) { b.Row(mt.Row{}, chat) }, second},
		{"a join without a date", func(b *testbed.Bed, chat mt.ChatID) {
			b.Exec("UPDATE chat_message_join SET message_date = 0 WHERE message_id = ?", say(b, mt.Row{}, chat))
		}, first},
		{"a loose row", func(b *testbed.Bed, _ mt.ChatID) { say(b, mt.Row{From: person}) }, first},
		{"a loose row in an empty chat", func(b *testbed.Bed, _ mt.ChatID) { chatOn(b, "SMS", "55501"); say(b, mt.Row{From: "55501"}) }, third},
		{"a scheduled message", func(b *testbed.Bed, chat mt.ChatID) { say(b, mt.Row{Kind: mt.Scheduled}, chat) }, second},
		{"one that Apple holds", func(b *testbed.Bed, chat mt.ChatID) {
			b.Exec("UPDATE message SET schedule_state = 2 WHERE ROWID = ?", say(b, mt.Row{Kind: mt.Scheduled}, chat))
		}, second},
		{"one that has gone out", func(b *testbed.Bed, chat mt.ChatID) {
			b.Exec("UPDATE message SET schedule_state = 3 WHERE ROWID = ?", say(b, mt.Row{Kind: mt.Scheduled}, chat))
		}, first},
		{"a deleted message", func(b *testbed.Bed, chat mt.ChatID) { b.Trash(say(b, mt.Row{}, chat)) }, second},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				say(b, mt.Row{}, b.Direct(person))
				say(b, mt.Row{}, b.Direct(other))
				c.add(b, b.Direct(person))
				chats, found := must(b.Reader.Chats(t.Context(), 1)), must(b.Reader.FindChats(t.Context(), reader.ChatFilter{Limit: 1}))
				if guids(chats) != c.want || guids(found) != c.want {
					t.Errorf("Chats gave %s and FindChats %s, want %s", guids(chats), guids(found), c.want)
				}
			})
		})
	}
}

func TestAnOldLooseRowFillsAnEmptyChat(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chatOn(b, "SMS", "55501")
		say(b, mt.Row{From: "55501"})
		say(b, mt.Row{}, b.Direct(person))
		if got := guids(must(b.Reader.FindChats(t.Context(), reader.ChatFilter{Limit: 2}))); got != "iMessage;-;"+person+" SMS;-;55501" {
			t.Errorf("got %q", got)
		}
	})
}

func TestAChatsServiceIsThatOfItsNewestGoodMessage(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		say(b, mt.Row{State: mt.State{Service: "RCS"}}, chatOn(b, "SMS", person))
		say(b, mt.Row{State: mt.State{ErrorCode: 22}}, b.Direct(person))
		whole, each := must(b.Reader.FindChats(t.Context(), reader.ChatFilter{})), must(b.Reader.Chats(t.Context(), 0))
		if whole[0].Service != "RCS" || each[0].Service != "" || each[1].Service != "RCS" {
			t.Errorf("FindChats gave %#v, and Chats %#v", whole, each)
		}
	})
}

func TestUnanswered(t *testing.T) {
	like := func(to mt.RowID) mt.Reaction { return mt.Reaction{To: to, Kind: "like"} }
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		iMessage, sms := b.Direct(person), chatOn(b, "SMS", person)
		say(b, mt.Row{From: other}, b.Direct(other))
		var question mt.RowID
		for _, c := range []struct {
			name string
			add  func()
			want bool
		}{
			{"the owner wrote", func() { say(b, mt.Row{}, iMessage) }, false},
			{"their reaction asks for nothing", func() { say(b, mt.Row{From: person, Reaction: like(2)}, iMessage) }, false},
			{"they wrote", func() { question = say(b, mt.Row{From: person}, sms) }, true},
			{"their own reaction is no answer", func() { say(b, mt.Row{From: person, Reaction: like(question)}, sms) }, true},
			{"nor the owner's to an older message", func() { say(b, mt.Row{Reaction: like(2)}, sms) }, true},
			{"nor a message that waits in Send Later", func() { say(b, mt.Row{Kind: mt.Scheduled}, iMessage) }, true},
			{"the owner reacted", func() { say(b, mt.Row{Reaction: like(question)}, sms) }, false},
			{"and took that back", func() { say(b, mt.Row{Reaction: mt.Reaction{To: question, Kind: "like", Removes: true}}, sms) }, true},
			{"the owner answered by another service", func() { say(b, mt.Row{}, iMessage) }, false},
		} {
			c.add()
			chat := must(b.Reader.Resolve(t.Context(), reader.Target{To: person}))
			found := must(b.Reader.FindChats(t.Context(), reader.ChatFilter{Unanswered: true, Limit: 1}))
			if chat.Unanswered != c.want || len(found) != 1 || !found[0].Unanswered || found[0].GUID == chat.GUID != c.want {
				t.Errorf("%s: got %t, and the filter finds %s", c.name, chat.Unanswered, guids(found))
			}
		}
	})
}
