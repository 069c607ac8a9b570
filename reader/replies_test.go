package reader_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/bench"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

const personsEmail = "sam@example.com"

func sendTo(b *testbed.Bed, m confirm.Message) confirm.Ticket {
	return must(b.Checker.Send(b.T.Context(), m, b.Send)).Ticket
}

// replies follows a send for an hour of the stand-in's time.
func replies(b *testbed.Bed, sent confirm.Ticket, o reader.WatchOptions) []watched {
	o.Clock = b
	return collect(b, time.Hour, func(ctx context.Context) iter.Seq2[reader.Event, error] { return b.Reader.Replies(ctx, sent, o) })
}

// expectReplies asks once, and again from each event.
func expectReplies(b *testbed.Bed, sent confirm.Ticket, want string) {
	t := b.T.(*testing.T)
	t.Helper()
	events := replies(b, sent, reader.WatchOptions{Once: true})
	expectStory(t, events, want)
	for i, e := range events {
		expectStory(t, replies(b, sent, reader.WatchOptions{Once: true, After: e.Mark}), story(events[i+1:]))
	}
}

// renumber gives each row the id that an SQL expression makes of its own, as a restore does.
func renumber(b *testbed.Bed, id string) {
	for _, c := range [][2]string{{"message", "ROWID"}, {"chat_message_join", "message_id"}} {
		b.Exec(fmt.Sprintf("UPDATE %[1]s SET %[2]s = -(%[3]s); UPDATE %[1]s SET %[2]s = -%[2]s", c[0], c[1], strings.ReplaceAll(id, "id", c[1])))
	}
}

func TestRepliesOfAPerson(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		direct, email, team := b.Direct(person), b.Direct(personsEmail), groupOf(b, group, person, other)
		b.SamePerson(person, personsEmail)
		b.Row(mt.Row{Text: "dated ahead", From: person, Date: b.Now().Add(time.Second)}, direct)
		earlier := b.Row(mt.Row{Text: "earlier"}, direct)
		b.Row(mt.Row{Text: "just before", From: person}, direct)
		sent := sendTo(b, hi)
		own := mt.RowID(must(b.Reader.Baseline(t.Context())))

		b.Row(mt.Row{Text: "yes", From: person}, direct)
		yes := b.Now()
		say(b, mt.Row{Text: "the owner's"}, direct)
		say(b, mt.Row{Text: "put back", From: person, Date: b.Now().Add(-time.Hour)}, direct)
		say(b, mt.Row{Text: "yes", From: person, Date: yes}, direct) // under a new GUID
		say(b, mt.Row{Text: "slow", From: person, Date: yes}, direct)
		say(b, mt.Row{Text: "in a group", From: person}, team)
		say(b, mt.Row{Text: "a stranger", From: other}, b.Direct(other))
		say(b, mt.Row{Text: "by SMS", From: person}, chatOn(b, "SMS", person))
		theirs := say(b, mt.Row{Text: "by email", From: personsEmail}, email)
		more, inGroup := say(b, mt.Row{Text: "more"}, email), say(b, mt.Row{Text: "all"}, team)
		for _, to := range []mt.RowID{earlier, own, theirs, more, inGroup} {
			say(b, mt.Row{From: person, Reaction: mt.Reaction{To: to, Kind: "like"}}, direct)
		}
		say(b, mt.Row{Reaction: mt.Reaction{To: own}}, direct)
		say(b, mt.Row{From: person, Reaction: mt.Reaction{To: own, Kind: "like", Removes: true}}, direct)
		expectReplies(b, sent, "yes slow by SMS by email hi+like more+like")
	})
}

func TestRepliesOfAGroup(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		team, moved := groupOf(b, group, person, other), groupOf(b, "RCS;+;chat2", person, other)
		b.SameGroup(team, moved)
		sent := sendTo(b, confirm.Message{Group: group, Text: "hi"})
		say(b, mt.Row{Text: "one", From: person}, team)
		say(b, mt.Row{Text: "direct", From: person}, b.Direct(person))
		say(b, mt.Row{Text: "a stranger's SMS", From: "64039"})
		say(b, mt.Row{Text: "two", From: other}, moved)
		expectReplies(b, sent, "one two")
	})
}

func TestRepliesOfSomeoneWithoutAChat(t *testing.T) {
	b := testbed.New(t)
	b.Next(mt.Script{Steps: []mt.Step{}})
	sent := sendTo(b, hi)
	b.Row(mt.Row{Text: "yes", From: person})
	expectStory(t, replies(b, sent, reader.WatchOptions{Once: true}), "yes(nowhere)@10s")
}

func TestAnEchoIsNoReply(t *testing.T) {
	b := testbed.New(t)
	chat := b.Chat(mt.Chat{Handles: []string{person}, Account: "P:" + person})
	sent := sendTo(b, hi)
	b.Row(mt.Row{Text: "hi", From: person}, chat)
	b.Row(mt.Row{From: person, Reaction: mt.Reaction{To: 1}}, chat)
	expectReplies(b, sent, "")
}

