package outbox

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

func TestQueriesUseTheirIndexes(t *testing.T) {
	store, err := receipt.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	if err := schema.Migrate(t.Context(), store.DB()); err != nil {
		t.Fatal(err)
	}
	list := func(f Filter) string {
		query, _ := selectPage(selection{Filter: f, recipient: recipientOf(f.To, f.Group)}, noSeq)
		return query
	}
	alike, _ := selectAlike(make([][]byte, 3), time.Time{})
	for query, index := range map[string]string{
		list(Filter{Chat: "a"}):                        "by_chat",
		list(Filter{Chat: "a", To: "ann@example.com"}): "by_recipient",

		list(Filter{Chat: "a", Status: []confirm.Status{confirm.Delivered}}):   "by_chat",
		list(Filter{Chat: "a", Status: []confirm.Status{confirm.Unconfirmed}}): "by_status",

		selectPending:   "by_status",
		selectChanged:   "by_change",
		selectLatest:    "open",
		selectOpenSince: "open",
		alike:           "pieces_by_key",
		liftFences:      "fences_by_later",
	} {
		rows, err := store.DB().Query("EXPLAIN QUERY PLAN "+query, make([]any, strings.Count(query, "?"))...)
		plan, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (step string, err error) {
			err = rows.Scan(new(int), new(int), new(int), &step)
			return step, err
		})
		if !strings.Contains(strings.Join(plan, "\n"), "INDEX sendproof_outbox_"+index) {
			t.Errorf("%s\ndoes not use the index %s: %q, %v", query, index, plan, err)
		}
	}
}
