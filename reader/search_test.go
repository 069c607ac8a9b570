package reader_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

func TestWords(t *testing.T) {
	cases := []struct {
		text, words string
		found       bool
	}{
		{"Dinner at eight", "EIGHT\u00A0 dinner\n", true},
		{"Dinner at eight", "inn", true},
		{"Dinner at eight", "dinner nine", false},
		{"Dinner at eight", " ", true},
		{"AZ", "az", true},
		{"@[", "`", false},
		{"@[", "{", false},
		{"Un CAFÉ", "cafe", true},
		{"un cafe", "Café", true},
		{"un cafe\u0301 noir", "café noir", true},
		{"Việt", "viet", true},
		{"İSTANBUL", "ıstanbul", true},
		{"ΟΔΌΣ", "οδος", true},
		{"Straße Øre Łódź Đà", "STRASSE ore lodz da", true},
		{"שָׁלוֹם", "שלום", true},
		{"がっこう", "かっこう", false},
		{"か\u3099", "が", true},
		{"ア\u3099イ\u309A", "アイ", false},
		{"काम", "कम", false},
		{"\u1112\u1161\u11AB", "한", true},
		{"한", "하", false},
		{"It’s “on”", `it's "on"`, true},
		{`it's "on"`, "‚ „on‟", true},
		{"❤\uFE0F", "❤", true},
		{"pass\u00ADword", "\u202Apass\u200Bword\uFEFF", true},
		{"wait…", "wait...", true},
		{"wait...", "wait…", true},
		{"Mon CŒUR", "coeur", true},
		{"encyclopaedia", "Encyclopædia", true},
		{"oﬃce ﬁle", "office file", true},
		{"ＡＢＣ１２ ½ ™", "abc12 1/2 tm", true},
		{"ｶﾞｯｺｳ", "ガッコウ", true},
		{"50% off", "0%", true},
		{"500 off", "5%0", false},
		{"abc", "a_c", false},
		{"abc", "a*", false},
		{`C:\dir`, `:\`, true},
		{"x", `' OR 1=1 --`, false},
		{"x", "NSString", false},
		{strings.Repeat("long ", 2000) + "Énd", "end", true},
	}
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		for _, c := range cases {
			say(b, mt.Row{Text: c.text}, b.Direct(person))
			page := must(b.Reader.Search(t.Context(), reader.Filter{Words: c.words, Since: b.Now()}))
			if found := len(page.Messages) == 1; found != c.found {
				t.Errorf("%.20q in %.20q: got %t", c.words, c.text, found)
			}
		}
	})
}

func TestSearchReadsSubjectsAndNoReactions(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		id := say(b, mt.Row{Subject: "Gate code", Text: "4417"}, chat)
		say(b, mt.Row{Text: "Loved “4417”", Reaction: mt.Reaction{To: id}}, chat)
		b.Exec("UPDATE message SET attributedBody = CAST('4417' AS BLOB) WHERE ROWID = ?", say(b, mt.Row{Subject: "damaged"}, chat))
		for words, want := range map[string]int{"gate": 1, "4417": 1, "4417 code": 1, "4417gate": 0, "loved": 0, "damaged": 1} {
			if got := must(b.Reader.Search(t.Context(), reader.Filter{Words: words})); len(got.Messages) != want || got.Messages == nil || got.Chat.GUID != "" {
				t.Errorf("%s: got %d messages, want %d", words, len(got.Messages), want)
			}
		}
	})
}

func TestSearchBySender(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		team := groupOf(b, group, person, other)
		say(b, mt.Row{Text: "direct", From: person}, b.Direct(person))
		say(b, mt.Row{Text: "mine"}, b.Direct(person))
		say(b, mt.Row{Text: "team", From: person + "(smsft)", State: mt.State{Service: "SMS", Read: true}}, team)
		say(b, mt.Row{Text: "other", From: other}, team)
		for _, c := range []struct {
			filter reader.Filter
			want   string
		}{
			{reader.Filter{From: hi.To}, "direct team"},
			{reader.Filter{From: other}, "other"},
			{reader.Filter{From: person, Target: reader.Target{Group: group}}, "team"},
			{reader.Filter{From: person, Words: "DIR"}, "direct"},
			{reader.Filter{From: person, Unread: true}, "direct"},
			{reader.Filter{From: "ann@example.com"}, ""},
			{reader.Filter{From: "ann@example.com", Target: reader.Target{Group: group}}, ""},
		} {
			if got := texts(must(b.Reader.Search(t.Context(), c.filter)).Messages); got != c.want {
				t.Errorf("%#v: got %q, want %q", c.filter, got, c.want)
			}
		}
		groupOf(b, "any;+;chat2", "+912025550101")
		if _, err := b.Reader.Search(t.Context(), reader.Filter{From: hi.To}); !errors.Is(err, confirm.ErrAmbiguousRecipient) {
			t.Errorf("a number in two countries gave %v", err)
		}
	})
}

