package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/confirm/sendtool"
	"github.com/sendproof/sendproof/receipt"
)

const (
	sendName = "send_message"

	// sendLimit stops a send and its check before a client that ignores progress gives
	// up, at 60 s, so that the model still gets an id for send_status.
	sendLimit = 50 * time.Second
)

type sendArgs struct {
	conversationArgs
	Text    string   `json:"text,omitempty"`
	Files   []string `json:"files,omitempty" jsonschema:"absolute paths of files to attach"`
	Service string   `json:"service,omitempty" jsonschema:"iMessage, SMS or RCS; leave it out unless the person names one"`
}

func (a sendArgs) input() sendtool.Input {
	return sendtool.Input{To: cmp.Or(a.To, a.Chat), Group: a.Group, Text: a.Text, Files: a.Files, Service: a.Service}
}

func (m *messages) sendTool() tool[sendArgs, report] {
	return tool[sendArgs, report]{
		name: sendName, title: "Send a message",
		description: "Send a text, files or both through Apple Messages to one person or group, and check what became of it. " +
			"The person is asked first. If a call ends without a result, use " + statusName + " and do not call again. " + confirm.Guidance,
		describe: m.describeSend, run: m.send, failed: m.sendFailed,
		outcome: func(r report) confirm.Outcome { return r.entry.Result.Status.Outcome() },
	}
}

func (m *messages) describeSend(ctx context.Context, a sendArgs) (approval.Action, error) {
	if err := m.checkSending(ctx, a); err != nil {
		return approval.Action{}, err
	}
	action, err := m.sending.Send().Describe(a.input())
	return action, blameInput(err)
}

// checkSending comes before any look at a file, so that its refusals tell nothing of one.
func (m *messages) checkSending(ctx context.Context, all ...sendArgs) error {
	for i, a := range all {
		if err := a.checkOne(); err != nil && len(all) > 1 {
			return refuse(codeInvalidInput, fmt.Sprintf("messages[%d]: %v", i, err))
		} else if err != nil {
			return err
		}
	}
	return m.maySend(ctx)
}

// blameInput gives a code to the refusals of package sendtool that have no other cause.
func blameInput(err error) error {
	if err == nil || refusalFor(err).Code != codeFailed || errors.Is(err, receipt.ErrUnreadable) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return refuse(codeInvalidInput, err.Error())
}

func (m *messages) send(ctx context.Context, c approval.Call, a sendArgs) (report, error) {
	limited, cancel := context.WithTimeout(ctx, sendLimit)
	defer cancel()
	entry, err := m.sending.Send().Run(limited, c, a.input())
	r := m.reportOf(ctx, entry)
	switch {
	case err == nil:
		return r, nil
	case entry.Result.SafeToRetry() && c.Approved.Repeats == "":
		r.Cause, r.refused = err.Error(), true
		return r, nil
	}
	return report{}, refusalFor(err)
}

// sendFailed also tells what became of an earlier send of the same message.
func (m *messages) sendFailed(ctx context.Context, a sendArgs, err error) reply {
	answer := replyToSendError(err, a)
	r, ok := answer.(*refusal)
	if !ok {
		return answer
	}
	// The refusal stands without the earlier send, whatever goes wrong here.
	forms, _ := m.formsOf(ctx, a)
	for _, msg := range forms {
		if repeat, ok := errors.AsType[*outbox.RepeatError](m.outbox.CheckRepeat(ctx, msg)); ok {
			r.Earlier = &repeat.Earlier
			r.Summary += " What became of the earlier one: " + repeat.Earlier.Result.Summary()
			break
		}
	}
	return r
}

// formsOf returns the messages by which to look for a send: one for each address of its
// recipient. The search goes by the files' names, so their paths stay as typed.
func (m *messages) formsOf(ctx context.Context, a sendArgs) ([]confirm.Message, error) {
	if err := a.checkOne(); err != nil {
		return nil, err
	}
	r, err := m.Recipient(ctx, a.typed())
	if err != nil {
		return nil, err
	}
	others, _ := m.OtherAddresses(ctx, r.To) // there are none while Contacts cannot be read
	return each(append([]string{r.To}, others...), func(to string) confirm.Message {
		return confirm.Message{To: to, Group: r.Group, Text: a.Text, Files: a.Files}
	}), nil
}

// replyToSendError says that nothing was sent only if the error proves it. Any other,
// such as a timeout or a panic, may have come after a message went out.
func replyToSendError(err error, messages ...sendArgs) reply {
	if errors.Is(err, errTooLongForDialog) && slices.ContainsFunc(messages, func(a sendArgs) bool { return len(a.Files) > 0 }) {
		err = errUndisclosed // it would not have got that far with a missing file
	}
	_, refused := errors.AsType[*refusal](err)
	gateErr, stopped := errors.AsType[*approval.Error](err)
	if !refused && (!stopped || gateErr.Code == approval.ErrExecutorTimeout) {
		return report{entry: outbox.Entry{Result: confirm.Result{Status: confirm.Unconfirmed, Reason: confirm.CheckStopped}}}
	}
	r := refusalFor(err)
	return refuse(r.Code, strings.TrimSuffix(r.Summary, ".")+". Nothing was sent by this call.")
}
