package reader_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// A watched is what a watch yielded, and how long after it began.
type watched struct {
	reader.Event
	err   error
	after time.Duration
}

// watch watches r for a while of the stand-in's time.
func watch(b *testbed.Bed, r *reader.Reader, o reader.WatchOptions, d time.Duration) (all []watched) {
	o.Clock = b
	return collect(b, d, func(ctx context.Context) iter.Seq2[reader.Event, error] { return r.Watch(ctx, o) })
}

func collect(b *testbed.Bed, d time.Duration, events func(context.Context) iter.Seq2[reader.Event, error]) (all []watched) {
	ctx, cancel := context.WithCancel(b.T.Context())
	defer cancel()
	b.After(d, cancel)
	start := b.Now()
	for e, err := range events(ctx) {
		all = append(all, watched{e, err, b.Now().Sub(start)})
	}
	return all
}

// story tells events as "text", "text+reaction" or "error", with "(old)" and
// "(nowhere)", and "@delay" if there was one.
func story(events []watched) string {
	var all []string
	for _, e := range events {
		s := e.Message.Text
		switch {
		case e.err != nil:
			s = "error"
		case e.Reaction != nil:
			s += "+" + e.Reaction.Kind
		}
		if e.Changed {
			s += "(changed)"
		}
		if e.Old {
			s += "(old)"
		}
		if e.err == nil && e.Message.Chat == "" {
			s += "(nowhere)"
		}
		if e.after > 0 {
			s += fmt.Sprint("@", e.after)
		}
		all = append(all, s)
	}
	return strings.Join(all, " ")
}

func expectStory(t *testing.T, events []watched, want string) {
	t.Helper()
	if got := story(events); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func markOf(b *testbed.Bed) reader.WatchOptions {
	return reader.WatchOptions{After: must(b.Reader.Mark(b.T.Context()))}
}

func TestWatchYieldsWhatIsNew(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		before := b.Row(mt.Row{Text: "before"}, chat)
		b.After(time.Second, func() {
			b.Row(mt.Row{Text: "out"}, chat)
			b.Row(mt.Row{Text: "renamed", Kind: mt.GroupEvent}, chat)
			b.Row(mt.Row{From: person, Reaction: mt.Reaction{To: before, Kind: "like"}}, chat)
			b.Trash(b.Row(mt.Row{Text: "deleted"}, chat))
			b.Row(mt.Row{Text: "restored", Date: b.Now().Add(-1)}, chat)
			b.Row(mt.Row{Text: "later", Kind: mt.Scheduled, Date: b.Now().Add(time.Hour)}, chat)
		})
		b.After(1900*time.Millisecond, func() {
			b.Row(mt.Row{From: person, Reaction: mt.Reaction{To: before, Kind: "like", Removes: true}})
			b.Must(b.UpdateRow(before, mt.Row{Text: "before", State: delivered}))
			b.Row(mt.Row{Text: "in", From: other}, groupOf(b, group, other))
		})
		events := watch(b, b.Reader, reader.WatchOptions{}, time.Minute)
		expectStory(t, events, "out@1s before+like@1s restored(old)@1s later@1s in@2s")
		if e := events[1]; e.Reaction.Sender != person || len(e.Message.Reactions) != 1 || !e.Message.FromMe {
			t.Errorf("the reaction is %#v", e.Event)
		}
		for i, e := range events {
			rest := watch(b, b.Reader, reader.WatchOptions{After: e.Mark}, time.Second)
			for j := range rest {
				rest[j].after = events[i+1+j].after
			}
			expectStory(t, rest, story(events[i+1:]))
		}
	})
}

func TestWatchBeginsAtTheCall(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		events := b.Reader.Watch(t.Context(), reader.WatchOptions{Clock: b})
		b.Row(mt.Row{Text: "1"}, b.Direct(person))
		b.Row(mt.Row{Text: "2"}, b.Direct(person))
		for range 2 {
			for e, err := range events {
				if e.Message.Text != "1" || err != nil {
					t.Errorf("got %q, %v", e.Message.Text, err)
				}
				break
			}
		}
	})
}

