package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
)

const (
	sendName = "send_message"

	// patience lets a check see an iMessage fail, which can take over 20 s.
	patience = 30 * time.Second

	// sendLimit stops a send and its check before a client gives up, at 60 s, so
	// that the model still gets an id for send_status.
	sendLimit = 50 * time.Second
)

type sendArgs struct {
	To      string   `json:"to,omitempty" jsonschema:"a phone number, best with + and its country code, or an email address; not a name"`
	Group   string   `json:"group,omitempty" jsonschema:"instead of to: a group's guid, from list_message_chats"`
	Text    string   `json:"text,omitempty"`
	Files   []string `json:"files,omitempty" jsonschema:"absolute paths of files to attach; the person is asked each time"`
	Service string   `json:"service,omitempty" jsonschema:"iMessage, SMS or RCS; leave it out unless the person names one, and the one that last worked is used"`
}

func (a sendArgs) message() confirm.Message {
	var files cli.Files
	for _, path := range a.Files {
		_ = files.Set(path) // without a home folder, ~/ gives an empty path, which validate refuses
	}
	return confirm.Message{To: a.To, Group: a.Group, Text: a.Text, Files: files, Service: strings.TrimSpace(a.Service)}
}

func (m messages) sendTool() tool[sendArgs, report] {
	return tool[sendArgs, report]{
		name: sendName, title: "Send a message",
		description: "Send a text, files or both to one person or one group, and check what became of it. " +
			"The person is asked first. If a call ends without a result, use " + statusName + " and do not call again. " +
			onlyMessages + "\n\n" + confirm.Guidance,
		describe: m.describeSend, run: m.send, failed: m.sendFailed,
		outcome: func(r report) confirm.Outcome { return r.Status.Outcome() },
	}
}

// describeSend refuses a send that cannot work, that could reach the wrong
// person, or that could never be confirmed because the history cannot be read.
func (m messages) describeSend(ctx context.Context, a sendArgs) (approval.Action, error) {
	msg := a.message()
	if err := validate(msg); err != nil {
		return approval.Action{}, err
	}
	if err := checkFiles(msg.Files); err != nil {
		return approval.Action{}, err
	}
	facts, err := m.recipientFacts(ctx, msg)
	if err != nil {
		return approval.Action{}, err
	}
	if err := m.mayControl(ctx); err != nil {
		return approval.Action{}, err
	}
	earlier, err := m.recent(ctx, msg)
	action, factsAt := approval.SendMessage(msg, false), 0
	if earlier != nil {
		action, factsAt = approval.RepeatMessage(msg, earlier.ID, earlier.Result.Status), 1 // after the earlier message's status
	}
	// The facts come early, where a long text cannot push them out of sight.
	action.Preview = slices.Insert(action.Preview, factsAt, facts...)
	return action, err
}

func validate(m confirm.Message) error {
	switch {
	case (m.To == "") == (m.Group == ""):
		return refuse(codeInvalidInput, "Give either to or group.")
	case m.Text == "" && len(m.Files) == 0:
		return refuse(codeInvalidInput, "Give text, files or both.")
	}
	if _, err := confirm.NewTicket(m, 0, time.Now()); err != nil {
		return badArgument(err)
	}
	return nil
}

func checkFiles(paths []string) error {
	for i, path := range paths {
		var problem string
		switch info, err := os.Stat(path); {
		case errors.Is(err, fs.ErrPermission):
			problem = "is in a folder that this server may not read"
		case err != nil:
			problem = "does not exist"
		case info.IsDir():
			problem = "is a folder"
		case !info.Mode().IsRegular():
			problem = "is not an ordinary file"
		default:
			continue
		}
		return refuse(codeInvalidInput, fmt.Sprintf("The path in files[%d] %s: give the absolute path of a file.", i, problem))
	}
	return nil
}

// recipientFacts returns what the person cannot tell from the arguments: who is
// in a group, or that a message will not go as an iMessage.
func (m messages) recipientFacts(ctx context.Context, msg confirm.Message) ([]approval.Field, error) {
	route, err := m.history.Route(ctx, msg) // which refuses an unknown service
	if err != nil {
		return nil, err
	}
	switch chat, err := m.history.Resolve(ctx, reader.Target{To: msg.To, Group: msg.Group}); {
	case msg.Group != "":
		return chatFacts(chat), err // a script cannot start a group
	case err != nil && !errors.Is(err, reader.ErrNoChat):
		return nil, err
	case msg.Service == "" && route.Service != "iMessage":
		return []approval.Field{{Label: "Service", Value: route.Service + ", chosen from earlier messages to this number"}}, nil
	}
	return nil, nil
}

// recent returns the send that msg would repeat, checked again, or nil.
func (m messages) recent(ctx context.Context, msg confirm.Message) (*outbox.Entry, error) {
	err := m.outbox.CheckRepeat(ctx, msg)
	if repeat, ok := errors.AsType[*outbox.RepeatError](err); ok {
		return &repeat.Earlier, nil
	}
	return nil, err
}

func (m messages) send(ctx context.Context, c approval.Call, a sendArgs) (report, error) {
	ctx, cancel := context.WithTimeout(ctx, sendLimit)
	defer cancel()
	mark, err := m.history.Mark(ctx)
	if err != nil {
		return report{}, refusalFor(err)
	}
	entry, err := m.outbox.Send(ctx, outbox.Request{
		Chat: outboxChat, Caller: c.Chat, ID: c.ID, Message: a.message(),
		Repeats: c.Approved.Repeats, Shown: c.Approved.Shown,
		Effect: m.marks.put(c.ID, mark),
	})
	r := reportOf(entry)
	switch {
	case err == nil:
		return r, nil
	case r.SafeToRetry && c.Approved.Repeats == "":
		r.Cause, r.refused = plainWords(err), true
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
	if validate(a.message()) != nil { // so no earlier call can have sent it
		return r
	}
	if earlier, _ := m.recent(ctx, a.message()); earlier != nil { // the refusal stands without it
		r.Earlier = new(reportOf(*earlier))
		r.Summary += " What became of the earlier one: " + r.Earlier.Summary
	}
	return r
}
