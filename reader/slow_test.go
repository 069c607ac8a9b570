package reader_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// A world is a random history, and what an obvious slow reader knows of it.
type world struct {
	*testbed.Bed
	*rand.Rand
	start      time.Time
	rows       []*fact
	added      int
	isChanging bool // between reads, and no longer under a watch
}

// A fact is a row as the slow reader knows it.
type fact struct {
	id      mt.RowID
	row     mt.Row
	in      int  // its party, or -1 for none
	party   int  // that it is meant for
	loose   bool // it has no join, and none is on its way
	deleted bool
	target  *fact // of a reaction
}

// A party is a conversation, with its chats.
type party struct {
	target    reader.Target
	sender    string
	cloudChat string
	chats     []mt.Chat
}

var parties = []party{
	{reader.Target{To: hi.To}, person, "any;-;" + person, []mt.Chat{
		{Handles: []string{person}}, {Handles: []string{person}, Service: "RCS"}, {Handles: []string{person + "(smsft)"}, Service: "SMS"}}},
	{reader.Target{Chat: "SMS;-;ParcelCo"}, "ParcelCo", "any;-;ParcelCo", []mt.Chat{{Handles: []string{"ParcelCo"}, Service: "SMS"}}},
	{reader.Target{Group: group}, person, "any;+;chat1", []mt.Chat{{Group: group, Handles: []string{person}}, {Group: "SMS;+;chat1", Handles: []string{person}}}},
}

// The ways to write each word that can be searched for.
var spellings = map[string][]string{"cafe": {"Café", "CAFE", "cafe\u0301"}, "it's": {"it’s", "IT'S"}, "5%": {"5%"}, "noon": {"noon"}}

func pick[T any](w *world, from ...T) T { return from[w.IntN(len(from))] }

func (w *world) oneIn(n int) bool { return w.IntN(n) == 0 }

func (w *world) anyDate() time.Time { return w.start.Add(time.Duration(w.IntN(8)) * time.Second) }

// add writes a random row, whose join may come late or never.
func (w *world) add() {
	f := &fact{in: w.IntN(len(parties)), deleted: w.oneIn(10)}
	f.party = f.in
	p := parties[f.in]
	f.row = mt.Row{From: pick(w, "", p.sender), Date: w.anyDate(), Text: fmt.Sprint("#", w.added)}
	w.added++
	f.row.Read = w.oneIn(2)
	for range w.IntN(3) {
		f.row.Text += " " + pick(w, spellings[pick(w, "cafe", "it's", "5%", "noon")]...)
	}
	chats := []mt.ChatID{w.Chat(pick(w, p.chats...))}
	if w.oneIn(5) {
		chats = append(chats, w.Chat(pick(w, p.chats...)))
	}
	earlier := slices.DeleteFunc(slices.Clone(w.rows), func(e *fact) bool { return e.in != f.in || !e.isMessage() })
	switch {
	case w.oneIn(10):
		f.row.Kind = mt.GroupEvent
	case w.oneIn(5) && len(earlier) > 0 && !w.Legacy:
		f.target = pick(w, earlier...)
		f.row.Reaction = mt.Reaction{To: f.target.id, Kind: pick(w, "like", "🔥"), Removes: w.oneIn(3)}
	}
	switch {
	case f.target == nil && w.oneIn(6): // never joined
		f.id, f.loose = w.Row(f.row), true
		if w.isChanging && w.oneIn(2) {
			w.SetCloudChat(f.id, p.cloudChat)
		} else if f.row.From != "ParcelCo" { // the person is in a group
			f.in = -1
		}
	case w.oneIn(4):
		f.id = w.Row(f.row)
		joined := f.row
		joined.Chats = chats
		w.After(time.Duration(w.IntN(9000))*time.Millisecond, func() { w.Must(w.UpdateRow(f.id, joined)) })
	default:
		f.id = w.Row(f.row, chats...)
	}
	if f.deleted {
		w.Trash(f.id)
	}
	w.rows = append(w.rows, f)
}

