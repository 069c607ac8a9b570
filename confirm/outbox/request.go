package outbox

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/receipt"
)

// method names the outbox's commands among the store's receipts.
const method = "outbox.send"

// unnamed is the chat and the caller in the receipt of a request that has none,
// because a receipt needs both.
const unnamed = "sendproof:unnamed"

// maxName is the longest chat or ID that a receipt can have, in bytes.
const maxName = 1 << 10

// A Request asks for one message to be sent.
type Request struct {
	// ID names the operation, and is the same in each retry.
	//
	// Chat and Caller are optional. Chat is the host's conversation with its model.
	// It must exist in the store (see [receipt.Store.PutChat]), and deleting it deletes
	// its entries. Caller is any name for who asks. Each may have up to 1 KiB.
	Chat, Caller, ID string
	Message          confirm.Message

	// Repeats is the ID of the entry that the person asked to have repeated:
	// see [RepeatError]. Never let a model set it.
	Repeats string `json:"-"`

	// Shown is the status of that entry as the person saw it. If it is set, the
	// entry is checked again, and any other status is a [RepeatError] that reports
	// it: the message may have arrived while the person decided.
	Shown confirm.Status `json:"-"`

	// Effect, if not nil, makes the host's own writes. They are committed with
	// the entry, once for an ID. If it fails, or deletes the entry as
	// INSERT OR REPLACE on the chat would, nothing is stored or sent.
	Effect func(*sql.Tx) error `json:"-"`
}

// LogValue gives slog the request's identity, and no text or address.
func (r Request) LogValue() slog.Value {
	return slog.GroupValue(slog.String("chat", r.Chat), slog.String("id", r.ID), slog.Any("message", r.Message))
}

// These stand in place of a message's hash, and are the hash of no message.
var (
	forgottenHash = receipt.Hash(sha256.Sum256([]byte("forgotten")))
	invalidHash   = receipt.Hash(sha256.Sum256([]byte("invalid")))
)

// hash is for a valid message, which is of bounded size.
func (r Request) hash() receipt.Hash {
	m, h := r.Message, sha256.New()
	for _, field := range append([]string{m.To, m.Group, m.Service, m.Text}, m.Files...) {
		fmt.Fprintf(h, "%d:%s", len(field), field)
	}
	return receipt.Hash(h.Sum(nil))
}

func (r Request) command(hash receipt.Hash) receipt.Command {
	return receipt.Command{Chat: cmp.Or(r.Chat, unnamed), Caller: cmp.Or(r.Caller, unnamed), ID: r.ID, Method: method, Hash: hash}
}

// retriesForgotten reports whether first is the receipt of a forgotten entry
// with the request's chat and ID. Any message then counts as a retry of it.
func (r Request) retriesForgotten(first receipt.Receipt) bool {
	c := first.Command
	return c.Hash == forgottenHash && c.Chat == cmp.Or(r.Chat, unnamed) && c.Method == method
}

// refused returns the Entry of a request that has none in the store.
func (r Request) refused(result confirm.Result) Entry {
	return Entry{Chat: r.Chat, ID: r.ID, To: r.Message.To, Group: r.Message.Group, Result: result}
}
