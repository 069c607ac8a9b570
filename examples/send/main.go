// Send sends one message through Apple Messages, at most once, and tells what
// became of it. It needs a Mac. Run it with -h for its usage.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/applescript"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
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
	entry, err := c.send(ctx, o)
	return c.report(o, entry, err)
}

func (c command) send(ctx context.Context, o options) (outbox.Entry, error) {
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
	history := reader.New(o.history)
	defer history.Close()

	checker := &confirm.Checker{History: history, Clock: c.clock, Patience: 30 * time.Second}
	if c.terminal {
		checker.Progress = func(_ context.Context, r confirm.Result) { fmt.Fprintln(c.stderr, r.Summary()) }
	}
	sender := applescript.Sender{Router: history, Timeout: o.timeout}
	box, err := outbox.New(ctx, store, checker, sender.Send, outbox.Options{})
	if err != nil {
		return outbox.Entry{}, err
	}
	return box.Send(ctx, o.request)
}
