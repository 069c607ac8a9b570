package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/reader"
)

const sendName = "send_message"

type sendArgs struct {
	To      string   `json:"to,omitempty" jsonschema:"a phone number, best with + and its country code, or an email address; not a name"`
	Group   string   `json:"group,omitempty" jsonschema:"instead of to: a group's guid, from list_message_chats"`
	Text    string   `json:"text,omitempty"`
	Files   []string `json:"files,omitempty" jsonschema:"absolute paths of files to attach"`
	Service string   `json:"service,omitempty" jsonschema:"iMessage, SMS or RCS; leave it out unless the person names one"`
}

func (a sendArgs) message() confirm.Message {
	return confirm.Message{To: a.To, Group: a.Group, Text: a.Text, Files: a.Files, Service: a.Service}
}

func (m messages) sendTool() tool[sendArgs, report] {
	return tool[sendArgs, report]{
		name: sendName, title: "Send a message",
		description: "Send a text, files or both through Apple Messages, to one person or one group, and check what became of it. " +
			"The person is asked first. If a call ends without a result, use " + statusName + " and do not call again.\n\n" + confirm.Guidance,
		find: m.sendFacts, describe: describeSend, run: m.send, failed: m.sendFailed,
		outcome: func(r report) confirm.Outcome { return r.Status.Outcome() },
	}
}

func validate(m confirm.Message) error {
	if _, err := confirm.NewTicket(m, 0, time.Now()); err != nil {
		return refuse(codeInvalidInput, err.Error())
	}
	return nil
}

// sendFacts also refuses a send that could reach the wrong person, or that could
// never be confirmed because the history cannot be read.
func (m messages) sendFacts(ctx context.Context, a sendArgs) (f facts, err error) {
	if validate(a.message()) != nil {
		return f, nil
	}
	chat, err := m.history.Resolve(ctx, reader.Target{To: a.To, Group: a.Group})
	if err != nil && !errors.Is(err, reader.ErrNoChat) {
		return f, err
	}
	if a.Group != "" {
		f = groupFacts(chat)
	}
	earlier, err := m.recent(ctx, a.message())
	if earlier != nil {
		f.Repeats, f.Earlier = earlier.ID, earlier.Status
	}
	return f, err
}

// recent returns the send that msg would repeat, checked again, or nil.
func (m messages) recent(ctx context.Context, msg confirm.Message) (*report, error) {
	err := m.outbox.CheckRepeat(ctx, msg)
	if repeat, ok := errors.AsType[*outbox.RepeatError](err); ok {
		return new(reportOf(repeat.Earlier)), nil
	}
	return nil, err
}

// describeSend calls the send a repeat exactly when send would ask the outbox
// for one. No grant covers such a card, so only the person's answer to it can.
func describeSend(in input[sendArgs]) (approval.Action, error) {
	msg := in.Arguments.message()
	return in.Facts.addTo(approval.SendMessage(msg, in.Facts.Repeats != "")), validate(msg)
}

func (m messages) send(ctx context.Context, c approval.Call, in input[sendArgs]) (report, error) {
	entry, err := m.outbox.Send(ctx, outbox.Request{
		Chat: outboxChat, Caller: c.Chat, ID: c.ID,
		Message: in.Arguments.message(), Repeats: in.Facts.Repeats,
	})
	r := reportOf(entry)
	switch {
	case err == nil:
		return r, nil
	case r.SafeToRetry && in.Facts.Repeats == "":
		r.Cause, r.refused = err.Error(), true
		return r, nil
	}
	return report{}, refusalFor(err)
}

// sendFailed says that nothing was sent only if the error proves it. Any other,
// such as a timeout or a panic, may have come after the message went out.
func (m messages) sendFailed(ctx context.Context, a sendArgs, err error) reply {
	_, refused := errors.AsType[*refusal](err)
	gateErr, stopped := errors.AsType[*approval.Error](err)
	if !refused && (!stopped || gateErr.Code == approval.ErrExecutorTimeout) {
		return reportOf(outbox.Entry{Result: confirm.Result{Status: confirm.Unconfirmed, Reason: confirm.CheckStopped}})
	}
	r := refusalFor(err)
	r.Summary = strings.TrimSuffix(r.Summary, ".") + ". Nothing was sent by this call."
	if r.Earlier, _ = m.recent(ctx, a.message()); r.Earlier != nil { // the refusal stands without it
		r.Summary += " What became of the earlier one: " + r.Earlier.Summary
	}
	return r
}
