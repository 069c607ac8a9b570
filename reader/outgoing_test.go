package reader_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/testing/samples"
	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader"
	mt "github.com/sendproof/sendproof/reader/messagestest"
)

// count returns how many rows a query finds, or -1 for an ambiguous recipient.
func count(b *testbed.Bed, q confirm.Query) int {
	b.T.Helper()
	rows, err := b.Reader.Outgoing(b.T.Context(), q)
	if errors.Is(err, confirm.ErrAmbiguousRecipient) {
		if strings.ContainsAny(fmt.Sprintf("%v", err), "0123456789") {
			b.T.Errorf("the error holds a number: %v", err)
		}
		return -1
	}
	b.Must(err)
	return len(rows)
}

func TestIsAHistory(t *testing.T) {
	if err := mt.TestHistory(t.Context(), t.TempDir(), func(path string) confirm.History { return reader.New(path) }); err != nil {
		t.Error(err)
	}
}

func TestRowFields(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat, q := b.Direct(person), queryOf(b)
		var want []confirm.Row
		for i, s := range []mt.State{
			{Service: "iMessage", Sent: true},
			{Service: "RCS", Delivered: true},
			{Service: "SMS", Downgraded: true, ErrorCode: 3},
		} {
			id, guid := b.Row(mt.Row{Text: "hi", State: s}, chat), fmt.Sprint("G", i)
			b.Exec("UPDATE message SET guid = ? WHERE ROWID = ?", guid, id)
			want = append(want, confirm.Row{ID: int64(id), GUID: guid, Service: s.Service, Date: b.Now(),
				Sent: s.Sent, Delivered: s.Delivered, Downgraded: s.Downgraded, ErrorCode: s.ErrorCode, Pieces: []int{0}})
		}
		want[1].DeliveredAt = b.Now()
		if diff := cmp.Diff(want, must(b.Reader.Outgoing(t.Context(), q))); diff != "" {
			t.Errorf("rows (-want +got):\n%s", diff)
		}
	})
}

func TestQueryBounds(t *testing.T) {
	testbed.EachSchema(t, func(t *testing.T, b *testbed.Bed) {
		base := queryOf(b)
		id, at := int64(b.Row(mt.Row{Text: "hi"}, b.Direct(person))), b.Now()
		for _, c := range []struct {
			name   string
			change func(*confirm.Query)
			want   int
		}{
			{"both ends at its date", func(q *confirm.Query) { q.From, q.Until = at, at }, 1},
			{"open ends", func(q *confirm.Query) { q.From, q.Until = time.Time{}, time.Time{} }, 1},
			{"from later", func(q *confirm.Query) { q.From = at.Add(time.Second) }, 0},
			{"until earlier", func(q *confirm.Query) { q.Until = at.Add(-time.Second) }, 0},
			{"known, whatever its date", func(q *confirm.Query) { q.Until, q.Known = at.Add(-time.Hour), []int64{0, id} }, 1},
			{"a known id that only contains its digits", func(q *confirm.Query) { q.Until, q.Known = at.Add(-time.Hour), []int64{id * 10} }, 0},
			{"after the row before it", func(q *confirm.Query) { q.After = id - 1 }, 1},
			{"after itself", func(q *confirm.Query) { q.After = id }, 0},
		} {
			q := base
			c.change(&q)
			if got := count(b, q); got != c.want {
				t.Errorf("%s: got %d rows, want %d", c.name, got, c.want)
			}
		}
	})
}

func TestKnownRowsComeOnce(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		chat := b.Direct(person)
		baseline := int64(b.Row(mt.Row{Text: "before"}, chat))
		base := queryOf(b)
		matching, edited := int64(b.Row(mt.Row{Text: "hi"}, chat)), int64(b.Row(mt.Row{Text: "edited"}, chat))
		b.Exec("UPDATE message SET guid = 'G' || ROWID")
		for _, c := range []struct {
			name  string
			known int64
			guid  string
			want  int
		}{
			{"one that matches, by id", matching, "", 1},
			{"one that matches, by GUID", matching, "G2", 1},
			{"another, by id", edited, "", 2},
			{"another, by GUID", edited, "G3", 2},
			{"the baseline, by id", baseline, "", 1},
			{"the baseline, by GUID", edited, "G1", 2},
		} {
			q := base
			q.Known, q.KnownGUIDs = []int64{c.known}, []string{c.guid}
			if got := count(b, q); got != c.want {
				t.Errorf("%s: got %d rows, want %d", c.name, got, c.want)
			}
		}
	})
}

func TestWhoseLooseRowCounts(t *testing.T) {
	const abroad, national = "+912025550101", "2025550101"
	us := mt.Chat{Handles: []string{person}, Account: "P:+14155550100"}
	for _, c := range []struct {
		name    string
		chats   []mt.Chat
		handles []string // each has a loose row
		want    int
	}{
		{"the person's, without a chat", nil, []string{person}, 1},
		{"under another spelling than the chat's", []mt.Chat{us}, []string{national}, 1},
		{"somebody else's", []mt.Chat{us}, []string{other}, 0},
		{"the same digits abroad", []mt.Chat{us}, []string{abroad}, 0},
		{"either of two people's", nil, []string{person, abroad}, 0},
		{"of two people's, only the chat's own spelling", []mt.Chat{{Handles: []string{national}}}, []string{national, person, abroad}, 1},
	} {
		b := testbed.New(t)
		for _, chat := range c.chats {
			b.Chat(chat)
		}
		q := queryOf(b)
		for _, address := range c.handles {
			b.SetHandle(b.Row(mt.Row{Text: "hi", State: delivered}), address)
		}
		if got := count(b, q); got != c.want {
			t.Errorf("%s: got %d rows, want %d", c.name, got, c.want)
		}
	}
}