func TestSearchByDates(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		start := b.Now()
		for _, text := range []string{"1", "2", "3"} {
			say(b, mt.Row{Text: text}, b.Direct(person))
		}
		at := func(ms time.Duration) time.Time { return start.Add(ms * time.Millisecond) }
		for _, c := range []struct {
			since, until time.Time
			want         string
		}{
			{at(2000), time.Time{}, "2 3"},
			{at(2001), time.Time{}, "3"},
			{time.Time{}, at(2000), "1"},
			{time.Time{}, at(2001), "1 2"},
			{at(2000), at(2000), ""},
			{at(2000), at(2000).Add(1), "2"},
			{time.Unix(0, 0), start.AddDate(5000, 0, 0), "1 2 3"},
			{start.AddDate(5000, 0, 0), time.Time{}, ""},
		} {
			page := must(b.Reader.Search(t.Context(), reader.Filter{Target: reader.Target{To: person}, Since: c.since, Until: c.until}))
			if got := texts(page.Messages); got != c.want {
				t.Errorf("from %v until %v: got %q, want %q", c.since, c.until, got, c.want)
			}
		}
	})
}

func TestARareWordIsFoundAmongRowsInAnyOrder(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		b.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
		INSERT INTO message (guid, date, text) SELECT i, i * 337 % 1000, iif(i * 337 % 100, 'hay', 'pin' || (i * 337 % 1000)) FROM n`)
		for range 2 {
			var got []string
			for f := (reader.Filter{Words: "pin", Limit: 4}); len(got) == 0 || f.Before != ""; {
				page := must(b.Reader.Search(t.Context(), f))
				got, f.Before = append(got, texts(page.Messages)), page.Older
			}
			if got, want := strings.Join(got, ", "), "pin600 pin700 pin800 pin900, pin200 pin300 pin400 pin500, pin0 pin100"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			reader.ShortenSlices(b.Reader)
		}
	})
}

func TestBadFilters(t *testing.T) {
	b := testbed.New(t)
	search := func(f reader.Filter) error { _, err := b.Reader.Search(t.Context(), f); return err }
	find := func(f reader.ChatFilter) error { _, err := b.Reader.FindChats(t.Context(), f); return err }
	many := func(n int) []string { return strings.Fields(strings.Repeat(person+" ", n)) }
	for _, c := range []struct {
		err  error
		want string // empty: it is accepted
	}{
		{search(reader.Filter{Words: strings.Repeat("secret  ", 512), Limit: 1000}), ""},
		{search(reader.Filter{Words: strings.Repeat("secret  ", 512) + "s"}), "over 4096 bytes"},
		{search(reader.Filter{Words: "secret\xff"}), "UTF-8"},
		{search(reader.Filter{Words: "secret\x00"}), "NUL"},
		{search(reader.Filter{Words: "\u0301 \uFFFC"}), "add a letter"},
		{search(reader.Filter{Since: b.Now(), Until: b.Now().Add(-1)}), "ends before it begins"},
		{search(reader.Filter{From: "secret"}), "phone number"},
		{search(reader.Filter{Limit: 1001}), "1 to 1000"},
		{search(reader.Filter{Before: "secret"}), "cursor"},
		{search(reader.Filter{Before: "-9223372036854775808.-9223372036854775808"}), ""},
		{search(reader.Filter{Target: reader.Target{To: "secret"}}), "phone number"},
		{search(reader.Filter{Target: reader.Target{Group: group, Chat: group}}), "exactly one"},
		{search(reader.Filter{Target: reader.Target{Chat: strings.Repeat("x", 1025)}}), "over 1024 bytes"},
		{find(reader.ChatFilter{With: many(100)}), ""},
		{find(reader.ChatFilter{With: many(101)}), "at most 100"},
		{find(reader.ChatFilter{With: []string{"secret"}}), "phone number"},
		{find(reader.ChatFilter{Name: "secret\xff"}), "UTF-8"},
		{find(reader.ChatFilter{Limit: -1}), "1 to 1000"},
	} {
		if c.err == nil && c.want == "" {
			continue
		}
		if c.want == "" || !errors.Is(c.err, reader.ErrBadArgument) || !strings.Contains(c.err.Error(), c.want) || strings.Contains(c.err.Error(), "secret") {
			t.Errorf("got %v, want %q", c.err, c.want)
		}
	}
	if err := search(reader.Filter{Target: reader.Target{Chat: strings.Repeat("x", 1024)}}); !errors.Is(err, reader.ErrNoChat) {
		t.Errorf("the longest GUID gave %v", err)
	}
}

// searchWhile searches in the shortest slices, and calls change at the nth time
// that the reader asks whether its context has ended.
func searchWhile(b *testbed.Bed, f reader.Filter, n int, change func()) (page reader.Page, changed bool) {
	reader.ShortenSlices(b.Reader)
	var mu sync.Mutex
	page, err := b.Reader.Search(testbed.EndsWhen(b.T.Context(), func() bool {
		mu.Lock()
		defer mu.Unlock()
		if n--; n == 0 {
			change()
			changed = true
		}
		return false
	}), f)
	b.Must(err)
	mu.Lock()
	defer mu.Unlock()
	return page, changed
}

func TestASearchLetsGoOfItsSnapshot(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		var rows []mt.RowID
		for _, text := range []string{"1", "2", "3", "4"} {
			rows = append(rows, say(b, mt.Row{Text: text}, chat))
		}
		page, changed := searchWhile(b, reader.Filter{Target: reader.Target{To: person}}, 2, func() {
			b.Trash(rows[3])
			b.Exec("UPDATE chat_message_join SET chat_id = 99 WHERE message_id = ?", rows[2])
		})
		if got := texts(page.Messages); got != "1 2" || !changed {
			t.Errorf("got %q, changed: %t", got, changed)
		}
	})
}

func TestASearchStartsAgainInAReplacedFile(t *testing.T) {
	b, next := testbed.New(t), testbed.New(t)
	for _, text := range []string{"old", "old", "old"} {
		say(b, mt.Row{Text: text}, b.Direct(person))
	}
	for _, text := range []string{"old 1", "new", "new", "old 2"} {
		say(next, mt.Row{Text: text}, next.Direct(person))
	}
	b.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	next.Exec("VACUUM INTO ?", b.Path()+".new")
	page, changed := searchWhile(b, reader.Filter{Words: "old"}, 2, func() {
		b.Must(errors.Join(os.Rename(b.Path()+".new", b.Path()), os.Remove(b.Path()+"-wal"), os.Remove(b.Path()+"-shm")))
	})
	if got := texts(page.Messages); got != "old 1 old 2" || !changed {
		t.Errorf("got %q, changed: %t", got, changed)
	}
}

func TestACheckDoesNotWaitForASearch(t *testing.T) {
	b := testbed.New(t)
	b.Row(mt.Row{Text: "hi"}, b.Direct(person))
	b.Must(reader.WhileBrowsing(t.Context(), b.Reader, func() {
		if r, err := b.Checker.Send(t.Context(), hi, b.Send); err != nil || r.Status != confirm.Delivered {
			t.Errorf("got %s, %v", r.Summary(), err)
		}
		must(b.Reader.Route(t.Context(), hi))
		must(b.Reader.Mark(t.Context()))
	}))
}

func TestSearchesLetACheckpointThrough(t *testing.T) {
	rows := 20_000 // so that a search takes more than one turn
	if testbed.RaceDetector {
		rows = 1000
	}
	b := testbed.New(t)
	chat := b.Direct(person)
	b.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO message (guid, date, text) SELECT i, i, 'hay' FROM n`, rows)
	ctx, cancel := context.WithCancel(t.Context())
	var searcher sync.WaitGroup
	defer searcher.Wait()
	defer cancel()
	var searches atomic.Int64
	searcher.Go(func() {
		for ctx.Err() == nil {
			if _, err := b.Reader.Search(ctx, reader.Filter{Words: "pin"}); err != nil && ctx.Err() == nil {
				t.Error(err)
			}
			searches.Add(1)
		}
	})
	db := b.DB()
	for range 5 {
		b.Row(mt.Row{Text: "so that the WAL is in use"}, chat)
		for before := searches.Load(); searches.Load() == before; {
			runtime.Gosched()
		}
		must(db.Exec("UPDATE chat SET display_name = random()"))
		var busy, frames, moved int
		if b.Must(db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)); busy != 0 {
			t.Fatal("the checkpoint gave up waiting")
		}
	}
}