func TestRepliesToAnyTicket(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		say(b, mt.Row{Text: "before", From: person}, chat)
		b.Must(b.Sleep(t.Context(), 1500*time.Millisecond))
		baseline, started := must(b.Reader.Baseline(t.Context())), b.Now()
		var stored confirm.Ticket
		b.Must(json.Unmarshal(must(json.Marshal(sendTo(b, hi))), &stored))
		for i := range 2 * 256 {
			b.Row(mt.Row{Text: fmt.Sprint(i), From: person}, chat)
		}
		for _, sent := range []confirm.Ticket{stored, must(confirm.NewTicket(hi, baseline, started)), must(confirm.NewTicket(hi, 0, started))} {
			events := replies(b, sent, reader.WatchOptions{Once: true})
			if len(events) != 512 || events[0].Message.Text != "0" || events[511].Message.Text != "511" {
				t.Errorf("got %d replies", len(events))
			}
		}
	})
}

func TestRepliesAfterARestore(t *testing.T) {
	for _, id := range []string{"id + 1000", "id * 2", "11 - id", "14 - id", "1000 - id", "iif(id > 3, id - 3, id + 20)"} {
		t.Run(id, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				chat := b.Direct(person)
				for range 5 {
					say(b, mt.Row{Text: "before", From: person}, chat)
				}
				b.Must(b.Sleep(t.Context(), time.Hour))
				sent := sendTo(b, hi)
				say(b, mt.Row{Text: "1", From: person}, chat)
				first := replies(b, sent, reader.WatchOptions{Once: true})[0]
				b.Row(mt.Row{Text: "2", From: person}, chat) // with the same date
				say(b, mt.Row{Text: "3", From: person}, chat)
				say(b, mt.Row{From: person, Reaction: mt.Reaction{To: 6}}, chat)
				renumber(b, id)
				b.Exec("UPDATE message SET date = date - 1 WHERE guid = ?", first.Message.GUID) // a tie would go by id

				expectReplies(b, sent, "1 2 3 hi+love")
				expectReplies(b, b.Checker.Recheck(t.Context(), sent).Ticket, "1 2 3 hi+love")
				expectStory(t, replies(b, sent, reader.WatchOptions{Once: true, After: first.Mark}), "2 3 hi+love")
			})
		})
	}
}

func TestRepliesAsTheyCome(t *testing.T) {
	b := testbed.New(t)
	groupOf(b, group, person) // so that a row without a chat could be there
	script := mt.Delivered()
	script.Answers = []mt.Answer{
		{After: 11 * time.Second, Text: "yes", EditAfter: time.Minute, EditTo: "no", UnsendAfter: 2 * time.Minute},
		{After: 3*time.Minute + time.Second, Text: "late", JoinAfter: 5 * time.Minute},
		{After: 4*time.Minute + time.Second, Text: "mail", Alias: personsEmail},
	}
	b.Next(script)
	expectStory(t, replies(b, sendTo(b, hi), reader.WatchOptions{}), "yes@10s no(changed)@1m10s (changed)@2m10s mail@4m0s late@8m0s")
}

func TestWhatRepliesRefuses(t *testing.T) {
	b := testbed.New(t)
	sent := sendTo(b, confirm.Message{To: "202 555 0101", Text: "hi"})
	unsent, _ := b.Checker.Send(t.Context(), confirm.Message{}, b.Send)
	for says, events := range map[string][]watched{
		"leave Target empty": replies(b, sent, reader.WatchOptions{Target: reader.Target{To: person}}),
		"ticket is empty":    replies(b, confirm.Ticket{}, reader.WatchOptions{}),
		"nothing was sent":   replies(b, unsent.Ticket, reader.WatchOptions{}),
		"mark is not valid":  replies(b, sent, reader.WatchOptions{After: "m2.AA"}),
	} {
		if len(events) != 1 || !errors.Is(events[0].err, reader.ErrBadArgument) || !strings.Contains(events[0].err.Error(), says) {
			t.Errorf("got %v, want %q", events, says)
		}
	}
	b.Exec("DELETE FROM chat")
	b.Direct(person)
	b.Direct("+912025550101")
	if events := replies(b, sent, reader.WatchOptions{}); len(events) != 1 || !errors.Is(events[0].err, confirm.ErrAmbiguousRecipient) {
		t.Errorf("got %v", events)
	}
}

