package approval

import (
	"database/sql"
	"errors"
	"time"

	"github.com/sendproof/sendproof/internal/sqlite"
)

// ledgerSchema has one step for each of the ledger's formats.
var ledgerSchema = sqlite.Schema{Component: "approval", Steps: []sqlite.Step{
	sqlite.SQL(tables),
	sqlite.SQL(unfinishedIndexes),
}}

// tables is format 1. Times are Unix nanoseconds. Triggers write a card's
// events, so that no path can forget one or write it twice.
const tables = `
CREATE TABLE approval_calls (
	id            TEXT PRIMARY KEY,
	chat          TEXT NOT NULL,
	tool          TEXT NOT NULL,
	read_only     INTEGER NOT NULL,
	input_hash    BLOB NOT NULL,
	capability    TEXT NOT NULL,
	operation     TEXT NOT NULL,
	resource_hash BLOB NOT NULL,
	state         TEXT NOT NULL,
	code          TEXT NOT NULL,
	created       INTEGER NOT NULL,
	updated       INTEGER NOT NULL
);
CREATE TABLE approval_cards (
	call_id  TEXT PRIMARY KEY REFERENCES approval_calls,
	chat     TEXT NOT NULL,
	created  INTEGER NOT NULL,
	expires  INTEGER NOT NULL,
	decision TEXT,
	reason   TEXT,
	ended    INTEGER
);
CREATE TABLE approval_grants (
	owner_hash    BLOB NOT NULL,
	chat          TEXT NOT NULL,
	capability    TEXT NOT NULL,
	operation     TEXT NOT NULL,
	resource_hash BLOB NOT NULL,
	expires       INTEGER NOT NULL,
	PRIMARY KEY (chat, owner_hash, capability, operation, resource_hash)
) WITHOUT ROWID;
CREATE TABLE approval_events (
	seq      INTEGER PRIMARY KEY,
	at       INTEGER NOT NULL,
	kind     TEXT NOT NULL,
	chat     TEXT,
	call_id  TEXT,
	decision TEXT,
	reason   TEXT
);
CREATE TRIGGER approval_card_made AFTER INSERT ON approval_cards BEGIN
	INSERT INTO approval_events (at, kind, chat, call_id)
	VALUES (new.created, 'approval.requested', new.chat, new.call_id);
END;
CREATE TRIGGER approval_card_ended AFTER UPDATE OF decision ON approval_cards BEGIN
	INSERT INTO approval_events (at, kind, chat, call_id, decision, reason)
	VALUES (new.ended, 'approval.resolved', new.chat, new.call_id, new.decision, new.reason);
END`

// unfinishedIndexes is format 2. With them, endUnfinished reads only the rows
// that it changes, as long as its conditions are spelled as these are.
const unfinishedIndexes = `
CREATE INDEX approval_calls_unfinished ON approval_calls (state) WHERE state IN ('prepared', 'dispatched');
CREATE INDEX approval_cards_pending ON approval_cards (decision) WHERE decision IS NULL`

func (l *ledger) lookup(id string) (p pastCall, err error) {
	statement, err := l.prepare("SELECT state, code, tool, chat, input_hash FROM approval_calls WHERE id = ?")
	if err != nil {
		return p, err
	}
	if err = statement.QueryRow(id).Scan(&p.state, &p.code, &p.tool, &p.chat, &p.input); errors.Is(err, sql.ErrNoRows) {
		return p, ErrUnknownCall
	}
	return p, storeFailure(err)
}

// isUsedID tells from the error of insertCall that the ID has a row already.
func isUsedID(err error) bool {
	const primaryKeyConstraint = 1555
	return sqlite.CodeOf(err) == primaryKeyConstraint
}

func insertCall(r request, s State, now time.Time) write {
	resource := typedScope(r).resource
	return write{"INSERT INTO approval_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '', ?, ?)", []any{
		r.id, r.chat, r.tool, r.readOnly, r.input[:], r.action.Capability, r.action.Operation, resource[:],
		string(s), now.UnixNano(), now.UnixNano(),
	}}
}

func setState(id string, v verdict, now time.Time) write {
	return write{"UPDATE approval_calls SET state = ?, code = ?, updated = ? WHERE id = ?",
		[]any{string(v.state), v.code, now.UnixNano(), id}}
}

// insertCard leaves out the card's ID, so that reading the file gives no way to answer.
func insertCard(c Card, now time.Time) write {
	return write{"INSERT INTO approval_cards (call_id, chat, created, expires) VALUES (?, ?, ?, ?)",
		[]any{c.CallID, c.Chat, now.UnixNano(), c.Expires.UnixNano()}}
}

func resolveCard(c Card, now time.Time) write {
	return write{"UPDATE approval_cards SET decision = ?, reason = nullif(?, ''), ended = ? WHERE call_id = ?",
		[]any{string(c.Decision), c.Reason, now.UnixNano(), c.CallID}}
}

// endUnfinished ends all that an earlier Broker left open.
func endUnfinished(now time.Time) []write {
	return []write{
		{"UPDATE approval_cards SET decision = 'expired', ended = ? WHERE decision IS NULL", []any{now.UnixNano()}},
		{`UPDATE approval_calls SET updated = ?,
			state = iif(state = 'prepared' OR read_only, 'failed', 'outcome_unknown'),
			code = iif(state = 'prepared', ?, ?)
			WHERE state IN ('prepared', 'dispatched')`, []any{now.UnixNano(), string(ErrApprovalDenied), codeInterrupted}},
	}
}
