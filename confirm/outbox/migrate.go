package outbox

import (
	"context"
	"database/sql"

	"github.com/sendproof/sendproof/internal/sqlite"
)

var schema = sqlite.Schema{Component: "outbox", Steps: []sqlite.Step{
	sqlite.SQL(createFormat1),
	migrateToFormat2,
}}

// A seq is never used twice, so it names one attempt, and orders them.
const createFormat1 = `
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

// Format 2 is made in three moves: new columns, their values from each ticket,
// and the indexes. The highest change has a table, since its entry may be deleted.
const (
	beginFormat2 = `
ALTER TABLE sendproof_outbox ADD change    INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sendproof_outbox ADD chat      TEXT;
ALTER TABLE sendproof_outbox ADD recipient BLOB;
ALTER TABLE sendproof_outbox ADD started   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sendproof_outbox ADD status    TEXT NOT NULL DEFAULT 'unconfirmed';
ALTER TABLE sendproof_outbox ADD final     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sendproof_outbox ADD forgotten TEXT;
ALTER TABLE sendproof_outbox_pieces ADD started INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sendproof_outbox_pieces ADD half    INTEGER NOT NULL DEFAULT 0;
DROP INDEX IF EXISTS sendproof_outbox_pending;
DROP INDEX IF EXISTS sendproof_outbox_pieces_by_key;
UPDATE sendproof_outbox AS e SET change = seq, chat = (SELECT CAST(r.chat AS TEXT) FROM sendproof_receipts r WHERE r.id = e.id AND r.caller = e.caller);
CREATE TABLE sendproof_outbox_changes (last INTEGER NOT NULL);
INSERT INTO sendproof_outbox_changes (rowid, last) SELECT 1, ifnull(max(seq), 0) FROM sendproof_outbox`

	fillEntry = `UPDATE sendproof_outbox SET recipient = ?, started = ?, status = ?, final = ? WHERE seq = ?`
	fillHalf  = `UPDATE sendproof_outbox_pieces SET half = 1 WHERE entry = ? AND key = ?`

	endFormat2 = `
DELETE FROM sendproof_outbox_pieces WHERE entry IN (SELECT seq FROM sendproof_outbox WHERE status IN ('not_sent', 'cancelled'));
UPDATE sendproof_outbox_pieces SET started = ifnull((SELECT e.started FROM sendproof_outbox e WHERE e.seq = entry), 0);
CREATE INDEX sendproof_outbox_by_change      ON sendproof_outbox (change);
CREATE INDEX sendproof_outbox_by_chat        ON sendproof_outbox (chat);
CREATE INDEX sendproof_outbox_by_recipient   ON sendproof_outbox (recipient);
CREATE INDEX sendproof_outbox_by_status      ON sendproof_outbox (status);
CREATE INDEX sendproof_outbox_open           ON sendproof_outbox (started) WHERE NOT final;
CREATE INDEX sendproof_outbox_pieces_by_key  ON sendproof_outbox_pieces (key, entry) WHERE half IS NOT 1;
CREATE INDEX sendproof_outbox_pieces_by_time ON sendproof_outbox_pieces (key, started, half)`
)

// migrateToFormat2 passes over a damaged entry, which must not lock the others
// out. That entry is then pending, and so is reported.
func migrateToFormat2(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, beginFormat2); err != nil {
		return err
	}
	fill, err := tx.PrepareContext(ctx, fillEntry)
	if err != nil {
		return err
	}
	defer fill.Close()
	t := tables{conn: tx}
	for after := int64(0); ; {
		page, err := t.page(ctx, selectAfter, after, pageSize)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return t.exec(ctx, endFormat2)
		}
		for _, s := range page {
			if after = s.seq; s.damage != nil {
				continue
			}
			if err := t.fillFormat2(ctx, fill, s.record); err != nil {
				return err
			}
		}
	}
}

func (t tables) fillFormat2(ctx context.Context, fill *sql.Stmt, e record) error {
	to := e.recipient()
	_, err := fill.ExecContext(ctx, to.key(), nanos(e.ticket.Started), string(e.result.Status), e.final(), e.seq)
	for _, p := range e.ticket.Pieces {
		if p.IsHalf() && err == nil {
			err = t.exec(ctx, fillHalf, e.seq, to.pieceKey(p))
		}
	}
	return err
}
