package main

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite"

	"github.com/sendproof/sendproof/receipt"
)

// A rewind gives a chat a new epoch, whose journal starts again at 1. That is
// why a pointer needs both.
const schema = `
CREATE TABLE IF NOT EXISTS chats (
	id    TEXT PRIMARY KEY,
	epoch TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS journal (
	chat  TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
	epoch TEXT NOT NULL,
	seq   INTEGER NOT NULL,
	text  TEXT NOT NULL,
	PRIMARY KEY (chat, epoch, seq)
)`

// The busy timeout is short for the demonstration's sake. Allow some seconds.
// The last two settings make a commit survive a power cut, also on macOS.
const settings = "_pragma=busy_timeout(50)&_pragma=foreign_keys(1)&_pragma=journal_mode(WAL)" +
	"&_pragma=synchronous(FULL)&_pragma=fullfsync(1)"

// A host keeps chats, and runs one turn of an agent at a time in each. It takes
// one command at a time.
type host struct {
	db       *sql.DB
	receipts *receipt.Store
	running  map[string]receipt.Pointer // by chat: the send whose turn is live
}

func openHost(ctx context.Context, absolutePath string) (*host, error) {
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolutePath), "/"), RawQuery: settings}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	receipts, err := receipt.New(ctx, db, receipt.Options{ChatTable: "chats", ChatKey: "id"})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &host{db: db, receipts: receipts, running: map[string]receipt.Pointer{}}, nil
}

func (h *host) close() error { return errors.Join(h.receipts.Close(), h.db.Close()) }

func (h *host) create(ctx context.Context, chat, epoch string) error {
	_, err := h.db.ExecContext(ctx, "INSERT INTO chats (id, epoch) VALUES (?, ?)", chat, epoch)
	return err
}

// rewind empties a chat. It updates the chat's row in place, because replacing
// the row would delete the receipts, and a late retry would then run again.
func (h *host) rewind(ctx context.Context, chat, newEpoch string) error {
	return h.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM journal WHERE chat = ?", chat); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, "UPDATE chats SET epoch = ? WHERE id = ?", newEpoch, chat)
		return err
	})
}

// delete takes the chat's journal and receipts with it.
func (h *host) delete(ctx context.Context, chat string) error {
	delete(h.running, chat)
	_, err := h.db.ExecContext(ctx, "DELETE FROM chats WHERE id = ?", chat)
	return err
}

func (h *host) transact(ctx context.Context, body func(*sql.Tx) error) error {
	tx, err := h.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := body(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// record adds a row to a chat's journal, and returns its place.
func record(ctx context.Context, tx *sql.Tx, chat, text string) (at receipt.Pointer, err error) {
	err = tx.QueryRowContext(ctx, `
		INSERT INTO journal (chat, epoch, seq, text)
		SELECT id, epoch, 1 + (SELECT ifnull(max(seq), 0) FROM journal WHERE chat = chats.id), ?
		FROM chats WHERE id = ?
		RETURNING epoch, seq`, text, chat).Scan(&at.Epoch, &at.Seq)
	if errors.Is(err, sql.ErrNoRows) {
		err = receipt.ErrUnknownChat
	}
	return at, err
}

// follow reads the row at a pointer. It is gone after a rewind.
func (h *host) follow(ctx context.Context, chat string, at receipt.Pointer) (text string, found bool, err error) {
	err = h.db.QueryRowContext(ctx, "SELECT text FROM journal WHERE chat = ? AND epoch = ? AND seq = ?", chat, at.Epoch, at.Seq).Scan(&text)
	if errors.Is(err, sql.ErrNoRows) {
		return "", false, nil
	}
	return text, err == nil, err
}