// change does one of the things that happen to a history between two reads.
func (w *world) change() {
	f := pick(w, w.rows...)
	switch w.IntN(6) {
	case 0:
		for range 3 {
			w.add()
		}
		w.Must(w.Sleep(w.T.Context(), 10*time.Second)) // for their joins
	case 1: // a late join
		if i := slices.IndexFunc(w.rows, func(f *fact) bool { return f.loose }); i >= 0 {
			f = w.rows[i]
			f.row.Chats, f.in, f.loose = []mt.ChatID{w.Chat(pick(w, parties[f.party].chats...))}, f.party, false
			w.Must(w.UpdateRow(f.id, f.row))
		}
	case 2: // into Recently Deleted, or back with a join
		if !f.deleted {
			w.Trash(f.id)
		} else if !f.loose {
			w.Exec("DELETE FROM chat_recoverable_message_join WHERE message_id = ?", f.id)
		}
		f.deleted = !f.deleted || f.loose
	case 3:
		f = pick(w, f, w.rows[len(w.rows)-1])
		w.Must(w.DeleteRow(f.id))
		w.rows = slices.DeleteFunc(w.rows, func(other *fact) bool { return other == f })
	case 4: // many rows that belong nowhere, so that the others are no longer the newest
		w.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40)
			INSERT INTO message (guid, item_type) SELECT hex(randomblob(16)), 2 FROM n`)
	case 5:
		w.restore()
	}
}

// restore gives the rows other ids, in reverse order.
func (w *world) restore() {
	sum := must(w.Reader.Baseline(w.T.Context())) + pick[int64](w, 1, 1000)
	w.Trash(0) // so that the table is there
	for table, id := range map[string]string{"message": "ROWID", "chat_message_join": "message_id", "chat_recoverable_message_join": "message_id"} {
		w.Exec(fmt.Sprintf("DELETE FROM %[1]s WHERE %[2]s = 0; UPDATE %[1]s SET %[2]s = -%[2]s; UPDATE %[1]s SET %[2]s = %[2]s + ?", table, id), sum)
	}
	w.Exec("DELETE FROM chat_recoverable_message_join WHERE message_id NOT IN (SELECT ROWID FROM message)")
	for _, f := range w.rows {
		f.id = mt.RowID(sum) - f.id
	}
}

func (f *fact) isMessage() bool { return f.row.Kind == mt.Plain && f.target == nil && !f.deleted }

func (f *fact) isUnread() bool { return f.row.From != "" && !f.row.Read && f.in >= 0 }

func (w *world) byDate() []*fact {
	return slices.SortedFunc(slices.Values(w.rows), func(a, b *fact) int {
		return cmp.Or(a.row.Date.Compare(b.row.Date), cmp.Compare(a.id, b.id))
	})
}

// slowSearch describes the messages that a filter selects in a party, or for -1 in all.
func (w *world) slowSearch(in int, filter reader.Filter) (found []string) {
	for _, f := range w.byDate() {
		lacks := func(word string) bool {
			return !slices.ContainsFunc(spellings[word], func(s string) bool { return strings.Contains(f.row.Text, s) })
		}
		switch {
		case !f.isMessage(), in >= 0 && f.in != in, filter.Unread && !f.isUnread(), filter.From != "" && f.row.From != filter.From:
		case f.row.Date.Before(filter.Since), !filter.Until.IsZero() && !f.row.Date.Before(filter.Until):
		case !slices.ContainsFunc(strings.Fields(filter.Words), lacks):
			found = append(found, fmt.Sprint(f.row.Text, f.in >= 0, f.isUnread(), w.slowReactions(f)))
		}
	}
	return found
}

func (w *world) slowReactions(on *fact) (standing []reader.Reaction) {
	for _, f := range w.byDate() {
		if f.target != on || f.deleted {
			continue
		}
		r := reader.Reaction{Kind: f.row.Reaction.Kind, Sender: f.row.From}
		if f.row.Reaction.Removes {
			standing = slices.DeleteFunc(standing, func(old reader.Reaction) bool { return old == r })
		} else {
			standing = append(slices.DeleteFunc(standing, func(old reader.Reaction) bool { return old.Sender == r.Sender }), r)
		}
	}
	return standing
}

// slowLine describes a party as a list shows it, or is empty if it has no message.
func (w *world) slowLine(in int) string {
	var last, newest *fact
	unread := 0
	for _, f := range w.byDate() {
		if f.in != in || f.deleted {
			continue
		}
		if last = f; f.isMessage() {
			if newest = f; f.isUnread() {
				unread++
			}
		}
	}
	if newest == nil {
		return ""
	}
	reacted := slices.ContainsFunc(w.slowReactions(newest), func(r reader.Reaction) bool { return r.Sender == "" })
	return fmt.Sprint(last.row.Date.Unix(), in, unread, newest.row.From != "" && !reacted)
}

func (w *world) slowWatch(in int) string {
	var events []watched
	var newest time.Time
	for _, f := range w.rows {
		e := reader.Event{Message: reader.Message{Text: f.row.Text}, Old: f.row.Date.Before(newest)}
		if !e.Old {
			newest = f.row.Date
		}
		if f.in >= 0 {
			e.Message.Chat = "some"
		}
		if f.target != nil {
			e.Message.Text, e.Reaction = f.target.row.Text, &reader.Reaction{Kind: f.row.Reaction.Kind}
		}
		if f.row.Kind == mt.Plain && !f.deleted && !f.row.Reaction.Removes && (in < 0 || f.in == in) {
			events = append(events, watched{Event: e})
		}
	}
	return story(events)
}

func targetOf(in int) reader.Target {
	if in < 0 {
		return reader.Target{}
	}
	return parties[in].target
}

// allPages reads to the oldest page.
func allPages(t *testing.T, limit int, read func(before reader.Cursor) (reader.Page, error)) (all []string) {
	for before := reader.Cursor(""); ; {
		page := must(read(before))
		if n := len(page.Messages); n > limit || n < limit && page.Older != "" || n == 0 && before != "" {
			t.Errorf("a page of %d has %d messages, and the cursor %q", limit, n, page.Older)
		}
		var described []string
		for _, m := range page.Messages {
			described = append(described, fmt.Sprint(m.Text, m.Chat != "", m.Unread, m.Reactions))
		}
		if all, before = append(described, all...), page.Older; before == "" {
			return all
		}
	}
}

func TestAgainstASlowReader(t *testing.T) {
	t.Parallel()
	seeds := 15
	if testbed.RaceDetector {
		seeds = 1
	}
	beds := []func(testing.TB) *testbed.Bed{testbed.New, testbed.Legacy, testbed.MacOS("13").Open, testbed.MacOS("26").Open, testbed.MacOS("27").Open}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &world{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
			w.Bed = beds[seed%len(beds)](t)
			w.start = w.Now()
			w.AddColumn("message", "associated_message_emoji") // which macOS 13 lacks
			for _, p := range parties {
				w.Chat(p.chats[0])
			}
			checkWatch(t, w)
			if !w.Legacy && w.oneIn(2) {
				w.Exec("UPDATE chat_message_join SET message_date = iif(message_id % 2, 0, NULL) WHERE message_id % 3 != ?", w.IntN(4))
			}
			if w.oneIn(2) {
				reader.ShortenSlices(w.Reader)
			}
			w.isChanging = true
			for range 12 {
				checkPages(t, w)
				checkList(t, w)
				w.change()
				w.change()
			}
		})
	}
}

// checkWatch writes the history while a watch runs, stops and goes on from its mark.
func checkWatch(t *testing.T, w *world) {
	for range 40 {
		w.After(time.Duration(1+w.IntN(30))*time.Second, w.add)
	}
	in, o := w.IntN(len(parties)+1)-1, markOf(w.Bed)
	o.Target = targetOf(in)
	var events []watched
	for _, d := range []time.Duration{time.Duration(1+w.IntN(30)) * time.Second, time.Minute} {
		for _, e := range watch(w.Bed, open(t, w.Path()), o, d) {
			o.After, e.after = e.Mark, 0
			events = append(events, e)
		}
	}
	expectStory(t, events, w.slowWatch(in))
}

func checkPages(t *testing.T, w *world) {
	in := w.IntN(len(parties)+1) - 1
	f := reader.Filter{Target: targetOf(in), Limit: 1 + w.IntN(6)}
	if in >= 0 {
		got := allPages(t, f.Limit, func(before reader.Cursor) (reader.Page, error) {
			return w.Reader.Messages(t.Context(), f.Target, f.Limit, before)
		})
		if want := w.slowSearch(in, f); !slices.Equal(got, want) {
			t.Errorf("Messages of %#v:\n got %q\nwant %q", f.Target, got, want)
		}
	}
	f.Words, f.Unread = pick(w, "", "", "cafe", "5% it's"), w.oneIn(3)
	f.From = pick(w, "", "", person)
	if w.oneIn(3) {
		f.Since = w.anyDate()
	}
	if until := w.anyDate(); w.oneIn(2) && until.After(f.Since) {
		f.Until = until
	}
	got := allPages(t, f.Limit, func(before reader.Cursor) (reader.Page, error) {
		f.Before = before
		return w.Reader.Search(t.Context(), f)
	})
	if want := w.slowSearch(in, f); !slices.Equal(got, want) {
		t.Errorf("Search of %#v:\n got %q\nwant %q", f, got, want)
	}
}

func checkList(t *testing.T, w *world) {
	f := reader.ChatFilter{Limit: 1 + w.IntN(len(parties)), Unanswered: w.oneIn(3)}
	var want []string
	for in := range parties {
		if line := w.slowLine(in); line != "" && (!f.Unanswered || strings.HasSuffix(line, "true")) {
			want = append(want, line)
		}
	}
	slices.Sort(want)
	slices.Reverse(want)
	chats := must(w.Reader.FindChats(t.Context(), f))
	if len(chats) != min(len(want), f.Limit) {
		t.Fatalf("FindChats of %#v: got %s, want %q", f, guids(chats), want)
	}
	for i, chat := range chats {
		in := slices.IndexFunc(parties, func(p party) bool { return strings.Contains(chat.GUID, strings.TrimPrefix(p.cloudChat, "any")) })
		got := fmt.Sprint(chat.LastActive.Unix(), in, chat.Unread, chat.Unanswered)
		// Those of one date may come in either order.
		if !slices.Contains(want, got) || !strings.HasPrefix(want[i], fmt.Sprint(chat.LastActive.Unix())) {
			t.Errorf("FindChats of %#v: line %d is %q, want %q", f, i, got, want)
		}
	}
}
