// Package sendtool is the send as a tool for a model. It finds who is meant, shows
// the person a card, and sends through an outbox, so that a retry gets the first
// answer.
//
// Register [Tools.Send] and [Tools.Batch] with an [approval.Broker], and put
// [confirm.Guidance] in their descriptions.
package sendtool

import (
	"context"
	"errors"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
)

const (
	// describeLimit bounds the lookups before a card.
	describeLimit = 30 * time.Second

	// sendLimit ends the sending and checking well within the Gate's 120 s, after
	// which the caller would get no result.
	sendLimit = 100 * time.Second
)

// A Directory tells whom a name, an address or a group's GUID stands for, and
// never guesses. A *contacts.Book is one.
//
// A name may lead to another of the person's addresses by the time of a retry. To have
// that taken as a repeat, a Directory also has this method, as a Book does:
//
//	OtherAddresses(ctx context.Context, address string) ([]string, error)
type Directory interface {
	Recipient(ctx context.Context, typed string) (confirm.Recipient, error)
}

// A Router tells how a message would go. A *reader.Reader is one.
type Router interface {
	Route(context.Context, confirm.Message) (confirm.Route, error)
}

// Tools makes the tools that send. Outbox is required.
type Tools struct {
	Outbox    *outbox.Outbox
	Directory Directory // nil: addresses and groups' GUIDs only
	Chat      string    // the outbox's chat for the entries; empty: none

	// Router, if set, should be the sender's. A card then says if a message to a person
	// will not go by iMessage. Its error refuses the call before any card, so nothing
	// is sent that could not be checked, or to a number that matches two.
	Router Router
}

// Input is one message, as a model writes it.
type Input struct {
	To      string   `json:"to,omitempty"`    // a name, an address, or a group's name or GUID
	Group   string   `json:"group,omitempty"` // or only a group's GUID
	Text    string   `json:"text,omitempty"`
	Files   []string `json:"files,omitempty"`   // paths; a leading ~/ is the home folder
	Service string   `json:"service,omitempty"` // iMessage, SMS or RCS; empty: the sender chooses
}

var errNotApproved = errors.New("sendtool: the call was not approved, so nothing was sent: make it through a Gate, and leave Ungated empty")

// Send returns the tool "send_message".
//
// The message goes to the address that its card showed, whatever the Directory says
// later. A grant is for that address. No grant covers a repeat, a message with files,
// or one to a recipient with an unconfirmed entry that still guards.
//
// What cannot work is refused before any card, as [approval.ErrPolicyDenied], which
// wraps the cause. If the call has files, one wording covers an unusable file, an
// unknown recipient and a card that is too long, so that a model cannot learn unseen
// whether a path exists: see [ErrUndisclosed].
//
// A retry under the same call ID gets the entry, checked again, with no card. If
// the first call never reached the outbox, that entry is not_sent.
func (t Tools) Send() approval.Tool[Input, outbox.Entry] {
	return approval.Tool[Input, outbox.Entry]{
		Name:         "send_message",
		Describe:     t.describeSend,
		DescribeOnce: true,
		AllowNull:    true,
		Run:          t.send,
		Replay:       t.replay,
		Outcome:      func(e outbox.Entry) confirm.Outcome { return e.Result.Status.Outcome() },
	}
}

func (t Tools) describeSend(in Input) (approval.Action, error) {
	return t.describe([]Input{in}, func(drafts []draft) (approval.Action, error) { return drafts[0].card(), nil })
}

func (t Tools) send(ctx context.Context, c approval.Call, in Input) (outbox.Entry, error) {
	if c.Approved.Resource == "" {
		return outbox.Entry{}, errNotApproved
	}
	m, err := in.messageTo(c.Approved.Resource)
	if err != nil {
		return outbox.Entry{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, sendLimit)
	defer cancel()
	return t.Outbox.Send(ctx, outbox.Request{
		Chat: t.Chat, Caller: c.Chat, ID: c.ID, Message: m,
		Repeats: c.Approved.Repeats, Shown: c.Approved.Shown,
	})
}