// Each change comes between two reads of one Reader, and keeps the number of
// rows in each table unless it says otherwise.
func TestNoStaleAnswer(t *testing.T) {
	for _, c := range []struct {
		name, setup, change string
		before, after       int
	}{
		{"a handle becomes another", "", "UPDATE handle SET id = '+14155550199' WHERE ROWID = 1", 1, 0},
		{"a handle becomes the person's", "UPDATE handle SET id = '+14155550199' WHERE ROWID = 1",
			"UPDATE handle SET id = '+1 (202) 555-0101' WHERE ROWID = 1", 0, 1},
		{"a handle becomes the number in another country", "", "UPDATE handle SET id = '+912025550101' WHERE ROWID = 2", 1, -1},
		{"a handle deep in a large table changes", `
			WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
			INSERT INTO handle (ROWID, id, service) SELECT i, '+44' || (7700900000 + i), 'SMS' FROM n;
			UPDATE chat_handle_join SET handle_id = 1500 WHERE chat_id = 2`,
			"UPDATE handle SET id = '+912025550101' WHERE ROWID = 1500", 1, -1},
		{"a handle is added", "", `INSERT INTO handle (id, service) VALUES ('+912025550101', 'SMS');
			UPDATE chat_handle_join SET handle_id = 3 WHERE chat_id = 2`, 1, -1},
		{"the table of handles is swapped for a copy", "", `ALTER TABLE handle RENAME TO old;
			CREATE TABLE handle AS SELECT replace(id, '+12025550102', '+912025550101') AS id FROM old ORDER BY ROWID`, 1, -1},
		{"the account comes to decide", "UPDATE handle SET id = '+912025550101' WHERE ROWID = 2",
			"UPDATE chat SET account_login = 'p:+14155550100'", -1, 1},
		{"the column of accounts goes", `UPDATE handle SET id = '+912025550101' WHERE ROWID = 2;
			UPDATE chat SET account_login = 'P:+14155550100'`, "ALTER TABLE chat DROP account_login", 1, -1},
		{"the chat becomes a group", "", "UPDATE chat SET style = 43", 1, 0},
		{"the chat gains a participant", "", "UPDATE chat_handle_join SET chat_id = 1", 1, 0},
		{"a chat without a handle is added", "", "INSERT INTO chat (guid, style) VALUES ('SMS;-;+912025550101', 45)", 1, -1},
		{"the row moves to another chat", "", "UPDATE chat_message_join SET chat_id = 2", 1, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := testbed.New(t)
			q := queryOf(b)
			b.Row(mt.Row{Text: "hi"}, b.Direct(person))
			b.Direct(other)
			if c.setup != "" {
				b.Exec(c.setup)
			}
			before := count(b, q)
			b.Exec(c.change)
			if after := count(b, q); before != c.before || after != c.after {
				t.Errorf("got %d and then %d, want %d and then %d", before, after, c.before, c.after)
			}
		})
	}
}

func TestOddRowsSpoilNothingElse(t *testing.T) {
	testbed.EachRecentSchema(t, func(t *testing.T, b *testbed.Bed) {
		q, chat := queryOf(b), b.Direct(person)
		b.Direct("Acme Bank")
		for _, change := range []string{
			"attributedBody = substr(attributedBody, 1, 74)",
			"attributedBody = CAST(substr(attributedBody, 1, 73) || x'82ffffff7f' AS BLOB)",
			"attributedBody = NULL",
			"attributedBody = 7",
			"date = NULL, service = NULL, error = NULL",
		} {
			b.Exec("UPDATE message SET "+change+" WHERE ROWID = ?", b.Row(mt.Row{Text: "hi"}, chat))
		}
		b.Row(mt.Row{Text: "hi"}, chat)
		if got := count(b, q); got != 1 {
			t.Errorf("got %d rows, want the last", got)
		}
		var damaged []bool
		for _, m := range must(b.Reader.Messages(t.Context(), reader.Target{To: person}, 0, "")).Messages {
			damaged = append(damaged, m.Damaged)
		}
		if diff := cmp.Diff([]bool{false, true, true, false, true, false}, damaged); diff != "" {
			t.Errorf("damaged, the undated row first (-want +got):\n%s", diff)
		}
	})
}

func TestHistoryOf2015(t *testing.T) {
	checker := confirm.Checker{History: open(t, samples.History(t, "el-capitan.db"))}
	at := time.Date(2015, time.November, 22, 23, 1, 12, 0, time.UTC)
	for started, want := range map[time.Time]confirm.Status{
		at:                             confirm.Delivered,
		at.Add(999 * time.Millisecond): confirm.Delivered,
		at.Add(time.Second):            confirm.Unconfirmed,
	} {
		ticket := must(confirm.NewTicket(confirm.Message{To: "07700 900101", Text: "Noter test"}, 0, started))
		if r := checker.Recheck(t.Context(), ticket); r.Status != want || r.HistoryErr != nil {
			t.Errorf("started %v: %s %v", started, r.Summary(), r.HistoryErr)
		}
	}
}
