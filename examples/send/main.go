// Send sends one message through Apple Messages, at most once, and tells what
// became of it. It needs a Mac. Run it with -h for its usage.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/applescript"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
	"github.com/sendproof/sendproof/receipt"
)

// A command line has no conversations, so all entries belong to one chat.
const chat = "send"

// A command is one run's surroundings.
type command struct {
	stdout, stderr io.Writer
	terminal       bool          // somebody is watching stderr
	clock          confirm.Clock // nil: the computer's
}

func main() {
	info, err := os.Stderr.Stat()
	c := command{stdout: os.Stdout, stderr: os.Stderr, terminal: err == nil && info.Mode()&os.ModeCharDevice != 0}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	exit := c.run(ctx, os.Args[1:])
	stop()
	os.Exit(int(exit))
}

func (c command) run(ctx context.Context, args []string) cli.Exit {
	o, err := parse(args, c.stderr)
	if err != nil {
		return cli.ParseExit(err)
	}
	history := reader.New(o.history)
	defer history.Close()
	book := contacts.New(o.contacts, history)
	defer book.Close()

	entry, err := c.send(ctx, o, history, book)
	exit := c.report(o, entry, err)
	if o.wait > 0 && err == nil {
		c.printReplies(ctx, o, history, book, entry.Result.Ticket)
	}
	return exit
}

func (c command) send(ctx context.Context, o options, history *reader.Reader, book *contacts.Book) (outbox.Entry, error) {
	if _, err := exec.LookPath("osascript"); err != nil {
		return outbox.Entry{}, errors.New("there is no osascript on PATH: sending needs a Mac. To see the library work without one, try: go run ./examples/demo")
	}
	if err := os.MkdirAll(filepath.Dir(o.store), 0o700); err != nil {
		return outbox.Entry{}, fmt.Errorf("%w: give another -store", err)
	}
	store, err := receipt.Open(ctx, o.store)
	if err != nil {
		return outbox.Entry{}, err
	}
	defer store.Close()
	if err := store.PutChat(ctx, chat); err != nil {
		return outbox.Entry{}, err
	}

	checker := &confirm.Checker{History: history, Clock: c.clock, Patience: 30 * time.Second}
	if c.terminal {
		checker.Progress = func(_ context.Context, r confirm.Result) { fmt.Fprintln(c.stderr, r.Summary()) }
	}
	sender := applescript.Sender{Router: history, Timeout: o.timeout}
	box, err := outbox.New(ctx, store, checker, sender.Send, outbox.Options{})
	if err != nil {
		return outbox.Entry{}, err
	}
	to, err := recipientOf(ctx, o.request, book, box)
	if err != nil {
		refused := outbox.Entry{ID: o.request.ID}
		if _, err := box.Recheck(ctx, chat, o.request.ID); errors.Is(err, receipt.ErrAbsent) { // no earlier run sent it either
			refused.Result.Status = confirm.NotSent
		}
		return refused, cli.WithChoices(err)
	}
	if to.Name != "" || to.Members != nil {
		fmt.Fprintln(c.stderr, "To:", cli.Describe(to))
	}
	o.request.Message.To, o.request.Message.Group = to.To, to.Group
	return box.Send(ctx, o.request)
}

// recipientOf looks up a request's name. An address or a GUID stays as it was typed.
func recipientOf(ctx context.Context, r outbox.Request, book *contacts.Book, box *outbox.Outbox) (confirm.Recipient, error) {
	m := r.Message
	to, err := book.Recipient(ctx, cmp.Or(m.To, m.Group))
	if _, parseErr := handle.Parse(m.To); parseErr == nil || m.Group != "" {
		to.To, to.Group = m.To, m.Group
		if _, alsoAName := errors.AsType[*contacts.AmbiguousError](err); !alsoAName || m.Group != "" {
			err = nil // the outbox says what is wrong with it, if anything
		}
		return to, err
	}
	// Since the first run, an answer may have made another of the person's addresses the best.
	if first, _ := box.Recheck(ctx, r.Chat, r.ID); err == nil && first.To != "" {
		if others, _ := book.OtherAddresses(ctx, to.To); slices.Contains(others, first.To) {
			to.To = first.To
		}
	}
	return to, err
}
