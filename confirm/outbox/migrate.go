package outbox

import (
	"context"
	"database/sql"
	"slices"

	"github.com/sendproof/sendproof/internal/sqlite"
)

var schema = sqlite.Schema{Component: "outbox", Steps: []sqlite.Step{
	sqlite.SQL(createFormat1),
	migrateToFormat2,
	migrateToFormat3,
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
// Format 3 always follows and drops half, so that column is not filled.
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

func migrateToFormat2(ctx context.Context, tx *sql.Tx) error {
	t := tables{tx}
	if err := t.exec(ctx, beginFormat2); err != nil {
		return err
	}
	fill, err := tx.PrepareContext(ctx, fillEntry)
	if err != nil {
		return err
	}
	defer fill.Close()
	err = t.eachOldRecord(ctx, func(e record) error {
		_, err := fill.ExecContext(ctx, e.recipient().key(), nanos(e.ticket.Started), string(e.result.Status), e.final(), e.seq)
		return err
	})
	if err != nil {
		return err
	}
	return t.exec(ctx, endFormat2)
}

// Format 2 does not tell whether an entry's caller heard the answer, so its
// entries guard for a day. But it guarded for 10 minutes after settled, which for a
// late answer is longer: such an entry counts as known, and so keeps that guard.
//
// The pieces of an entry that was damaged in format 1 have no start. They get the
// latest possible, because nobody can tell when that entry stops guarding.
const toFormat3 = `
ALTER TABLE sendproof_outbox ADD caller_knows INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sendproof_outbox ADD aliases      TEXT;
UPDATE sendproof_outbox SET caller_knows = 1 WHERE status != 'unconfirmed' AND settled - started > (24 * 60 - 10) * 60e9;
UPDATE sendproof_outbox SET settled = started WHERE status = 'unconfirmed' AND settled IS NULL AND revision > 0 AND started != 0;

CREATE TABLE sendproof_outbox_old_pieces AS SELECT entry, key, started FROM sendproof_outbox_pieces;
DROP TABLE sendproof_outbox_pieces;
CREATE TABLE sendproof_outbox_pieces (
	entry   INTEGER NOT NULL REFERENCES sendproof_outbox ON DELETE CASCADE,
	key     BLOB NOT NULL,
	started INTEGER NOT NULL,
	PRIMARY KEY (entry, key)
) WITHOUT ROWID;
INSERT INTO sendproof_outbox_pieces SELECT entry, key, iif(started = 0, 0x7FFFFFFFFFFFFFFF, started)
	FROM sendproof_outbox_old_pieces WHERE entry IN (SELECT seq FROM sendproof_outbox);
DROP TABLE sendproof_outbox_old_pieces;
CREATE INDEX sendproof_outbox_pieces_by_key ON sendproof_outbox_pieces (key, started);

CREATE TABLE sendproof_outbox_fences (
	entry    INTEGER NOT NULL REFERENCES sendproof_outbox ON DELETE CASCADE,
	later    INTEGER NOT NULL,
	piece    INTEGER NOT NULL,
	basis    TEXT NOT NULL,
	baseline INTEGER NOT NULL,
	started  INTEGER NOT NULL,
	PRIMARY KEY (entry, later, piece)
) WITHOUT ROWID;
CREATE INDEX sendproof_outbox_fences_by_later ON sendproof_outbox_fences (later)`

// migrateToFormat3 puts up the fences that each entry's admission would have. No
// aliases are stored yet, so here any two groups may be one.
func migrateToFormat3(ctx context.Context, tx *sql.Tx) error {
	t := tables{tx}
	if err := t.exec(ctx, toFormat3); err != nil {
		return err
	}
	var open []record // those that could still get a row when e began
	return t.eachOldRecord(ctx, func(e record) error {
		open = slices.DeleteFunc(open, func(earlier record) bool { return earlier.age(e.ticket.Started) >= rowsCanCome })
		for _, earlier := range open {
			if err := t.fenceOff(ctx, earlier, e); err != nil {
				return err
			}
		}
		if !e.hasStatusForGood() {
			open = append(open, e)
		}
		return nil
	})
}

// selectOldRecords has constants in place of the columns that came after format 2.
const selectOldRecords = `
SELECT seq, change, chat, id, revision, settled, 0, started, ticket, NULL, forgotten
FROM sendproof_outbox WHERE seq > ? ORDER BY seq LIMIT ?`

// eachOldRecord calls f on the records of format 2, in order. It passes over a
// damaged one, which must not lock the others out, and is reported when it is read.
func (t tables) eachOldRecord(ctx context.Context, f func(record) error) error {
	for after := int64(0); ; {
		page, err := t.page(ctx, selectOldRecords, after, pageSize)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, s := range page {
			if after = s.seq; s.damage != nil {
				continue
			}
			if err := f(s.record); err != nil {
				return err
			}
		}
	}
}
