package outbox

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

// This file has the package's SQL for the present format. The README describes
// the columns.

// Queries for records.
const (
	recordColumns = `e.seq, e.change, e.chat, e.id, e.revision, e.settled, e.caller_knows, e.started, e.ticket, e.aliases, e.forgotten`
	selectRecords = `SELECT ` + recordColumns + ` FROM sendproof_outbox e `

	selectByID    = selectRecords + `WHERE e.id = ?`
	selectBySeq   = selectRecords + `WHERE e.seq = ?`
	selectAmong   = selectRecords + `WHERE e.seq IN (SELECT value FROM json_each(?)) ORDER BY e.seq`
	selectPending = selectRecords + `WHERE e.status = 'unconfirmed' AND e.forgotten IS NULL ORDER BY e.seq`
	selectInDoubt = selectRecords + `WHERE e.status = 'unconfirmed' AND e.started > ? ORDER BY e.seq DESC`
	selectChanged = selectRecords + `WHERE e.change > ? AND e.change <= ? ORDER BY e.change LIMIT ?`
)

// selectAlike returns the query for the records that have a piece with one of
// these keys, and began after since.
func selectAlike(keys [][]byte, since time.Time) (query string, args []any) {
	args = []any{nanos(since)}
	for _, key := range keys {
		args = append(args, key)
	}
	return selectRecords + `WHERE e.seq IN (SELECT entry FROM sendproof_outbox_pieces
		WHERE started > ? AND key IN (?` + strings.Repeat(", ?", len(keys)-1) + `))`, args
}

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
	if s.aliased {
		conditions = append(conditions, "e.aliases IS NOT NULL")
	}
	if len(s.Status) > 0 {
		where("e.status IN (SELECT value FROM json_each(?))", jsonArray(s.Status))
	}
	if !s.Since.IsZero() {
		where("e.started >= ?", nanos(s.Since))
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
	selectFences      = `SELECT piece, basis, baseline, started FROM sendproof_outbox_fences WHERE entry = ?`
	selectOpenSince   = `SELECT seq FROM sendproof_outbox WHERE NOT final AND started > ? ORDER BY started`

	// The highest change, and the start of the newest entry that is open.
	selectLatest = `SELECT last, (SELECT ifnull(max(started), 0) FROM sendproof_outbox WHERE NOT final) FROM sendproof_outbox_changes`
)

// Writes.
const (
	takeChange  = `UPDATE sendproof_outbox_changes SET last = last + 1 RETURNING last`
	insertEntry = `
		INSERT INTO sendproof_outbox (id, caller, chat, revision, ticket, change, recipient, aliases, started)
		VALUES (?, ?, ?, 0, ?, ?, ?, ?, ?) RETURNING seq`
	insertPiece = `INSERT INTO sendproof_outbox_pieces (entry, key, started) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`
	insertFence = `INSERT INTO sendproof_outbox_fences (entry, later, piece, basis, baseline, started) VALUES (?, ?, ?, ?, ?, ?)`
	insertRow   = `INSERT INTO sendproof_outbox_rows (entry, name) VALUES (?, ?) ON CONFLICT DO NOTHING`
	updateEntry = `UPDATE sendproof_outbox SET revision = ?, settled = ?, caller_knows = ?, ticket = ?, change = ?, status = ?, final = ? WHERE seq = ?`

	closeEntries = `UPDATE sendproof_outbox SET final = 1 WHERE seq IN (SELECT value FROM json_each(?))`

	deleteEntry  = `DELETE FROM sendproof_outbox WHERE seq = ?`
	deletePieces = `DELETE FROM sendproof_outbox_pieces WHERE entry = ?`
	deleteRows   = `DELETE FROM sendproof_outbox_rows WHERE entry = ?`
	liftFences   = `DELETE FROM sendproof_outbox_fences WHERE later = ?`

	updateAliases = `UPDATE sendproof_outbox SET aliases = ? WHERE seq = ?`
	forgetEntry   = `
		UPDATE sendproof_outbox SET revision = revision + 1, ticket = '', recipient = NULL, aliases = NULL, final = 1, forgotten = ?
		WHERE seq = ?`
)
