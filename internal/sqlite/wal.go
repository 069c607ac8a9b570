package sqlite

import (
	"database/sql"
	"time"
)

// UseWAL puts a database into WAL mode. When several processes do this to a
// new file at once, SQLite can answer busy without waiting, so it tries again.
func UseWAL(db *sql.DB) error {
	for wait := time.Millisecond; ; wait *= 2 {
		_, err := db.Exec("PRAGMA journal_mode = WAL")
		if CodeOf(err).Primary() != Busy || wait > time.Second {
			return err
		}
		time.Sleep(wait)
	}
}
