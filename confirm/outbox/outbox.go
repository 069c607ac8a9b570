// Package outbox sends a message at most once, across retries, crashes and
// processes, and follows it until it is delivered and read, or has failed.
//
// An [Entry] is what is known about the message of one ID. Before the sender is
// called, an [Outbox] commits that entry to a [receipt.Store]. A retry under the
// same ID gets that entry, checked again. A retry under a new ID, as models make
// them, gets a [RepeatError]. [Outbox.Follow] then reports what becomes of each
// entry, [Outbox.List] shows what was sent, and [Outbox.Forget] erases the
// recipients.
//
// There is a price. After a crash between that commit and the call of the
// sender, the message has not gone out, but stays unconfirmed for good. Only the
// person can then have it sent, through [Request.Repeats]. The package's README
// lists such limits.
package outbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/internal/receiptlink"
	"github.com/sendproof/sendproof/internal/sqlite"
	"github.com/sendproof/sendproof/receipt"
)

// An Outbox sends messages and keeps an entry for each. It is safe for
// concurrent use, and several, in any processes, may share one store.
type Outbox struct {
	store   *receipt.Store
	db      *sqlite.Database // the store's
	checker *confirm.Checker
	send    confirm.SendFunc
	guard   time.Duration
}

// Options adjust an Outbox. The zero value is the default.
type Options struct {
	// Guard is how long a message is refused under a new ID after Send has
	// answered that it went out; default 10 minutes. No entry guards for less: see
	// [RepeatError]. A negative Guard refuses no repeats at all, for hosts whose
	// retries always keep their ID.
	Guard time.Duration
}

// New returns an Outbox that sends with send, checks with c and keeps its
// entries in the database of s, where it creates or migrates its tables. If the
// store is read-only and they need either, the error is [receipt.ErrReadOnly].
//
// A migration is one transaction, and takes time in proportion to the entries. A
// process that waits over 10 s for it must try again. A format newer than this build
// knows is [receipt.ErrReadOnly].
//
// An entry must reach the disk before its message goes out, so every
// connection needs PRAGMA synchronous at FULL or above, as [receipt.Open] sets it.
// On macOS it also needs fullfsync: see [receipt.New].
//
// If c.History has the method Aliases, as a *reader.Reader does, a message to
// another address of the same person, or another id of the same group, counts as
// a repeat. If it has the method Revision, [Outbox.Follow] reads less while the
// history stays as it is. A History that wraps a Reader should pass both on.
func New(ctx context.Context, s *receipt.Store, c *confirm.Checker, send confirm.SendFunc, o Options) (*Outbox, error) {
	switch {
	case s == nil:
		return nil, errors.New("outbox: there is no store: pass one from receipt.Open or receipt.New")
	case c == nil || c.History == nil:
		return nil, errors.New("outbox: there is no history: pass a Checker with one, such as reader.New(path)")
	case send == nil:
		return nil, errors.New("outbox: there is no sender: pass a SendFunc")
	}
	box := &Outbox{store: s, db: receiptlink.To(s).Database, checker: c, send: send, guard: cmp.Or(o.Guard, defaultGuard)}
	if err := box.install(ctx); err != nil {
		return nil, explain(err)
	}
	return box, nil
}

func (o *Outbox) clock() confirm.Clock {
	if o.checker.Clock == nil {
		return clock.System{}
	}
	return o.checker.Clock
}

const bookkeepingTime = 30 * time.Second

// outlive returns a context for the bookkeeping that must be done although ctx
// may have ended.
func outlive(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), bookkeepingTime)
}
