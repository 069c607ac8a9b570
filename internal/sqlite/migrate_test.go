package sqlite_test

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"testing"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/internal/testing/child"
)

func TestMain(m *testing.M) { child.Main(m, child.Roles{"migrator": migrator}) }

// notes returns a schema whose steps each leave their number in a table.
func notes(steps int) sqlite.Schema {
	return sqlite.Schema{Component: "notes", Steps: []sqlite.Step{
		sqlite.SQL("CREATE TABLE notes (step); INSERT INTO notes VALUES (1)"),
		sqlite.SQL("INSERT INTO notes VALUES (2)"),
		sqlite.SQL("INSERT INTO notes VALUES (3)"),
	}[:steps]}
}

// migrator takes the file args[0] to format 3, and pauses where args[1] says.
func migrator(args []string) error {
	pause := func(at string) {
		if at == args[1] {
			child.Pause("paused")
		}
	}
	db, err := sqlite.OpenDurable(args[0])
	if err != nil {
		return err
	}
	schema := notes(3)
	last := schema.Steps[2]
	schema.Steps[2] = func(ctx context.Context, tx *sql.Tx) error {
		defer pause("after the last step")
		pause("between two steps")
		return last(ctx, tx)
	}
	pause("at the start")
	return schema.Migrate(context.Background(), db)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFile returns a file in which the first steps of notes have run.
func newFile(t *testing.T, steps int) (db *sql.DB, path string) {
	path = filepath.Join(t.TempDir(), "notes.db")
	db, err := sqlite.OpenDurable(path)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	must(t, notes(steps).Migrate(t.Context(), db))
	return db, path
}

func wantNotes(t *testing.T, db *sql.DB, wantFormat int, wantSteps string) {
	t.Helper()
	format, err := notes(3).Format(t.Context(), db)
	must(t, err)
	var steps string
	must(t, db.QueryRow("SELECT group_concat(step, ' ') FROM notes").Scan(&steps))
	if format != wantFormat || steps != wantSteps {
		t.Errorf("format %d after the steps %q, want %d after %q", format, steps, wantFormat, wantSteps)
	}
}

func TestEachStepRunsOnce(t *testing.T) {
	for from := range 4 {
		db, _ := newFile(t, from)
		must(t, notes(3).Migrate(t.Context(), db))
		wantNotes(t, db, 3, "1 2 3")
	}
}

func TestComponentsHaveTheirOwnFormats(t *testing.T) {
	db, _ := newFile(t, 2)
	other := sqlite.Schema{Component: "other", Steps: []sqlite.Step{sqlite.SQL("INSERT INTO notes VALUES ('other')")}}
	must(t, other.Migrate(t.Context(), db))
	wantNotes(t, db, 2, "1 2 other")
}

func TestAFailedStepUndoesThoseBeforeIt(t *testing.T) {
	db, _ := newFile(t, 1)
	schema := notes(3)
	schema.Steps[2] = sqlite.SQL("INSERT INTO nowhere VALUES (3)")
	if err := schema.Migrate(t.Context(), db); !sqlite.Lacks(err, "table") {
		t.Errorf("got %v, want the step's error", err)
	}
	wantNotes(t, db, 1, "1")
}

func TestMigrateDoesNotWaitForALockThatItDoesNotNeed(t *testing.T) {
	db, _ := newFile(t, 2)
	tx, err := sqlite.BeginImmediate(t.Context(), db)
	must(t, err)
	must(t, notes(2).Migrate(t.Context(), db))
	if err := notes(1).Migrate(t.Context(), db); !errors.Is(err, sqlite.ErrNewerFormat) {
		t.Errorf("an older build got %v", err)
	}
	must(t, tx.Rollback())
}

func TestADamagedFormatIsRefused(t *testing.T) {
	for _, version := range []any{"one", 1.5, -1} {
		db, _ := newFile(t, 1)
		_, err := db.Exec("UPDATE sendproof_formats SET version = ?", version)
		must(t, err)
		if err := notes(3).Migrate(t.Context(), db); !errors.Is(err, sqlite.ErrBadFormat) {
			t.Errorf("version %v: got %v", version, err)
		}
	}
}

func TestAKilledMigrationLeavesTheOldFormat(t *testing.T) {
	for _, at := range []string{"between two steps", "after the last step"} {
		db, path := newFile(t, 1)
		p := child.Start(t, "migrator", path, at)
		p.Await("paused")
		p.Kill()
		wantNotes(t, db, 1, "1")
		must(t, notes(3).Migrate(t.Context(), db))
		wantNotes(t, db, 3, "1 2 3")
	}
}

func TestProcessesMigrateAtOnce(t *testing.T) {
	db, path := newFile(t, 1)
	var all []*child.Process
	for _, at := range []string{"between two steps", "at the start", "at the start", "at the start"} {
		p := child.Start(t, "migrator", path, at)
		p.Await("paused")
		all = append(all, p)
	}
	// The others read format 1 while the first has the lock.
	for _, p := range append(all[1:], all[0]) {
		p.Resume()
	}
	for _, p := range all {
		p.Wait()
	}
	wantNotes(t, db, 3, "1 2 3")
}
