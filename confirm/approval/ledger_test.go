package approval

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sendproof/sendproof/internal/sqlite"
)

func ledgerInMemory(t *testing.T) *ledger {
	l, err := openLedger(t.Context(), inMemory)
	check(t, err)
	return l
}

// A flaky is an argument that fails its statement for as long as it is broken.
type flaky struct {
	broken bool
	tries  int
}

func (f *flaky) Value() (driver.Value, error) {
	if f.tries++; f.broken {
		return nil, errors.New("disk full")
	}
	return int64(0), nil
}

func (f *flaky) write() write { return write{"SELECT ?", []any{f}} }

func TestAFullDiskCostsEachCallerTheSame(t *testing.T) {
	l, disk := ledgerInMemory(t), &flaky{broken: true}
	var want, stored []int
	for i := range 100 {
		disk.tries = 0
		l.commitEventually(func() { stored = append(stored, i) }, disk.write())
		if want = append(want, i); disk.tries > 3 {
			t.Fatalf("caller %d made %d tries", i, disk.tries)
		}
	}
	disk.broken = false
	check(t, l.commit(disk.write()))
	if diff := cmp.Diff(want, stored); diff != "" {
		t.Errorf("stored, in order (-want +got):\n%s", diff)
	}
	check(t, l.close())
}

func TestCommitsThatAlwaysFailHoldUpNoOther(t *testing.T) {
	for name, use := range map[string]func(*ledger){
		"while the ledger is used": func(l *ledger) {
			defer l.db.Close()
			for range 10 {
				_ = l.catchUp()
			}
		},
		"when it is closed": func(l *ledger) {
			if l.close() == nil {
				t.Error("close does not tell of what it lost")
			}
		},
	} {
		l, disk, hopeless := ledgerInMemory(t), &flaky{broken: true}, &flaky{broken: true}
		var stored []int
		for i, f := range []*flaky{hopeless, disk, hopeless, hopeless, disk, hopeless, disk} {
			l.commitEventually(func() { stored = append(stored, i) }, f.write())
		}
		disk.broken = false
		l.commitEventually(func() { stored = append(stored, 7) }, disk.write())
		if !slices.Contains(stored, 7) {
			t.Errorf("%s: a new commit had to wait", name)
		}
		use(l)
		if diff := cmp.Diff([]int{1, 4, 6, 7}, slices.Sorted(slices.Values(stored))); diff != "" {
			t.Errorf("%s: stored (-want +got):\n%s", name, diff)
		}
	}
}

func TestOpenReadsOnlyUnfinishedRows(t *testing.T) {
	l := ledgerInMemory(t)
	defer l.db.Close()
	for _, w := range endUnfinished(time.Now()) {
		rows, err := l.db.Query("EXPLAIN QUERY PLAN "+w.query, w.args...)
		plan, err := sqlite.Collect(rows, err, func(rows *sql.Rows) (step string, err error) {
			var id int
			err = rows.Scan(&id, &id, &id, &step)
			return step, err
		})
		check(t, err)
		if !strings.Contains(plan[0], "INDEX approval_") {
			t.Errorf("%s\nis run as %q", w.query, plan)
		}
	}
}