func TestWatchOfAPerson(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		o := markOf(b)
		o.Target.To = hi.To
		inGroup := b.Row(mt.Row{Text: "group", From: person}, groupOf(b, group, person, other))
		b.Row(mt.Row{Text: "other", From: other}, b.Direct(other))
		b.After(time.Second, func() {
			first := b.Row(mt.Row{Text: "first"}, chatOn(b, "SMS", person))
			b.Row(mt.Row{From: person, Reaction: mt.Reaction{To: inGroup}}, b.Direct(person))
			b.Row(mt.Row{From: person, Reaction: mt.Reaction{To: first}})
		})
		expectStory(t, watch(b, b.Reader, o, time.Minute), "first@1s first+love@1s")
	})
}

func TestAReactionToAMessageThatHasGone(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		trashed, deleted := b.Row(mt.Row{Text: "secret"}, chat), b.Row(mt.Row{Text: "secret"}, chat)
		guid, o := lastMessage(b).GUID, markOf(b)
		b.Row(mt.Row{From: person, Reaction: mt.Reaction{To: trashed}}, chat)
		b.Row(mt.Row{From: person, Reaction: mt.Reaction{To: deleted}}, chat)
		b.Trash(trashed)
		b.Must(b.DeleteRow(deleted))
		events := watch(b, b.Reader, o, time.Second)
		if expectStory(t, events, "+love +love"); events[1].Message.GUID != guid {
			t.Errorf("it is on %q, want %q", events[1].Message.GUID, guid)
		}
	})
}

func TestWatchWaitsForAChat(t *testing.T) {
	const ann = "ann@example.com"
	for _, c := range []struct {
		name     string
		target   reader.Target
		interval time.Duration
		want     string
	}{
		{"everything", reader.Target{}, 0, "late@3s stays(nowhere)@10s ann@10s joined@10s named@10s second(nowhere)@15s"},
		{"a long interval", reader.Target{}, time.Hour, "late@10s stays(nowhere)@10s ann@10s joined@10s named@10s second(nowhere)@20s"},
		{"a member", reader.Target{To: person}, 0, "joined@10s named@10s"},
		{"the group", reader.Target{Group: group}, 0, "late@3s"},
		{"someone in no group", reader.Target{To: ann}, 0, "ann@10s"},
		{"someone without a chat", reader.Target{To: other}, 0, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				direct, team := b.Direct(person), groupOf(b, group, person)
				b.Direct(ann)
				o := markOf(b)
				late := b.Row(mt.Row{Text: "late", From: person})
				b.Row(mt.Row{Text: "stays", From: person})
				b.Row(mt.Row{Text: "ann", From: ann})
				b.Row(mt.Row{Text: "joined", From: person}, direct)
				b.After(3*time.Second, func() { b.Must(b.UpdateRow(late, mt.Row{Text: "late", From: person, Chats: []mt.ChatID{team}})) })
				b.After(5*time.Second, func() {
					b.SetCloudChat(b.Row(mt.Row{Text: "named", From: person}), "any;-;"+person)
					b.Row(mt.Row{Text: "second", From: other})
				})
				o.Target, o.Interval = c.target, c.interval
				expectStory(t, watch(b, b.Reader, o, time.Minute), c.want)
			})
		})
	}
}

