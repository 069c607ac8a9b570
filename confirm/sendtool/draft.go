package sendtool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/internal/chatdb"
)

// A draft is a message that can be sent, with all that its card tells.
type draft struct {
	recipient confirm.Recipient
	message   confirm.Message
	routedBy  string // the service that the history chooses, if that is not iMessage
	outbox.Outlook
}

// describe returns the card for some inputs, or why they cannot all be sent.
//
// What the disk holds is looked at last. So the only refusal that depends on it is
// the discreet one, which an unknown recipient gets too.
func (t Tools) describe(inputs []Input, card func([]draft) (approval.Action, error)) (approval.Action, error) {
	if t.Outbox == nil {
		return approval.Action{}, errors.New("the tool has no Outbox: set Tools.Outbox")
	}
	ctx, cancel := context.WithTimeout(context.Background(), describeLimit)
	defer cancel()
	// refuse hides the cause if there are files, and tells the Gate that there are.
	refuse := func(err error) (a approval.Action, _ error) {
		for _, in := range inputs {
			a.Files = append(a.Files, in.Files...)
		}
		if len(a.Files) > 0 {
			err = discreetError{err}
		}
		return a, err
	}
	at := func(i int, err error) error {
		if len(inputs) == 1 {
			return err
		}
		return fmt.Errorf("messages[%d]: %w", i, err)
	}

	for i, in := range inputs {
		if err := in.check(); err != nil {
			return approval.Action{}, at(i, err)
		}
	}
	drafts := make([]draft, len(inputs))
	for i, in := range inputs {
		var err error
		if drafts[i], err = t.draft(ctx, in); err != nil {
			return refuse(at(i, err))
		}
		if drafts[i].routedBy, err = t.routedBy(ctx, drafts[i].message); err != nil {
			return approval.Action{}, at(i, err)
		}
	}
	if err := t.foresee(ctx, drafts); err != nil {
		return approval.Action{}, err
	}
	action, err := card(drafts)
	if err != nil {
		return approval.Action{}, err
	}
	if len(action.Files) > 0 { // it will need a card, whatever was granted
		if err := cmp.Or(checkFiles(action.Files), action.CheckSize()); err != nil {
			return refuse(err)
		}
	}
	return action, nil
}

// check refuses what is wrong with an input, whoever it is for.
func (in Input) check() error {
	const anybody = "nobody@example.com"
	if _, err := in.typed(); err != nil {
		return err
	}
	_, err := in.messageTo(anybody)
	return err
}

// draft finds the recipient of an input, and leaves the Outlook empty.
func (t Tools) draft(ctx context.Context, in Input) (d draft, err error) {
	typed, err := in.typed()
	if err != nil {
		return d, err
	}
	if d.recipient, err = t.recipient(ctx, typed); err != nil {
		return d, err
	}
	if r := d.recipient; (r.To == "") == (r.Group == "") || isGroup(r.To) || r.Group != "" && !isGroup(r.Group) {
		return d, errors.New("the Directory did not give one address or one group's GUID")
	}
	d.message, err = in.messageTo(d.address())
	return d, err
}

func (d draft) address() string { return cmp.Or(d.recipient.To, d.recipient.Group) }

func (t Tools) recipient(ctx context.Context, typed string) (confirm.Recipient, error) {
	switch {
	case t.Directory != nil:
		return t.Directory.Recipient(ctx, typed)
	case isGroup(typed):
		return confirm.Recipient{Group: typed}, nil
	}
	if _, err := handle.Parse(typed); err != nil {
		return confirm.Recipient{}, fmt.Errorf("names cannot be looked up here, and the recipient is no address: %w", err)
	}
	return confirm.Recipient{To: typed}, nil
}

func (t Tools) routedBy(ctx context.Context, m confirm.Message) (string, error) {
	if t.Router == nil {
		return "", nil
	}
	route, err := t.Router.Route(ctx, m)
	if err != nil || m.Service != "" || m.Group != "" || route.Service == chatdb.IMessage {
		return "", err
	}
	return route.Service, nil
}

func checkFiles(paths []string) error {
	for _, path := range paths {
		// Opening a pipe would block, so look first.
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			return errors.New("a path leads to a folder, or to something else that is no ordinary file")
		}
		var f *os.File
		if err == nil {
			f, err = os.Open(path)
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok { // which would put the path in a log
			return fmt.Errorf("a file cannot be read: %w", pathErr.Err)
		} else if err != nil {
			return err
		}
		f.Close()
	}
	return nil
}

// ErrUndisclosed is wrapped, beside its cause, by the refusal of a call with files
// whose cause the model must not learn. A host that turns causes into codes for the
// model should test for this first.
var ErrUndisclosed = errors.New("a recipient is unknown or ambiguous, a file is missing or unreadable, " +
	"or the message is too long to show: check each with the person")

// A discreetError has the same words whatever its cause.
type discreetError struct{ cause error }

func (discreetError) Error() string     { return ErrUndisclosed.Error() }
func (e discreetError) Unwrap() []error { return []error{ErrUndisclosed, e.cause} }
