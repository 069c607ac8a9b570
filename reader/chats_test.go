package reader_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// activeAt adds a chat whose last message is the given minutes from now.
func activeAt(b *testbed.Bed, minute time.Duration, c mt.Chat) mt.ChatID {
	id := b.Chat(c)
	b.Row(mt.Row{Text: "hi", Date: b.Now().Add(minute * time.Minute)}, id)
	return id
}

func TestChats(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		direct := activeAt(b, 2, mt.Chat{Handles: []string{person}})
		b.Direct("ann@example.com")
		activeAt(b, 3, mt.Chat{Handles: []string{other, person}, Group: group, Name: "Climbing"})
		b.Row(mt.Row{Text: "synced in late", Date: b.Now()}, direct)

		want := []reader.Chat{
			{GUID: group, Name: "Climbing", Group: true, Participants: []string{person, other}, LastActive: b.Now().Add(3 * time.Minute), Service: "iMessage"},
			{GUID: "iMessage;-;" + person, Participants: []string{person}, LastActive: b.Now().Add(2 * time.Minute), Service: "iMessage"},
			{GUID: "iMessage;-;ann@example.com", Participants: []string{"ann@example.com"}},
		}
		for limit, n := range map[int]int{0: 3, 1: 1, 1000: 3} {
			if diff := cmp.Diff(want[:n], must(b.Reader.Chats(t.Context(), limit)), cmpopts.IgnoreUnexported(reader.Chat{})); diff != "" {
				t.Errorf("limit %d (-want +got):\n%s", limit, diff)
			}
		}
	})
}

func TestResolve(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		activeAt(b, 1, mt.Chat{Handles: []string{person}})
		activeAt(b, 3, mt.Chat{Handles: []string{"2025550101"}, Service: "SMS", Account: "P:+14155550100"})
		activeAt(b, 2, mt.Chat{Handles: []string{person}, Service: "RCS"})
		activeAt(b, 9, mt.Chat{Handles: []string{person, other}, Group: group})
		activeAt(b, 8, mt.Chat{Handles: []string{other}, Group: "any;+;chat2"})
		b.Direct("Ann@Example.com")
		b.Chat(mt.Chat{Handles: []string{"ann@example.com"}, Service: "SMS"})

		for _, c := range []struct {
			name   string
			target reader.Target
			want   string // empty: no chat
		}{
			{"the most recent direct chat, before any group", reader.Target{To: "202 555 0101"}, "SMS;-;2025550101"},
			{"never a group, even if there is no direct chat", reader.Target{To: other}, ""},
			{"the newer of two empty chats", reader.Target{To: "ANN@example.com"}, "SMS;-;ann@example.com"},
			{"a group under another service", reader.Target{Group: "SMS;+;chat2"}, "any;+;chat2"},
			{"a stranger with the same last digits", reader.Target{To: "+14155550101"}, ""},
			{"an unknown group", reader.Target{Group: "any;+;chat3"}, ""},
			{"a direct chat is no group", reader.Target{Group: "iMessage;-;" + person}, ""},
		} {
			chat, err := b.Reader.Resolve(t.Context(), c.target)
			if chat.GUID != c.want || errors.Is(err, reader.ErrNoChat) != (c.want == "") {
				t.Errorf("%s: got %q, %v, want %q", c.name, chat.GUID, err, c.want)
			}
		}
	})
}

func TestTwoNumbers(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		b.Direct("+912025550101")
		b.Chat(mt.Chat{Handles: []string{"2025550101"}, Account: "P:+14155550100"})
		b.Direct(person)
		b.Chat(mt.Chat{Handles: []string{"2025550101"}, Account: "P:+14155550100", Service: "SMS"})
		_, resolveErr := b.Reader.Resolve(t.Context(), reader.Target{To: hi.To})
		_, readErr := b.Reader.Messages(t.Context(), reader.Target{To: hi.To}, 0, "")
		for _, err := range []error{resolveErr, readErr} {
			ambiguous, ok := errors.AsType[*reader.AmbiguousError](err)
			if !ok || !errors.Is(err, confirm.ErrAmbiguousRecipient) || strings.Contains(err.Error(), "0101") {
				t.Fatalf("got %v", err)
			}
			if diff := cmp.Diff([]string{person, "+912025550101"}, ambiguous.Choices); diff != "" {
				t.Errorf("choices (-want +got):\n%s", diff)
			}
		}
	})
}