func TestWatchGetsThroughABacklog(t *testing.T) {
	const rows = 900 // several batches, and loose rows in two of them
	b := testbed.New(t)
	b.Direct(person)
	o := markOf(b)
	b.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
		INSERT INTO message (guid, text, date) SELECT i, i, ?2 FROM n;
		INSERT INTO chat_message_join (chat_id, message_id, message_date) SELECT 1, ROWID, date FROM message WHERE ROWID % 400 != 0`, rows, chatdb.Nanoseconds(b.Now()))
	start, seen := b.Now(), 0
	o.Clock = b
	for e, err := range b.Reader.Watch(t.Context(), o) {
		if seen++; err != nil || e.Message.Text != fmt.Sprint(seen) {
			t.Fatalf("event %d is %q, %v", seen, e.Message.Text, err)
		}
		if seen == 1 { // nothing is held, so the WAL can be emptied
			var busy, frames, moved int
			if b.Must(b.DB().QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)); busy != 0 {
				t.Error("the checkpoint was blocked")
			}
		}
		if seen == rows {
			break
		}
	}
	if waited := b.Now().Sub(start); waited != 10*time.Second {
		t.Errorf("it waited %v for the loose rows", waited)
	}
}

func TestWatchAfterAChangeOfIDs(t *testing.T) {
	// Rows 1 to 4 are "a", "b", the scheduled "later" and "c". The mark is after them.
	const (
		joins   = `; DELETE FROM chat_message_join; INSERT INTO chat_message_join (chat_id, message_id, message_date) SELECT 1, ROWID, date FROM message`
		reverse = `UPDATE message SET ROWID = -ROWID; UPDATE message SET ROWID = ROWID + `
	)
	for _, c := range []struct{ name, change, want string }{
		{"none", `SELECT 1`, "new1 restored(old) new2"},
		{"the last row was deleted", `DELETE FROM message WHERE ROWID = 4`, "new1 restored(old) new2"},
		{"all earlier rows were deleted", `DELETE FROM message WHERE ROWID <= 4`, "new1 restored(old) new2"},
		{"another row has the id", reverse + `9`, "new2 new1"},
		{"the row has another id", reverse + `100`, "new2 new1"},
		{"and the last is out of order", reverse + `100; DELETE FROM message WHERE ROWID > 96; UPDATE message SET ROWID = 90 WHERE ROWID = 96`, "new2 new1"},
		{"and a later date", reverse + `100; UPDATE message SET date = date + 1 WHERE ROWID = 96`, "new2 new1"},
		{"the row is gone, and its id in a gap", `DELETE FROM message WHERE ROWID IN (2, 4); UPDATE message SET ROWID = 2, is_from_me = 0 WHERE ROWID = 5`, "new1 new2"},
		{"the row is gone, and an earlier one went out late", `DELETE FROM message WHERE ROWID = 4; UPDATE message SET date = date + 2500000000 WHERE ROWID = 2`, "new1 restored(old) new2"},
		{"a shorter history", `DELETE FROM message WHERE ROWID BETWEEN 2 AND 4 OR ROWID = 6; UPDATE message SET ROWID = ROWID / 2 WHERE ROWID > 1; UPDATE sqlite_sequence SET seq = 3`, "new1 new2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				chat := b.Direct(person)
				say(b, mt.Row{Text: "a"}, chat)
				say(b, mt.Row{Text: "b"}, chat)
				say(b, mt.Row{Text: "later", Kind: mt.Scheduled, Date: b.Now().Add(time.Hour)}, chat)
				say(b, mt.Row{Text: "c"}, chat)
				o := markOf(b)
				say(b, mt.Row{Text: "new1"}, chat)
				say(b, mt.Row{Text: "restored", Date: b.Now().Add(-time.Hour)}, chat)
				say(b, mt.Row{Text: "new2"}, chat)
				b.Exec("DROP TRIGGER IF EXISTS after_delete_on_chat_message_join; " + c.change + joins)

				events := watch(b, b.Reader, o, time.Second)
				expectStory(t, events, c.want)
				b.Row(mt.Row{Text: "next", Date: b.Now().Add(-time.Hour)}, chat)
				for i, e := range events {
					want := strings.TrimSpace(story(events[i+1:]) + " next(old)")
					expectStory(t, watch(b, b.Reader, reader.WatchOptions{After: e.Mark}, time.Second), want)
				}
			})
		})
	}
}

func TestARestoreThatIsStillGoingOn(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		say(b, mt.Row{Text: "a"}, chat)
		say(b, mt.Row{Text: "b"}, chat)
		o, last := markOf(b), b.Now()
		b.Exec("DELETE FROM message; DELETE FROM chat_message_join; DELETE FROM sqlite_sequence WHERE name = 'message'")
		b.After(time.Second, func() {
			b.Row(mt.Row{Text: "b", Date: last}, chat)
			b.Row(mt.Row{Text: "a", Date: last.Add(-time.Second)}, chat)
			b.Row(mt.Row{Text: "new"}, chat)
		})
		expectStory(t, watch(b, b.Reader, o, time.Minute), "b(old)@1s a(old)@1s new@1s")
	})
}

func TestWatchThroughARealRestore(t *testing.T) {
	b := testbed.New(t) // for its clock
	before, after := open(t, samples.History(t, "ios-13.db")), open(t, samples.History(t, "ios-14.db"))
	want := map[string]bool{}
	for _, m := range must(after.Search(t.Context(), reader.Filter{Limit: 1000})).Messages {
		want[m.GUID] = true
	}
	for _, m := range must(before.Search(t.Context(), reader.Filter{Limit: 1000})).Messages {
		delete(want, m.GUID)
	}
	events := watch(b, after, reader.WatchOptions{After: must(before.Mark(t.Context()))}, time.Minute)
	for _, e := range events {
		if e.err != nil || e.Old || e.Reaction == nil && !want[e.Message.GUID] {
			t.Errorf("got %s, old: %t, %v", e.Message.GUID, e.Old, e.err)
		}
		delete(want, e.Message.GUID)
	}
	if len(want) > 0 || len(events) < 18 {
		t.Errorf("%d came, and %d are missing", len(events), len(want))
	}
}

func TestWatchGoesOnAfterAnError(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		b.Row(mt.Row{Text: "before"}, chat)
		path := b.Path() + ".copy"
		replace := func() {
			b.Exec("VACUUM INTO ?", path+".new")
			b.Must(os.Rename(path+".new", path))
		}
		b.After(2*time.Second, replace)
		b.After(3*time.Second, func() { b.Must(os.Remove(path)); b.Row(mt.Row{Text: "after"}, chat) })
		b.After(4*time.Second, replace)
		events := watch(b, open(t, path), reader.WatchOptions{Interval: time.Second}, time.Minute)
		if expectStory(t, events, "error error@1s error@3s after@4s"); !errors.Is(events[0].err, reader.ErrNoStore) {
			t.Errorf("got %v", events[0].err)
		}
		for _, err := range open(t, path+".none").Watch(t.Context(), reader.WatchOptions{Clock: b}) {
			if !errors.Is(err, reader.ErrNoStore) {
				t.Errorf("got %v", err)
			}
			break // and it must not go on
		}
	})
}

func TestAnErrorThatLastsEndsTheWatch(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		o := markOf(b)
		o.Target.To = hi.To
		b.Row(mt.Row{Text: "1"}, b.Direct(person))
		b.After(time.Second, func() { b.Direct("+912025550101"); b.Row(mt.Row{Text: "2"}, b.Direct(person)) })
		events := watch(b, b.Reader, o, time.Minute)
		if expectStory(t, events, "1 error@1s"); !errors.Is(events[1].err, confirm.ErrAmbiguousRecipient) {
			t.Errorf("got %v", events[1].err)
		}
		o.After, o.Target.To = events[1].Mark, person
		expectStory(t, watch(b, b.Reader, o, time.Minute), "2")

		garbage := b.Path() + ".txt"
		b.Must(os.WriteFile(garbage, []byte(strings.Repeat("no history ", 100)), 0o600))
		expectStory(t, watch(b, open(t, garbage), o, time.Minute), "error")
	})
}

func TestWhichFaultsOfTheFileLast(t *testing.T) {
	b := testbed.New(t)
	o, path := markOf(b), b.Path()+".copy"
	o.Interval = time.Second
	b.Row(mt.Row{Text: "1"}, b.Direct(person))
	b.Must(os.WriteFile(path, nil, 0o600))
	b.After(time.Second, func() { b.Exec("VACUUM INTO ?", path) })
	expectStory(t, watch(b, open(t, path), o, time.Minute), "error 1@1s")

	b.Exec("ALTER TABLE message RENAME is_sent TO gone")
	expectStory(t, watch(b, b.Reader, o, time.Minute), "error")
}

func TestAMessageThatWaitedForTheMacToWake(t *testing.T) {
	b := testbed.New(t)
	chat := b.Direct(person)
	b.After(time.Second, func() {
		row := b.Row(mt.Row{Text: "hours old", Date: b.Now().Add(-3 * time.Hour)})
		b.After(time.Second, func() { b.Must(b.Join(row, chat)) })
	})
	expectStory(t, watch(b, b.Reader, reader.WatchOptions{}, time.Minute), "hours old@2s")
}

func TestARowFromTheFutureHidesNothing(t *testing.T) {
	b := testbed.New(t)
	chat, o := b.Direct(person), markOf(b)
	o.Changes = true
	b.Row(mt.Row{Text: "tomorrow's", Date: b.Now().Add(24 * time.Hour)}, chat)
	yes := say(b, mt.Row{Text: "yes"}, chat)
	events := watch(b, b.Reader, o, time.Minute)
	expectStory(t, events, "tomorrow's yes")
	b.Must(b.Edit(yes, "no"))
	b.Must(b.Sleep(t.Context(), time.Hour))
	b.Row(mt.Row{Text: "new"}, chat)
	renumber(b, "id + 10")
	o.After = events[1].Mark
	expectStory(t, watch(b, b.Reader, o, time.Minute), "no(changed) new")
}

func TestAMarkSaysNothingOfAText(t *testing.T) {
	var marks []reader.Mark
	for _, text := range []string{"yes", "no"} {
		b := testbed.New(t)
		b.Row(mt.Row{Text: text, Edited: true}, b.Direct(person))
		b.Exec("UPDATE message SET guid = 'G'")
		marks = append(marks, markOf(b).After)
	}
	if marks[0] != marks[1] {
		t.Errorf("the marks differ: %q", marks)
	}
}

func TestAnErrorCarriesThePresentMark(t *testing.T) {
	b := testbed.New(t)
	chat, o := b.Direct(person), markOf(b)
	o.Interval = time.Second
	missing := open(t, b.Path()+".none")
	for _, e := range watch(b, missing, o, 2*time.Second) {
		if e.err == nil || e.Mark != o.After {
			t.Errorf("got %q, %v", e.Mark, e.err)
		}
	}

	r := open(t, b.Path())
	b.After(time.Second, func() { b.Must(r.Close()); b.Row(mt.Row{Text: "1"}, chat) })
	events := watch(b, r, reader.WatchOptions{}, time.Minute)
	expectStory(t, events, "error@1s")
	expectStory(t, watch(b, b.Reader, reader.WatchOptions{After: events[0].Mark}, time.Second), "1")
}

func TestOnce(t *testing.T) {
	b := testbed.New(t)
	chat, o := b.Direct(person), markOf(b)
	o.Once = true
	took := func(r *reader.Reader, want string) time.Duration {
		t.Helper()
		start := b.Now()
		expectStory(t, watch(b, r, o, time.Hour), want)
		return b.Now().Sub(start)
	}
	if d := took(b.Reader, "") + took(open(t, b.Path()+".none"), "error"); d != 0 {
		t.Errorf("it waited %v", d)
	}
	b.Row(mt.Row{Text: "1"}, chat)
	b.Row(mt.Row{Text: "loose"})
	b.After(5*time.Second, func() { b.Row(mt.Row{Text: "after the end"}) })
	if d := took(b.Reader, "1 loose(nowhere)@10s"); d != 10*time.Second {
		t.Errorf("it waited %v", d)
	}
	if events := watch(b, b.Reader, o, time.Second); !errors.Is(events[len(events)-1].err, context.Canceled) {
		t.Errorf("a watch that was cut short gave %q", story(events))
	}
}

func TestBriefWatchesGetPastARowWithoutAChat(t *testing.T) {
	b := testbed.New(t)
	chat, o := b.Direct(person), markOf(b)
	b.Row(mt.Row{Text: "loose"})
	b.Row(mt.Row{Text: "next"}, chat)
	var events []watched
	for range 10 {
		events = watch(b, b.Reader, o, 5*time.Second)
	}
	expectStory(t, events, "loose(nowhere)@250ms next@250ms")
}

func TestNoRowHoldsUpAnotherConversation(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		direct, team, o := b.Direct(person), groupOf(b, group, person), markOf(b)
		groupOf(b, "any;+;chat2", other)
		b.Row(mt.Row{Text: "somebody else's", From: other})
		b.SetHandle(b.Row(mt.Row{Text: "to somebody else"}), other)
		b.Row(mt.Row{Text: "direct", From: person}, direct)
		b.Row(mt.Row{Text: "group", From: person}, team)
		for want, target := range map[string]reader.Target{"direct": {To: person}, "group": {Group: group}} {
			o.Target = target
			expectStory(t, watch(b, b.Reader, o, time.Second), want)
		}

		o = markOf(b)
		o.Target.To = person
		b.SetRoom(b.Row(mt.Row{Text: "in a group", From: person}), "chat1")
		b.Row(mt.Row{Text: "direct", From: person}, direct)
		expectStory(t, watch(b, b.Reader, o, time.Second), "direct")
	})
}

func TestALateJoin(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		direct, team, o := b.Direct(person), groupOf(b, group, person), markOf(b)
		o.Target.To = person
		soon, late, elsewhere := say(b, mt.Row{Text: "soon", From: person}), say(b, mt.Row{Text: "late", From: person}), say(b, mt.Row{From: person})
		for range 100 { // these take no likely row's place
			b.Row(mt.Row{From: other})
		}
		say(b, mt.Row{Text: "next", From: person}, direct)
		b.After(11*time.Second, func() { b.Must(errors.Join(b.Join(soon, direct), b.Join(elsewhere, team))) })
		events := watch(b, b.Reader, o, time.Minute)
		expectStory(t, events, "next@10s soon@11s")

		b.After(8*time.Minute, func() { b.Row(mt.Row{From: other}, team) })
		b.After(9*time.Minute, func() { b.Must(b.Join(late, direct)) })
		o.After = events[1].Mark
		expectStory(t, watch(b, b.Reader, o, 10*time.Minute), "late@9m0s")

		b.Must(b.Sleep(t.Context(), 24*time.Hour)) // the host was away when it came
		o.After = events[0].Mark
		expectStory(t, watch(b, b.Reader, o, time.Second), "soon late")
	})
}

func TestANewMembersLateJoin(t *testing.T) {
	b := testbed.New(t)
	team, o := groupOf(b, group, person), markOf(b)
	o.Target.Group = group
	for range 100 {
		b.Row(mt.Row{From: "64039"})
	}
	row := b.Row(mt.Row{Text: "hello", From: other})
	b.After(time.Second, func() { b.Must(b.Join(row, team)) })
	expectStory(t, watch(b, b.Reader, o, time.Minute), "hello@1s")
}

func TestAMarkIsBounded(t *testing.T) {
	b := testbed.New(t)
	chat, o := b.Direct(person), markOf(b)
	o.Target.To, o.Changes, o.Once = person, true, true
	for i := range 100 {
		say(b, mt.Row{Text: "never joined"})
		b.Row(mt.Row{Text: fmt.Sprint(i), Edited: true}, chat)
	}
	events := watch(b, b.Reader, o, time.Hour)
	if o.After = events[len(events)-1].Mark; len(events) != 100 || len(o.After) > 2048 {
		t.Errorf("%d events, and a mark of %d bytes", len(events), len(o.After))
	}
	expectStory(t, watch(b, b.Reader, o, time.Hour), "")
}

func TestWatchWaitsForAFile(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat, o := b.Direct(person), markOf(b)
		photo := mt.Row{Text: "look", From: person, Files: []string{"a.png", "b.png"}}
		row := b.Row(photo, chat)
		b.Row(mt.Row{Text: "never\uFFFC", From: person}, chat)
		b.Exec("DELETE FROM message_attachment_join WHERE ROWID = (SELECT max(ROWID) FROM message_attachment_join)")
		b.After(350*time.Millisecond, func() { b.Must(b.UpdateRow(row, photo)) })
		events := watch(b, b.Reader, o, time.Minute)
		if expectStory(t, events, "look@500ms never@10s"); len(events[0].Message.Attachments) != 2 {
			t.Errorf("got %v", events[0].Message.Attachments)
		}
	})
}

func TestTheMarksOwnRowChanges(t *testing.T) {
	const hourLater = `date = date + 3600e9`
	for name, change := range map[string]string{
		"a new date":   `UPDATE message SET ` + hourLater + ` WHERE ROWID = 2`,
		"stored again": `UPDATE message SET ROWID = 50 WHERE ROWID = 2; UPDATE chat_message_join SET message_id = 50 WHERE message_id = 2`,
		"both":         `UPDATE message SET ROWID = 50, ` + hourLater + ` WHERE ROWID = 2; UPDATE chat_message_join SET message_id = 50 WHERE message_id = 2`,
	} {
		t.Run(name, func(t *testing.T) {
			testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
				chat := b.Direct(person)
				say(b, mt.Row{Text: "a"}, chat)
				say(b, mt.Row{Text: "own"}, chat)
				o := markOf(b)
				b.Row(mt.Row{Text: "at once", From: person}, chat)
				say(b, mt.Row{Text: "soon", From: person}, chat)
				b.Exec(change)
				events := watch(b, b.Reader, o, time.Second)
				expectStory(t, events, "at once soon")
				o.After = events[0].Mark
				expectStory(t, watch(b, b.Reader, o, time.Second), "soon")
			})
		})
	}
}

func TestChanges(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		before := b.Row(mt.Row{Text: "before", From: person}, chat)
		b.Must(b.Edit(before, "edited before the watch"))
		o := markOf(b)
		o.Changes, o.Target.To = true, person
		yes, elsewhere := b.Row(mt.Row{Text: "yes", From: person}, chat), b.Row(mt.Row{From: other}, b.Direct(other))
		b.After(time.Second, func() { b.Must(errors.Join(b.Edit(yes, "no"), b.Edit(elsewhere, "secret"))) })
		b.After(2*time.Second, func() { b.Must(b.Edit(before, "again")); b.Row(mt.Row{Text: "new", Edited: true}, chat) })
		events := watch(b, b.Reader, o, 14*time.Minute)
		expectStory(t, events, "yes no(changed)@1s again(changed)@2s new@2s")

		// The host is away, and the history goes on.
		b.Must(b.Unsend(yes))
		b.Must(b.Sleep(t.Context(), 48*time.Hour))
		b.Row(mt.Row{Text: "later"}, chat)
		o.After = events[3].Mark
		events = watch(b, b.Reader, o, time.Minute)
		if expectStory(t, events, "(changed) later"); !events[0].Message.Unsent {
			t.Errorf("got %#v", events[0].Message)
		}
		o.After = events[0].Mark
		expectStory(t, watch(b, b.Reader, o, time.Minute), "later")
	})
}

func TestHowAWatchEnds(t *testing.T) {
	b := testbed.New(t)
	o := markOf(b)
	for _, c := range []struct {
		o    reader.WatchOptions
		want string
	}{
		{reader.WatchOptions{After: "secret"}, "mark"},
		{reader.WatchOptions{After: o.After + " "}, "mark"},
		{reader.WatchOptions{After: "m1.-1.0.0.0."}, "mark"},
		{reader.WatchOptions{After: o.After + reader.Mark(strings.Repeat("AAAA", 510))}, "mark"},
		{reader.WatchOptions{Interval: -1}, "interval"},
		{reader.WatchOptions{Target: reader.Target{To: "secret"}}, "phone number"},
	} {
		events := watch(b, b.Reader, c.o, time.Minute)
		if len(events) != 1 || !errors.Is(events[0].err, reader.ErrBadArgument) || !strings.Contains(events[0].err.Error(), c.want) {
			t.Errorf("got %v, want an error about the %s", events, c.want)
		}
	}

	longest := reader.WatchOptions{After: "m1.0.10.0.0." + reader.Mark(strings.Repeat("AAAA", 509))}
	if events := watch(b, b.Reader, longest, time.Second); len(events) > 0 || len(longest.After) != 2048 {
		t.Errorf("the longest mark gave %v", events)
	}

	b.Row(mt.Row{Text: "1"}, b.Direct(person))
	b.Row(mt.Row{Text: "2"}, b.Direct(person))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for range 2 { // the second time it has ended before it begins
		for e, err := range b.Reader.Watch(ctx, o) {
			if ctx.Err() != nil {
				t.Errorf("got %q, %v after the context ended", e.Message.Text, err)
			}
			cancel()
		}
	}

	var last error
	for _, last = range b.Reader.Watch(t.Context(), reader.WatchOptions{Clock: brokenClock{b}}) {
		continue
	}
	if !errors.Is(last, errBrokenClock) {
		t.Errorf("a clock that cannot sleep gave %v", last)
	}

	b.Must(b.Reader.Close())
	if events := watch(b, b.Reader, o, time.Minute); len(events) != 1 || !errors.Is(events[0].err, fs.ErrClosed) {
		t.Errorf("a closed reader gave %v", events)
	}
	if mark, err := b.Reader.Mark(t.Context()); mark != "" || err == nil {
		t.Errorf("a closed reader gave the mark %q", mark)
	}
}

var errBrokenClock = errors.New("the clock is broken")

type brokenClock struct{ confirm.Clock }

func (brokenClock) Sleep(context.Context, time.Duration) error { return errBrokenClock }

func TestWatchOnTheComputersClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := testbed.Live(t)
		b.After(time.Minute+time.Millisecond, func() { b.Row(mt.Row{Text: "hi"}, b.Direct(person)) })
		start := time.Now()
		for e, err := range b.Reader.Watch(t.Context(), reader.WatchOptions{}) {
			if took := time.Since(start); e.Message.Text != "hi" || err != nil || took != time.Minute+250*time.Millisecond {
				t.Errorf("got %q, %v after %v", e.Message.Text, err, took)
			}
			break
		}
	})
}

// A stored mark must go on meaning what it does here.
func TestTheFormatOfAMark(t *testing.T) {
	const mark = "m1.2.790160402000000000.0.0.RzI"
	for name, open := range map[string]func(testing.TB) *testbed.Bed{"nanoseconds": testbed.New, "seconds": testbed.Legacy} {
		b := open(t)
		say(b, mt.Row{Text: "1"}, b.Direct(person))
		say(b, mt.Row{Text: "2"}, b.Direct(person))
		b.Exec("UPDATE message SET guid = 'G' || ROWID")
		if got := markOf(b).After; got != mark {
			t.Errorf("%s: got %s, want %s", name, got, mark)
		}
		say(b, mt.Row{Text: "3"}, b.Direct(person))
		expectStory(t, watch(b, b.Reader, reader.WatchOptions{After: mark}, time.Second), "3")
		expectStory(t, watch(b, b.Reader, reader.WatchOptions{After: "m1.0.790160401000000000.3.790160401000000000."}, time.Second), "2 3")
	}
}

// It has passed row 3, told of rows 1 and 3 and of the edit of row 1, and awaits row 2.
func TestFormat2OfAMark(t *testing.T) {
	const mark = "m2.BoD4p4bnrJv3FQAAAAAAAAT4x4PNAQAEgKj7ktism_cV6tqD_QGA-KeG56yb9xWezoPdAQACBIDQ0czfrJv3Feq7xZYN-MeDzQECAAKAqPuS2Kyb9xXq2oP9AQRHMw"
	b := testbed.New(t)
	chat, o := b.Direct(person), markOf(b)
	groupOf(b, group, person)
	o.Changes, o.Target.To = true, person
	say(b, mt.Row{Text: "1", Edited: true}, chat)
	late := say(b, mt.Row{Text: "2", From: person})
	say(b, mt.Row{Text: "3"}, chat)
	b.Exec("UPDATE message SET guid = 'G' || ROWID")
	if got := watch(b, b.Reader, o, time.Minute)[1].Mark; got != mark {
		t.Errorf("got %s", got)
	}
	b.Must(b.Join(late, chat))
	b.Exec("UPDATE message SET ROWID = ROWID + 10; UPDATE chat_message_join SET message_id = message_id + 10")
	o.After = mark
	expectStory(t, watch(b, b.Reader, o, time.Second), "2")
	expectStory(t, watch(b, b.Reader, reader.WatchOptions{After: o.After[:len(mark)-1]}, time.Second), "error")
}
