package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"github.com/sendproof/sendproof/internal/ticket"
	"github.com/sendproof/sendproof/receipt"
)

// An admission is what a request turns out to be, and the record that makes it so.
type admission struct {
	kind admissionKind
	record

	// The further recent records that are like a fresh request, or that guard against a repeat.
	others []record
}

type admissionKind int

const (
	fresh  admissionKind = iota // its message may be sent; once admitted, the record is its own
	retry                       // its ID has this record already
	repeat                      // it repeats this record, which has another ID

)

var errEffectDeleted = errors.New("the effect deleted the entry or ended the transaction, so this call sent nothing: " +
	"update the chat in place, since INSERT OR REPLACE deletes its entries")

// admit decides, in one transaction, whether a proposal is sent with the ticket begun.
func (o *Outbox) admit(ctx context.Context, p *proposal, begun *ticket.Contents) (a admission, err error) {
	command := p.command(p.hash())
	err = o.db.Write(ctx, func() error {
		tx, err := o.db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback()
		if a, err = o.admitIn(ctx, tx, command, p, begun); err != nil || a.kind != fresh {
			return err
		}
		// An entry in a file that has gone would stop no retry after a restart.
		if err := cmp.Or(o.db.CheckFile(), o.db.CheckLog(ctx, tx)); err != nil {
			return err
		}
		return tx.Commit()
	})
	return a, explain(err)
}

func (o *Outbox) admitIn(ctx context.Context, tx *sql.Tx, command receipt.Command, p *proposal, begun *ticket.Contents) (admission, error) {
	t := tables{tx}

	// This takes the write lock, so it comes first.
	first, err := o.store.Insert(ctx, tx, command, receipt.Pointer{Epoch: schema.Component})
	knownID := errors.Is(err, receipt.ErrDuplicate) || p.retriesForgotten(first)
	var previous record
	if knownID {
		switch previous, err = t.byID(ctx, p.ID); {
		case errors.Is(err, errNoRecord):
			err = errLostEntry
		case err == nil && !previous.allowsAttempt():
			return admission{kind: retry, record: previous}, nil
		}
	}
	if err != nil {
		return admission{}, err
	}

	a, err := o.screen(ctx, t, p)
	if err != nil || a.kind != fresh {
		return a, err
	}
	if err := cmp.Or(o.checkWritable(ctx, t), checkDurable(ctx, tx)); err != nil {
		return admission{}, err
	}
	if knownID {
		if err := t.exec(ctx, deleteEntry, previous.seq); err != nil {
			return admission{}, err
		}
	}
	e := record{chat: p.Chat, id: p.ID, aliases: p.aliases}.withTicket(begun.AsStopped())
	if e, err = t.insert(ctx, e, first.Command.Caller, p.digests); err != nil {
		return admission{}, err
	}
	for _, earlier := range a.others {
		if err := t.fenceOff(ctx, earlier, e); err != nil {
			return admission{}, err
		}
	}
	if !knownID && p.Effect != nil {
		err = runEffect(ctx, tx, p.Effect, e)
	}
	return admission{kind: fresh, record: e}, err
}

// addUnnamedChat prepares a store for its first request without a chat.
func (o *Outbox) addUnnamedChat(ctx context.Context) error {
	err := o.store.PutChat(ctx, unnamed)
	if errors.Is(err, receipt.ErrInvalid) {
		err = invalid("Request.Chat is empty, but this store's entries belong to the host's chats: name a row of its ChatTable")
	}
	return explain(err)
}

func runEffect(ctx context.Context, tx *sql.Tx, effect func(*sql.Tx) error, e record) error {
	if err := effect(tx); err != nil {
		return foreignError{"the effect failed, so this call sent nothing", err}
	}
	if survived, err := (tables{tx}).ask(ctx, selectHasEntry, e.seq); survived || err != nil {
		return err
	}
	return errEffectDeleted
}