func TestAnEventsSummary(t *testing.T) {
	type m = reader.Message
	file := []reader.Attachment{{Name: "a.caf"}}
	for want, e := range map[string]reader.Event{
		``:                                {},
		`wrote "a\nb"`:                    {Message: m{GUID: "G", Text: "a\nb"}},
		`wrote "hi" and the file "a.caf"`: {Message: m{GUID: "G", Text: "hi", Attachments: file}},
		`sent the file "a.caf" and the spoken words "hi"`: {Message: m{GUID: "G", Transcript: "hi", Attachments: file}},
		`sent an app's card`:                              {Message: m{GUID: "G", App: "poll"}},
		`unsent a message`:                                {Message: m{GUID: "G", Unsent: true}, Changed: true},
		`changed a message to "no"`:                       {Message: m{GUID: "G", Text: "no"}, Changed: true},
		`reacted with 🔥 to a message`:                     {Message: m{GUID: "G"}, Reaction: &reader.Reaction{Kind: "🔥"}},
	} {
		if got := e.Summary(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// BenchmarkReplies asks once for the reply to a send of a minute ago, after a change.
func BenchmarkReplies(b *testing.B) {
	var contenders []bench.Contender
	for _, thousands := range []int{1, 1000} {
		bed := longChat(b, 1000*thousands)
		bed.Must(bed.Sleep(b.Context(), time.Second))
		bed.Next(mt.Answered("yes"))
		sent := sendTo(bed, confirm.Message{To: person, Text: "Lunch?"})
		bed.Must(bed.Sleep(b.Context(), time.Minute))
		db := bed.DB()
		contenders = append(contenders, bench.Contender{
			Name:  fmt.Sprint("once-", thousands, "k"),
			Setup: func() { must(db.Exec("UPDATE chat SET last_read_message_timestamp = random() & 255")) },
			Run: func() {
				if got := story(replies(bed, sent, reader.WatchOptions{Once: true})); got != "yes" {
					b.Fatal(got)
				}
			},
		})
	}
	bench.Race(b, 1, contenders...)
}

func TestAReplyThatICloudPutsBack(t *testing.T) {
	for name, reply := range map[string]mt.Row{
		"words": {Text: "yes"}, "a photo": {Files: []string{"a.png"}}, "a reaction": {Reaction: mt.Reaction{To: 1}},
	} {
		for _, keepsOriginal := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", beside the original: ", keepsOriginal), func(t *testing.T) {
				b := testbed.New(t)
				sent, chat, once := sendTo(b, hi), b.Direct(person), reader.WatchOptions{Once: true}
				reply.From, reply.Date = person, b.Now()
				original := b.Row(reply, chat)
				once.After = replies(b, sent, once)[0].Mark
				b.Must(b.Sleep(t.Context(), 2*time.Hour))
				if b.Row(reply, chat); !keepsOriginal {
					b.Must(b.DeleteRow(original))
				}
				expectStory(t, replies(b, sent, once), "")
				if events := replies(b, sent, reader.WatchOptions{Once: true}); len(events) != 1 {
					t.Errorf("from the start: %q", story(events))
				}
			})
		}
	}
}

func TestAMessageFromBeforeTheSendIsNoReply(t *testing.T) {
	for name, meanwhile := range map[string]func(*testbed.Bed){
		"a stranger writes":             func(b *testbed.Bed) { b.Row(mt.Row{From: other}, b.Direct(other)) },
		"an earlier send gets its date": func(b *testbed.Bed) { b.Exec("UPDATE message SET date = date + 2e9 WHERE ROWID = 1") },
	} {
		t.Run(name, func(t *testing.T) {
			b := testbed.New(t)
			chat := b.Direct(person)
			b.Row(mt.Row{Text: "earlier"}, chat)
			b.Row(mt.Row{Text: "dated ahead", From: person, Date: b.Now().Add(time.Second)}, chat)
			sent := must(b.Checker.Send(t.Context(), hi, func(ctx context.Context, m confirm.Message) error {
				meanwhile(b)
				return b.Send(ctx, m)
			}))
			say(b, mt.Row{Text: "yes", From: person}, chat)
			expectReplies(b, sent.Ticket, "yes")
		})
	}
}

func TestRepliesInAHistoryThatHasShrunk(t *testing.T) {
	b := testbed.New(t)
	chat := b.Direct(person)
	for range 5 {
		say(b, mt.Row{Text: "deleted"}, chat)
	}
	sent := must(confirm.NewTicket(hi, 5, b.Now()))
	say(b, mt.Row{Text: "yes", From: person}, chat)
	b.Exec("DELETE FROM message WHERE ROWID <= 5; DELETE FROM chat_message_join WHERE message_id <= 5")
	renumber(b, "id - 5")
	expectReplies(b, sent, "yes")
}

func TestARestoreThatGivesNewGUIDsOrTakesItsTime(t *testing.T) {
	b := testbed.New(t)
	sent, chat, o := sendTo(b, hi), b.Direct(person), reader.WatchOptions{Once: true}
	var dates []time.Time
	for i := range 12 {
		say(b, mt.Row{Text: fmt.Sprint(i), From: person}, chat)
		dates = append(dates, b.Now())
	}
	o.After, o.Once = replies(b, sent, o)[11].Mark, false
	b.Exec("DELETE FROM message; DELETE FROM chat_message_join")
	for i, date := range dates {
		b.After(time.Minute-time.Duration(i)*time.Second, func() { b.Row(mt.Row{Text: fmt.Sprint(i), From: person, Date: date}, chat) })
	}
	b.After(2*time.Minute, func() { b.Row(mt.Row{Text: "new", From: person}, chat) })
	expectStory(t, replies(b, sent, o), "new@2m0s")
}
