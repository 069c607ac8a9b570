package main

import (
	"context"
	"errors"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/receipt"
)

const statusName = "send_status"

// Without an ID a send is named by one part alone. With several, the outbox could
// answer with a send that had only some, and vouch for parts that never left.
type statusArgs struct {
	ID    string `json:"id,omitempty" jsonschema:"from the result of send_message"`
	To    string `json:"to,omitempty" jsonschema:"without an id: the recipient"`
	Group string `json:"group,omitempty" jsonschema:"instead of to"`
	Text  string `json:"text,omitempty" jsonschema:"without an id: the text that was sent"`
	File  string `json:"file,omitempty" jsonschema:"instead of text: one file that was sent"`
}

func (m messages) statusTool() tool[statusArgs, report] {
	return tool[statusArgs, report]{
		name: statusName, title: "Check a send again",
		description: "Look again at what became of a message from " + sendName + ", and when it was read. This never sends. " +
			"Give its id or, if the call was cut off before you got one, the recipient and the text. " +
			onlyMessages + "\n\n" + confirm.Guidance,
		ungated: "it tells only the status of what the model itself has sent",
		run:     m.status,
	}
}

func (m messages) status(ctx context.Context, _ approval.Call, a statusArgs) (report, error) {
	if a.ID == "" {
		return m.latest(ctx, a)
	}
	entry, err := m.recheck(ctx, a.ID)
	if err != nil {
		return report{}, err
	}
	return reportOf(entry), nil
}

func (m messages) recheck(ctx context.Context, id string) (outbox.Entry, error) {
	entry, err := m.outbox.Recheck(ctx, outboxChat, id)
	switch {
	case errors.Is(err, receipt.ErrAbsent), errors.Is(err, receipt.ErrInvalid):
		return entry, refuse(codeUnknownSend, "No send with this id is on record. Give the id from a result of "+sendName+".")
	case entry.Result.Status == "":
		return entry, err
	}
	return entry, nil // what was found is true even if it could not be stored
}

func (m messages) latest(ctx context.Context, a statusArgs) (report, error) {
	send := sendArgs{To: a.To, Group: a.Group, Text: a.Text}
	if a.File != "" {
		send.Files = []string{a.File}
	}
	if a.Text != "" && a.File != "" || validate(send.message()) != nil {
		return report{}, refuse(codeInvalidInput, "Give the id of a send, or else its recipient with either its text or one file.")
	}
	err := m.outbox.CheckRepeat(ctx, send.message())
	repeat, found := errors.AsType[*outbox.RepeatError](err)
	if err != nil && !found {
		return report{}, err
	}
	if !found || !repeat.Exact {
		return report{}, refuse(codeUnknownSend, "No such send is on record. That is no proof that nothing went out: without its id, "+
			"a send is found only while a repeat of it would be refused, which may be as little as 10 minutes. Ask the person to look in Messages.")
	}
	entry, err := m.recheck(ctx, repeat.Earlier.ID) // for a read receipt
	if err != nil {
		return report{}, err
	}
	r := reportOf(entry)
	r.Summary = "This is the latest such send on record, which may be from an earlier call. " + r.Summary
	return r, nil
}
