package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/receipt"
)

// An operation is what a client repeats when it retries.
type operation struct{ chat, caller, id string }

func (op operation) command(method string, request any) (receipt.Command, error) {
	hash, err := receipt.HashOf(request)
	return receipt.Command{
		Chat: op.chat, Caller: op.caller, ID: op.id, Method: method, Hash: hash,
		PerCaller: method != "send",
	}, err
}

// send adds a message to a chat and starts the agent's turn, once.
func (h *host) send(ctx context.Context, op operation, text string) (receipt.Receipt, error) {
	c, err := op.command("send", text)
	if err != nil {
		return receipt.Receipt{}, err
	}
	r, err := h.receipts.Do(ctx, c, func(tx *sql.Tx) (receipt.Answer, error) {
		if turn, busy := h.running[op.chat]; busy {
			details, err := json.Marshal(map[string]int64{"turn": turn.Seq})
			return receipt.Refusal{Code: "turn_running", Message: "Stop the turn first.", Details: details}, err
		}
		return record(ctx, tx, op.chat, text)
	})
	// A rollback could not undo this, so it comes after the commit.
	if at, accepted := r.Answer.(receipt.Pointer); err == nil && accepted && !r.Replayed {
		h.running[op.chat] = at
	}
	return r, err
}

var errUnsaved = errors.New("done, but the receipt was not saved")

// stop ends a turn. Stopping live work never waits on bookkeeping, so it acts
// first and records afterwards. That is safe because the request names its turn:
// a retry that finds no receipt cannot end a later one.
//
// An error that is errUnsaved means that the turn is not running any more.
func (h *host) stop(ctx context.Context, op operation, turn receipt.Pointer) (receipt.Receipt, error) {
	c, err := op.command("stop", turn)
	if err != nil {
		return receipt.Receipt{}, err
	}
	// In WAL mode a lookup waits for no writer. If it fails, stop all the same.
	if first, err := h.receipts.Lookup(ctx, c); first.Replayed {
		return first, err
	}

	current, busy := h.running[op.chat]
	live := busy && current == turn
	if live {
		delete(h.running, op.chat)
	}

	var r receipt.Receipt
	err = h.transact(ctx, func(tx *sql.Tx) (err error) {
		var answer receipt.Answer = receipt.NoOp{Result: json.RawMessage(`{"stopped":false}`)}
		if live {
			if answer, err = record(ctx, tx, op.chat, "(stopped)"); err != nil {
				return err
			}
		}
		r, err = h.receipts.Insert(ctx, tx, c, answer)
		return err
	})
	if err != nil && !errors.Is(err, receipt.ErrDuplicate) {
		return receipt.Receipt{}, fmt.Errorf("%w: %w", errUnsaved, err)
	}
	return r, nil
}
