package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

var schema = sqlite.Schema{Component: "outbox", Steps: []sqlite.Step{
	sqlite.SQL(tables),
}}

// A seq is never used twice, so it names one attempt, and orders them.
const tables = `
CREATE TABLE IF NOT EXISTS sendproof_outbox (
	seq      INTEGER PRIMARY KEY AUTOINCREMENT,
	id       TEXT NOT NULL UNIQUE,
	caller   TEXT NOT NULL,
	revision INTEGER NOT NULL,
	settled  INTEGER,
	ticket   TEXT NOT NULL,
	FOREIGN KEY (id, caller) REFERENCES sendproof_receipts (id, caller) ON DELETE CASCADE
);
CREATE INDEX IF NOT EXISTS sendproof_outbox_pending ON sendproof_outbox (seq) WHERE settled IS NULL;

CREATE TABLE IF NOT EXISTS sendproof_outbox_pieces (
	entry INTEGER NOT NULL REFERENCES sendproof_outbox ON DELETE CASCADE,
	key   BLOB NOT NULL,
	PRIMARY KEY (entry, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sendproof_outbox_pieces_by_key ON sendproof_outbox_pieces (key, entry);

CREATE TABLE IF NOT EXISTS sendproof_outbox_rows (
	entry INTEGER NOT NULL REFERENCES sendproof_outbox ON DELETE CASCADE,
	name  TEXT NOT NULL UNIQUE,
	PRIMARY KEY (entry, name)
) WITHOUT ROWID`

var (
	errNotDurable = errors.New("the connection's synchronous is below FULL, so a power cut could lose the entry of a message " +
		"that went out: add _pragma=synchronous(FULL) to the data source name")
	errNewer    = fmt.Errorf("%w: its outbox has a newer format: update this program", receipt.ErrReadOnly)
	errReadOnly = fmt.Errorf("%w: update this program, or open the store for writing", receipt.ErrReadOnly)
)

// install creates the tables once. It does not replace one that has gone
// missing since, because an empty one would let repeats through.
func install(ctx context.Context, s *receipt.Store) error {
	if err := checkDurable(ctx, s.DB()); err != nil {
		return err
	}
	if format, err := checkFormat(ctx, s.DB()); err != nil || format == schema.Latest() {
		return err
	}
	if s.ReadOnly() {
		return errReadOnly
	}
	return schema.Migrate(ctx, s.DB())
}

func checkFormat(ctx context.Context, q sqlite.Querier) (format int, err error) {
	if format, err = schema.Format(ctx, q); errors.Is(err, sqlite.ErrNewerFormat) {
		err = errNewer
	}
	return format, err
}

func checkDurable(ctx context.Context, q sqlite.Querier) error {
	const full = 2
	var level int
	if err := q.QueryRowContext(ctx, "PRAGMA synchronous").Scan(&level); err != nil || level >= full {
		return err
	}
	return errNotDurable
}

// checkWritable is for each write, because a newer build can upgrade the
// database at any time.
func (o *Outbox) checkWritable(ctx context.Context, tx *sql.Tx) error {
	if o.store.ReadOnly() {
		return errReadOnly
	}
	_, err := checkFormat(ctx, tx)
	return err
}
