package main

import (
	"context"
	"errors"
	"slices"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/receipt"
)

const statusName = "send_status"

type statusArgs struct {
	ID string `json:"id,omitempty" jsonschema:"from the result of a send"`
	conversationArgs
	Text string `json:"text,omitempty" jsonschema:"the exact text that was sent"`
	File string `json:"file,omitempty" jsonschema:"instead of text: one file that was sent"`
}

func (m *messages) statusTool() tool[statusArgs, report] {
	return tool[statusArgs, report]{
		name: statusName, title: "Check a send again",
		description: "Look again at what became of a message that you sent, and when it was read. This never sends. " +
			"Give its id or, if the call was cut off before you got one, the recipient and the text.",
		ungated: "it tells only the status of what the model itself has sent",
		run:     m.status,
	}
}

func (m *messages) status(ctx context.Context, _ approval.Call, a statusArgs) (report, error) {
	if a.ID == "" {
		return m.latest(ctx, a)
	}
	entry, err := m.recheck(ctx, a.ID)
	return m.reportOf(ctx, entry), err
}

func (m *messages) recheck(ctx context.Context, id string) (outbox.Entry, error) {
	entry, err := m.outbox.Recheck(ctx, outboxChat, id)
	switch {
	case errors.Is(err, receipt.ErrAbsent), errors.Is(err, receipt.ErrInvalid):
		return entry, refuse(codeUnknownSend, "No send with this id is on record. Give the id from a result of "+sendName+".")
	case entry.Result.Status == "":
		return entry, err
	}
	return entry, nil // what was found is true even if it could not be stored
}

func (m *messages) latest(ctx context.Context, a statusArgs) (report, error) {
	if a.checkOne() != nil || (a.Text == "") == (a.File == "") {
		return report{}, refuse(codeInvalidInput, "Give the id of a send, or else its recipient with either its text or one file.")
	}
	forms, err := m.formsOf(ctx, sendArgs{conversationArgs: a.conversationArgs, Text: a.Text, Files: nonEmpty(a.File)})
	if err != nil && !errors.Is(err, reader.ErrNoChat) { // without a card, the model does not learn which chats there are
		return report{}, err
	}
	var entries []outbox.Entry
	for _, msg := range forms {
		if entry, err := m.outbox.Find(ctx, msg); entry.Result.Status != "" {
			entries = append(entries, entry)
		} else if !errors.Is(err, receipt.ErrAbsent) {
			return report{}, blameInput(err)
		}
	}
	if len(entries) == 0 {
		return report{}, refuse(codeUnknownSend, "No send of exactly that to this recipient is on record as having gone out. "+
			"One in other words, or to another address, may have, and a call that is still open may yet send it: "+
			"ask the person to look in Messages.")
	}
	entry := slices.MaxFunc(entries, func(a, b outbox.Entry) int { return a.Started.Compare(b.Started) })
	r := m.reportOf(ctx, entry)
	r.Note = "This is the latest such send on record, which may be from an earlier call. It began at " + entry.Started.Format("2006-01-02 15:04 MST") + "."
	return r, nil
}
