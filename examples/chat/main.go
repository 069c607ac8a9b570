// Chat is a small chat host with its own tables and transactions, which answers
// retried commands from their receipts. It plays a short story on a temporary
// database:
//
//	go run ./examples/chat
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/sendproof/sendproof/receipt"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "chat:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) error {
	dir, err := os.MkdirTemp("", "chat")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	h, err := openHost(ctx, filepath.Join(dir, "host.db"))
	if err != nil {
		return err
	}
	s := &story{host: h, out: out}
	s.play(ctx)
	return errors.Join(s.err, h.close())
}

const chat = "trip"

// A story gives the host commands, and prints what a client would be told.
type story struct {
	host *host
	out  io.Writer
	err  error // what was not part of the story
}

func (s *story) play(ctx context.Context) {
	s.check(s.host.create(ctx, chat, "a"))

	s.say("A retry gets the first answer. A changed request is a conflict.")
	first := s.send(ctx, "op-1", "Book a table")
	s.send(ctx, "op-1", "Book a table")
	s.send(ctx, "op-1", "Book a taxi")
	s.count(ctx)

	s.say("\nA refusal is replayed, even when its reason has passed.")
	s.send(ctx, "op-2", "For two")
	s.stop(ctx, "op-3", first)
	s.send(ctx, "op-2", "For two")
	s.count(ctx)

	s.say("\nSo is a no-op.")
	s.stop(ctx, "op-4", first)
	s.stop(ctx, "op-4", first)
	s.count(ctx)

	s.say("\nA stop acts even while another writer holds the database.")
	second := s.send(ctx, "op-5", "For three")
	s.count(ctx)
	s.whileLocked(ctx, func() { s.stop(ctx, "op-6", second) })
	s.count(ctx)

	s.say("\nA rewind keeps the receipts, so a late retry does not run again.")
	s.check(s.host.rewind(ctx, chat, "b"))
	s.send(ctx, "op-1", "Book a table")
	s.count(ctx)

	s.say("\nDeleting the chat removes them.")
	s.check(s.host.delete(ctx, chat))
	s.send(ctx, "op-1", "Book a table")
	s.count(ctx)
}

func (s *story) send(ctx context.Context, id, text string) (turn receipt.Pointer) {
	r, err := s.host.send(ctx, operation{chat, "phone", id}, text)
	s.say("  %s send %-15q %s", id, text, s.describe(ctx, r, err))
	turn, _ = r.Answer.(receipt.Pointer)
	return turn
}

func (s *story) stop(ctx context.Context, id string, turn receipt.Pointer) {
	r, err := s.host.stop(ctx, operation{chat, "phone", id}, turn)
	s.say("  %s stop %-15s %s", id, place(turn), s.describe(ctx, r, err))
}

func (s *story) describe(ctx context.Context, r receipt.Receipt, err error) (text string) {
	switch {
	case errors.Is(err, receipt.ErrConflict):
		return "conflict: the ID belongs to another request"
	case errors.Is(err, errUnsaved):
		return errUnsaved.Error()
	case errors.Is(err, receipt.ErrUnknownChat):
		return "no such chat"
	case err != nil:
		s.check(err)
		return "failed"
	}
	switch a := r.Answer.(type) {
	case receipt.Pointer:
		row, found, err := s.host.follow(ctx, chat, a)
		s.check(err)
		text = fmt.Sprintf("accepted at %s: %q", place(a), row)
		if !found {
			text = fmt.Sprintf("accepted at %s, since rewound", place(a))
		}
	case receipt.NoOp:
		text = fmt.Sprintf("no-op: %s", a.Result)
	case receipt.Refusal:
		text = fmt.Sprintf("refused: %s %s", a.Code, a.Details)
	}
	if r.Replayed {
		text += " (replayed)"
	}
	return text
}

func place(at receipt.Pointer) string { return fmt.Sprintf("%s/%d", at.Epoch, at.Seq) }

func (s *story) count(ctx context.Context) {
	var rows, receipts int
	s.check(s.host.db.QueryRowContext(ctx,
		"SELECT (SELECT count(*) FROM journal), (SELECT count(*) FROM sendproof_receipts)").Scan(&rows, &receipts))
	s.say("  [journal rows: %d, receipts: %d, running turns: %d]", rows, receipts, len(s.host.running))
}

func (s *story) whileLocked(ctx context.Context, f func()) {
	s.check(s.host.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE chats SET epoch = epoch")
		f()
		return err
	}))
}

func (s *story) say(format string, args ...any) { fmt.Fprintf(s.out, format+"\n", args...) }

func (s *story) check(err error) { s.err = errors.Join(s.err, err) }
