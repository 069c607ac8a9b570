package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// ErrLogInUse means that a reader kept the -wal file from being emptied.
var ErrLogInUse = errors.New("a reader keeps the -wal file from being emptied")

// Scrub rewrites the file and empties its -wal file, so that neither holds what
// has been deleted or overwritten. It takes time in proportion to the file.
//
// PRAGMA secure_delete would not do: it misses the copies that a row leaves
// behind as it moves between pages, and all that was written without it.
func (d *Database) Scrub(ctx context.Context) error {
	return d.Write(ctx, func() error {
		conn, err := d.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		if err := vacuum(ctx, conn); err != nil {
			return err
		}
		return emptyLog(ctx, conn)
	})
}

// vacuum keeps every rowid, since a host's journal may be known by them. VACUUM
// renumbers a table that has no index, so each such table gets an empty one.
func vacuum(ctx context.Context, conn *sql.Conn) error {
	rows, err := conn.QueryContext(ctx, `
		SELECT name FROM pragma_table_list AS t
		WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*'
		AND NOT EXISTS (SELECT * FROM pragma_index_list(t.name) WHERE name NOT GLOB 'sendproof_keep_rowids_*')
		AND NOT EXISTS (SELECT * FROM pragma_table_info(t.name) WHERE pk)`)
	tables, err := Collect(rows, err, One[string])
	if err != nil {
		return err
	}
	var before, after strings.Builder
	for _, table := range tables {
		index := quote("sendproof_keep_rowids_" + table)
		fmt.Fprintf(&before, "CREATE INDEX IF NOT EXISTS %s ON %s ((0)) WHERE false;", index, quote(table))
		fmt.Fprintf(&after, "DROP INDEX IF EXISTS %s;", index)
	}
	_, err = conn.ExecContext(ctx, before.String()+"VACUUM;"+after.String())
	return err
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// emptyLog gives readers only a second to end, because writers wait meanwhile.
func emptyLog(ctx context.Context, conn *sql.Conn) (err error) {
	defer func() {
		_, restoreErr := conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA busy_timeout = "+busyTimeout)
		err = errors.Join(err, restoreErr)
	}()
	if _, err := conn.ExecContext(ctx, "PRAGMA busy_timeout = 1000"); err != nil {
		return err
	}
	var blocked bool
	if err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&blocked, new(int), new(int)); err != nil || !blocked {
		return err
	}
	return ErrLogInUse
}
