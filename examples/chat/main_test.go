package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheStory(t *testing.T) {
	const want = `A retry gets the first answer. A changed request is a conflict.
  op-1 send "Book a table"  accepted at a/1: "Book a table"
  op-1 send "Book a table"  accepted at a/1: "Book a table" (replayed)
  op-1 send "Book a taxi"   conflict: the ID belongs to another request
  [journal rows: 1, receipts: 1, running turns: 1]

A refusal is replayed, even when its reason has passed.
  op-2 send "For two"       refused: turn_running {"turn":1}
  op-3 stop a/1             accepted at a/2: "(stopped)"
  op-2 send "For two"       refused: turn_running {"turn":1} (replayed)
  [journal rows: 2, receipts: 3, running turns: 0]

So is a no-op.
  op-4 stop a/1             no-op: {"stopped":false}
  op-4 stop a/1             no-op: {"stopped":false} (replayed)
  [journal rows: 2, receipts: 4, running turns: 0]

A stop acts even while another writer holds the database.
  op-5 send "For three"     accepted at a/3: "For three"
  [journal rows: 3, receipts: 5, running turns: 1]
  op-6 stop a/3             done, but the receipt was not saved
  [journal rows: 3, receipts: 5, running turns: 0]

A rewind keeps the receipts, so a late retry does not run again.
  op-1 send "Book a table"  accepted at a/1, since rewound (replayed)
  [journal rows: 0, receipts: 5, running turns: 0]

Deleting the chat removes them.
  op-1 send "Book a table"  no such chat
  [journal rows: 0, receipts: 0, running turns: 0]
`
	var got strings.Builder
	if err := run(t.Context(), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("the output (-want +got):\n%s", diff)
	}
}

func TestARetriedStopWithoutAReceiptSparesALaterTurn(t *testing.T) {
	ctx := t.Context()
	h, err := openHost(ctx, filepath.Join(t.TempDir(), "host.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer h.close()
	var out strings.Builder
	s := &story{host: h, out: &out}

	s.check(h.create(ctx, chat, "a"))
	first := s.send(ctx, "op-1", "One")
	s.whileLocked(ctx, func() { s.stop(ctx, "op-2", first) })
	second := s.send(ctx, "op-3", "Two")
	s.stop(ctx, "op-2", first)

	if turn, busy := h.running[chat]; s.err != nil || !busy || turn != second {
		t.Errorf("the running turn is %v (error: %v); want the second\n%s", turn, s.err, &out)
	}
}