func TestMessages(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat, now := b.Chat(mt.Chat{Handles: []string{person, other}, Group: group}), b.Now()
		b.Row(mt.Row{Text: "Who is in?", State: delivered}, chat)
		b.Row(mt.Row{Text: "Me", From: other, State: delivered}, chat)
		b.Row(mt.Row{Text: "renamed", Kind: mt.GroupEvent}, chat)
		b.Row(mt.Row{Text: "Look", Files: []string{"a.png", "x.pluginPayloadAttachment"}, State: mt.State{ErrorCode: 25}}, chat)
		b.Row(mt.Row{Text: "Old", From: person, Date: now.Add(-time.Hour), State: mt.State{Service: "SMS"}}, chat)
		b.Row(mt.Row{Text: "Elsewhere"}, b.Direct(person))
		b.Exec("UPDATE attachment SET total_bytes = 12")

		want := []reader.Message{
			{Date: now.Add(-time.Hour), Sender: person, Service: "SMS", Text: "Old", Unread: true},
			{Date: now, FromMe: true, Service: "iMessage", Text: "Who is in?", Sent: true, Delivered: true, DeliveredAt: now},
			{Date: now, Sender: other, Service: "iMessage", Text: "Me", Unread: true},
			{Date: now, FromMe: true, Service: "iMessage", Text: "Look", ErrorCode: 25,
				Attachments: []reader.Attachment{{Name: "a.png", Type: "image/png", Bytes: 12, Failed: true}}},
		}
		for i := range want {
			want[i].Chat = group
		}
		for limit, wantPages := range map[int]int{0: 1, 1: 4, 2: 2, 3: 2, 4: 1} {
			var got []reader.Message
			pages := 0
			for before := reader.Cursor(""); pages == 0 || before != ""; pages++ {
				page := must(b.Reader.Messages(t.Context(), reader.Target{Group: group}, limit, before))
				got, before = append(page.Messages, got...), page.Older
			}
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(reader.Message{}, "GUID")); diff != "" || pages != wantPages {
				t.Errorf("limit %d: %d pages, want %d (-want +got):\n%s", limit, pages, wantPages, diff)
			}
		}
	})
}

func TestBadArguments(t *testing.T) {
	r, to := testbed.New(t).Reader, reader.Target{To: person}
	for _, c := range []struct {
		target reader.Target
		limit  int
		before reader.Cursor
		want   string
	}{
		{reader.Target{}, 0, "", "exactly one"},
		{reader.Target{To: person, Group: group}, 0, "", "exactly one"},
		{reader.Target{Group: group + strings.Repeat("1", 321-len(group))}, 0, "", "over 320 bytes"},
		{reader.Target{To: "Mum"}, 0, "", "phone number"},
		{to, -1, "", "1 to 1000"},
		{to, 1001, "", "1 to 1000"},
		{to, 0, "next", "cursor"},
		{to, 0, "1.2 OR 1", "cursor"},
	} {
		if _, err := r.Messages(t.Context(), c.target, c.limit, c.before); !errors.Is(err, reader.ErrBadArgument) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Messages(%v) gave %v, want %q", c, err, c.want)
		}
	}
	if _, err := r.Chats(t.Context(), 1001); err == nil {
		t.Error("Chats took a limit of 1001")
	}
	if _, err := r.Resolve(t.Context(), reader.Target{}); err == nil || errors.Is(err, reader.ErrNoChat) {
		t.Errorf("Resolve of nobody gave %v", err)
	}
}

func TestLogsHoldNoContent(t *testing.T) {
	b := testbed.New(t)
	b.Row(mt.Row{Text: "secret", From: person, Files: []string{"secret.png"}}, b.Direct(person))
	target := reader.Target{To: person}
	page := must(b.Reader.Messages(t.Context(), target, 0, ""))
	page.Messages[0].GUID = "G"
	var log bytes.Buffer
	slog.New(slog.NewTextHandler(&log, nil)).Info("", "target", target, "page", page, "chat", page.Chat, "message", page.Messages[0])
	want := "target.group=false page.messages=1 chat.group=false chat.participants=1 message.guid=G message.from_me=false\n"
	if _, got, _ := strings.Cut(log.String(), `msg="" `); got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	log.Reset()
	reaction := reader.Reaction{Kind: "secret", Sender: person}
	slog.New(slog.NewTextHandler(&log, nil)).Info("",
		"a", page.Messages[0].Attachments[0], "r", reaction, "e", reader.Event{Message: page.Messages[0], Reaction: &reaction},
		"f", reader.Filter{Target: target, Words: "secret"}, "c", reader.ChatFilter{Name: "secret", With: []string{person}},
		"o", reader.WatchOptions{After: "secret", Target: target}, "m", reader.Mark("m1.0.0.0.0."), "none", reader.Mark(""))
	want = "a.type=image/png a.bytes=0 r.from_me=false e.message.guid=G e.message.from_me=false e.reaction=true e.old=false " +
		"f.target=true f.words=true f.unread=false f.limit=0 c.name=true c.with=1 c.junk=false c.limit=0 " +
		`o.after="[not a mark]" o.target=true o.interval=0s m=m1.0.0.0.0. none=""` + "\n"
	if _, got, _ := strings.Cut(log.String(), `msg="" `); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChatsOf2015(t *testing.T) {
	r := open(t, samples.History(t, "el-capitan.db"))
	chats := must(r.Chats(t.Context(), 0))
	seen := map[string]bool{}
	for _, chat := range chats {
		for _, m := range must(r.Messages(t.Context(), reader.Target{To: chat.Participants[0]}, 0, "")).Messages {
			if seen[m.GUID] = true; m.Damaged || m.Date.Year() < 2015 || m.Date.Year() > 2016 {
				t.Errorf("message %s is dated %v, damaged: %t", m.GUID, m.Date, m.Damaged)
			}
		}
	}
	if got, want := fmt.Sprint(len(chats), len(seen)), "7 10"; got != want {
		t.Errorf("chats and messages: got %s, want %s", got, want)
	}
}
