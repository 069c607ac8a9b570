package reader_test

import (
	"testing"

	"github.com/sendproof/sendproof/internal/testing/testbed"
	"github.com/sendproof/sendproof/reader/messagestest"
)

func TestRevisionChangesWithTheHistory(t *testing.T) {
	b := testbed.New(t)
	seen := map[int64]bool{}
	expect := func(after string, wantNew bool) {
		t.Helper()
		revision, err := b.Reader.Revision(t.Context())
		if b.Must(err); seen[revision] == wantNew {
			t.Errorf("after %s the revision is %d, and earlier ones were %v", after, revision, seen)
		}
		seen[revision] = true
	}
	expect("opening", true)
	expect("nothing", false)
	row := b.Row(messagestest.Row{Text: "hi"}, b.Direct("+12025550101"))
	expect("a new row", true)
	b.Must(b.UpdateRow(row, messagestest.Row{Text: "hi", State: messagestest.State{Read: true}}))
	_, err := b.Reader.Baseline(t.Context())
	b.Must(err)
	expect("a receipt that another call saw first", true)
	b.Exec("PRAGMA wal_checkpoint(TRUNCATE); DELETE FROM message")
	expect("a checkpoint and a deletion", true)
	expect("nothing", false)
}
