package approval

import (
	"crypto/sha256"
	"time"
)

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

type digest = [sha256.Size]byte

// A scope is what one grant covers.
type scope struct {
	owner                       digest
	chat, capability, operation string
	resource                    digest
}

func (s scope) args(more ...any) []any {
	return append([]any{s.owner[:], s.chat, s.capability, s.operation, s.resource[:]}, more...)
}

func (l *ledger) lookup(id string) (s State, code string, err error) {
	found, err := l.read("SELECT state, code FROM approval_calls WHERE id = ?", []any{id}, &s, &code)
	if err == nil && !found {
		err = ErrUnknownCall
	}
	return s, code, err
}

// granted ignores a grant with more time left than any can have, as is one made
// while the clock was far ahead.
func (l *ledger) granted(s scope, now time.Time) (bool, error) {
	return l.read(`SELECT 1 FROM approval_grants
		WHERE owner_hash = ? AND chat = ? AND capability = ? AND operation = ? AND resource_hash = ?
		AND expires > ? AND expires <= ?`, s.args(now.UnixNano(), now.Add(maxGrant).UnixNano()), new(int))
}

func insertCall(r request, s State, now time.Time) write {
	resource := sha256.Sum256([]byte(r.action.Resource))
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

func putGrant(s scope, expires time.Time) write {
	return write{"INSERT OR REPLACE INTO approval_grants VALUES (?, ?, ?, ?, ?, ?)", s.args(expires.UnixNano())}
}

func revokeGrants(chat string, now time.Time) []write {
	return []write{
		{"INSERT INTO approval_events (at, kind, chat, reason) VALUES (?, 'grants.revoked', ?, 'cleared')", []any{now.UnixNano(), chat}},
		{"DELETE FROM approval_grants WHERE chat = ?", []any{chat}},
	}
}

func revokeOtherOwners(owner digest, now time.Time) []write {
	return []write{
		{`INSERT INTO approval_events (at, kind, reason) SELECT ?, 'grants.revoked', 'owner_changed'
			WHERE EXISTS (SELECT 1 FROM approval_grants WHERE owner_hash != ?)`, []any{now.UnixNano(), owner[:]}},
		{"DELETE FROM approval_grants WHERE owner_hash != ?", []any{owner[:]}},
	}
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
