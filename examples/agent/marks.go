package main

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/sendproof/sendproof/reader"
)

// marks holds where the history ended before each send. A watch from there
// misses no reply, even one that came while the server was not running.
type marks struct {
	db *sql.DB // the outbox's
}

func openMarks(ctx context.Context, db *sql.DB) (marks, error) {
	_, err := db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS agent_marks (send_id TEXT PRIMARY KEY, mark TEXT NOT NULL) WITHOUT ROWID")
	return marks{db}, err
}

// put returns an Effect, so that the mark is committed with the send's entry.
func (marks) put(sendID string, mark reader.Mark) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		_, err := tx.Exec("INSERT INTO agent_marks VALUES (?, ?)", sendID, string(mark))
		return err
	}
}

func (m marks) of(ctx context.Context, sendID string) (mark reader.Mark, err error) {
	err = m.db.QueryRowContext(ctx, "SELECT mark FROM agent_marks WHERE send_id = ?", sendID).Scan(&mark)
	if errors.Is(err, sql.ErrNoRows) {
		return "", refuse(codeUnknownSend, "An older version of this server made that send, and did not note where a reply would begin. "+
			"Use "+readHistoryName+" to look for one.")
	}
	return mark, err
}

// A waitMark is where the wait for one send's replies has got to. It names the
// send, because a place from before a send would pass older messages off as replies.
type waitMark string

func newWaitMark(sendID string, place reader.Mark) waitMark {
	return waitMark(sendID + ":" + string(place))
}

// placeFor returns the place in m, or "" if m is empty or belongs to another send.
func (m waitMark) placeFor(sendID string) (reader.Mark, error) {
	id, place, ok := strings.Cut(string(m), ":")
	switch {
	case m != "" && !ok:
		return "", refuse(codeInvalidInput, "The value of after is not valid: pass the mark of an earlier result, or none.")
	case id != sendID:
		return "", nil
	}
	return reader.Mark(place), nil
}
