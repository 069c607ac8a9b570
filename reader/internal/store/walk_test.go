package store

import (
	"slices"
	"testing"

	"github.com/sendproof/sendproof/internal/chatdb"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/reader/internal/fold"
	"github.com/sendproof/sendproof/reader/messagestest"
)

// The history is long enough for a leg to give up the order of dates, and to need
// several passes by id. Its dates are shuffled, and many are equal.
func TestAWalkGivesWhatSortingGives(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	m, err := messagestest.New(t.TempDir())
	must(err)
	must(m.Close())
	db, err := sqlite.Open(m.Path(), "_pragma=synchronous(OFF)")
	must(err)
	_, err = db.Exec(`
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 7000)
		INSERT INTO message (guid, date, text, handle_id) SELECT i, nullif(i * 337 % 1000, 0), iif(i % 50, 'hay', 'pin'), i % 3 != 0 FROM n;
		INSERT INTO chat_message_join SELECT 1, ROWID, date FROM message WHERE ROWID % 10 != 1;
		INSERT INTO chat_message_join SELECT 2, ROWID, iif(ROWID % 7, date, 0) FROM message WHERE ROWID % 3 != 0`)
	must(err)
	must(db.Close())

	lane := NewLane(m.Path())
	defer lane.Close()
	must(lane.Read(t.Context(), func(tx *Tx) {
		for _, c := range []struct {
			sources []Source
			rows    string
		}{
			{Everything(), `TRUE`},
			{OfHandles([]int64{1}), `handle_id = 1`},
			{tx.Joined(1), `ROWID % 10 != 1`},
			{slices.Concat(tx.Joined(1), tx.Joined(2)), `(ROWID % 10 != 1 OR ROWID % 3 != 0)`},
			{Listed(column[int64](tx, `SELECT ROWID FROM message WHERE ROWID % 2 = 0`)), `ROWID % 2 = 0`},
		} {
			for selected, f := range map[string]Filter{
				`TRUE`:         {Kind: Messages},
				`text = 'pin'`: {Kind: Messages, Words: fold.WordsOf("PIN")},
				`date >= 9 AND (date, ROWID) < (900, 3000)`: {Kind: Messages, Spans: []chatdb.Span{{First: 9, Last: 950}}, Before: &Position{900, 3000}},
			} {
				want := all(tx, positionFields, `SELECT ifnull(date, 0), ROWID FROM message WHERE `+c.rows+` AND `+selected+` ORDER BY 1 DESC, 2 DESC`)
				if got := slices.Collect(tx.Walk(c.sources, f)); !slices.Equal(got, want) || len(want) == 0 {
					t.Errorf("%s and %s: got %d rows, want %d in order", c.rows, selected, len(got), len(want))
				}
			}
		}
	}))
}
