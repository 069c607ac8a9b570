package outbox

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/confirm"
)

// This file has the package's SQL for the present format. The README describes
// the columns.

// Queries for records.
const (
	recordColumns = `e.seq, e.change, e.chat, e.id, e.revision, e.settled, e.started, e.ticket, e.forgotten`
	selectRecords = `SELECT ` + recordColumns + ` FROM sendproof_outbox e `
	selectByPiece = `SELECT ` + recordColumns + ` FROM sendproof_outbox_pieces p CROSS JOIN sendproof_outbox e ON e.seq = p.entry `

	selectByID    = selectRecords + `WHERE e.id = ?`
	selectBySeq   = selectRecords + `WHERE e.seq = ?`
	selectAmong   = selectRecords + `WHERE e.seq IN (SELECT value FROM json_each(?)) ORDER BY e.seq`
	selectAfter   = selectRecords + `WHERE e.seq > ? ORDER BY e.seq LIMIT ?`
	selectPending = selectRecords + `WHERE e.status = 'unconfirmed' AND e.forgotten IS NULL ORDER BY e.seq`
	selectChanged = selectRecords + `WHERE e.change > ? AND e.change <= ? ORDER BY e.change LIMIT ?`

	// The entries that have a whole part with a key, latest first.
	selectAlike = selectByPiece + `WHERE p.key = ? AND p.half IS NOT 1 ORDER BY p.entry DESC`

	// The entries that have a piece with a key (?1) and began in a span (?2, ?3).
	// Of those before a seq (?4) it takes only halves, unless ?5 says all.
	selectRivals = selectByPiece + `WHERE p.key = ?1 AND p.started BETWEEN ?2 AND ?3
		AND p.entry != ?4 AND (p.entry > ?4 OR p.half IS NOT 0 OR ?5)`
)

// selectPage returns the query for the newest records below a seq that a
// selection may have.
func selectPage(s selection, below int64) (query string, args []any) {
	conditions, args := []string{"e.seq < ?"}, []any{below}
	where := func(condition string, arg any) {
		conditions, args = append(conditions, condition), append(args, arg)
	}
	if s.Chat != "" {
		// One chat may hold every entry, so the plus leaves its index aside for a
		// status that few entries have.
		if slices.ContainsFunc(s.Status, isSuccess) || len(s.Status) == 0 {
			where("e.chat = ?", s.Chat)
		} else {
			where("+e.chat = ?", s.Chat)
		}
	}
	if s.recipient != (recipient{}) {
		where("e.recipient = ?", s.recipient.key())
	}
	if len(s.Status) > 0 {
		where("e.status IN (SELECT value FROM json_each(?))", jsonArray(s.Status))
	}
	if !s.Until.IsZero() {
		where("e.started < ?", nanos(s.Until))
	}
	return selectRecords + "WHERE " + strings.Join(conditions, " AND ") + " ORDER BY e.seq DESC LIMIT ?", append(args, pageSize)
}

func isSuccess(s confirm.Status) bool { return s.Outcome() == confirm.Succeeded }

// jsonArray returns values as the argument of json_each.
func jsonArray[T ~string | int64](values []T) string {
	array, _ := json.Marshal(values) // these types cannot fail
	return string(array)
}

// Other queries.
const (
	selectSynchronous = `PRAGMA synchronous`
	selectHasEntry    = `SELECT count(*) > 0 FROM sendproof_outbox WHERE seq = ?`
	selectHasOwner    = `SELECT count(*) > 0 FROM sendproof_outbox_rows WHERE name = ? AND entry != ?`
	selectOpenSince   = `SELECT seq FROM sendproof_outbox WHERE NOT final AND started > ? ORDER BY started`

	// The highest change, and the start of the newest entry that is not final.
	selectLatest = `SELECT last, (SELECT ifnull(max(started), 0) FROM sendproof_outbox WHERE NOT final) FROM sendproof_outbox_changes`
)

// Writes.
const (
	takeChange  = `UPDATE sendproof_outbox_changes SET last = last + 1 RETURNING last`
	insertEntry = `
		INSERT INTO sendproof_outbox (id, caller, chat, revision, ticket, change, recipient, started)
		VALUES (?, ?, ?, 0, ?, ?, ?, ?) RETURNING seq`
	insertPiece = `INSERT INTO sendproof_outbox_pieces (entry, key, started, half) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`
	insertRow   = `INSERT INTO sendproof_outbox_rows (entry, name) VALUES (?, ?) ON CONFLICT DO NOTHING`
	updateEntry = `UPDATE sendproof_outbox SET revision = ?, settled = ?, ticket = ?, change = ?, status = ?, final = ? WHERE seq = ?`

	deleteEntry  = `DELETE FROM sendproof_outbox WHERE seq = ?`
	deletePieces = `DELETE FROM sendproof_outbox_pieces WHERE entry = ?`
	deleteRows   = `DELETE FROM sendproof_outbox_rows WHERE entry = ?`

	forgetEntry = `UPDATE sendproof_outbox SET revision = revision + 1, ticket = '', recipient = NULL, final = 1, forgotten = ? WHERE seq = ?`
)
