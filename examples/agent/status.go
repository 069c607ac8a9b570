package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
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
		description: "Look again at what became of a message from " + sendName + ". This never sends. " +
			"Give its id or, if the call was cut off before you got one, the recipient and the text.\n\n" + confirm.Guidance,
		ungated: "it tells only the status of what the model itself has sent",
		run:     m.status,
	}
}

func (m messages) status(ctx context.Context, _ approval.Call, in input[statusArgs]) (report, error) {
	a := in.Arguments
	if a.ID == "" {
		return m.latest(ctx, a)
	}
	entry, err := m.outbox.Recheck(ctx, outboxChat, a.ID)
	switch {
	case errors.Is(err, receipt.ErrAbsent):
		return report{}, unknownSend()
	case entry.Result.Status == "":
		return report{}, err
	}
	return reportOf(entry), nil // what was found is true even if it could not be stored
}

func (m messages) latest(ctx context.Context, a statusArgs) (report, error) {
	msg := confirm.Message{To: a.To, Group: a.Group, Text: a.Text}
	if a.File != "" {
		msg.Files = []string{a.File}
	}
	if a.Text != "" && a.File != "" || validate(msg) != nil {
		return report{}, refuse(codeInvalidInput, "Give the id of a send, or else its recipient with either its text or one file.")
	}
	r, err := m.recent(ctx, msg)
	if r == nil {
		return report{}, cmp.Or(err, unknownSend())
	}
	r.Summary = "This is the latest such send on record, which may be from an earlier call. " + r.Summary
	return *r, nil
}

func unknownSend() error {
	return refuse(codeUnknownSend, "No such send is on record. That is no proof that nothing went out: without its id, "+
		"a send is found only for 10 minutes after its outcome is known. Ask the person to look in Messages.")
}
