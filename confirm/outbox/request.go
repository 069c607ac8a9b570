package outbox

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"log/slog"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/receipt"
)

// method names the outbox's commands among the store's receipts.
const method = "outbox.send"

// A Request asks for one message to be sent.
type Request struct {
	// Chat is the host's chat, which must exist in the store. Caller is who
	// asks. ID names the operation, and is the same in each retry.
	Chat, Caller, ID string
	Message          confirm.Message

	// Repeats is the ID of the entry that the person asked to have repeated:
	// see [RepeatError]. Never let a model set it.
	Repeats string `json:"-"`

	// Shown is the status of that entry as the person saw it. If it is set, the
	// entry is checked again, and any other status is a [RepeatError] that
	// brings the news: the message may have arrived while the person decided.
	Shown confirm.Status `json:"-"`

	// Effect, if not nil, makes the host's own writes. They are committed with
	// the entry, once for an ID. If it fails, nothing is stored or sent.
	Effect func(*sql.Tx) error `json:"-"`
}

// LogValue gives slog the request's identity, and no text or address.
func (r Request) LogValue() slog.Value {
	return slog.GroupValue(slog.String("chat", r.Chat), slog.String("id", r.ID), slog.Any("message", r.Message))
}

// command does not use receipt.HashOf, which refuses some invalid messages:
// the ID of those must be looked up too.
func (r Request) command() receipt.Command {
	m, h := r.Message, sha256.New()
	for _, field := range append([]string{m.To, m.Group, m.Service, m.Text}, m.Files...) {
		fmt.Fprintf(h, "%d:%s", len(field), field)
	}
	return receipt.Command{Chat: r.Chat, Caller: r.Caller, ID: r.ID, Method: method, Hash: receipt.Hash(h.Sum(nil))}
}

// refused returns the Entry of a request that has none in the store.
func (r Request) refused(result confirm.Result) Entry {
	return Entry{Chat: r.Chat, ID: r.ID, To: r.Message.To, Group: r.Message.Group, Result: result}
}
