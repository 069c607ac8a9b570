// Package applescript sends through Apple Messages with osascript. It is meant
// to be copied into a host, and needs only the library's public packages.
//
// The script has not been run on a Mac. The README of examples/send has a
// five-minute check for someone who has one.
package applescript

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/handle"
)

//go:embed send.applescript
var script string

const program = "osascript"

// DefaultTimeout is how long osascript may take, unless told otherwise.
const DefaultTimeout = time.Minute

// A Sender hands messages to Messages. The zero value is ready to use, and is
// safe for concurrent use.
type Sender struct {
	// Timeout is when osascript is killed; default [DefaultTimeout]. The
	// message may go out all the same.
	Timeout time.Duration

	// StageDir is where files are copied before they are sent, because Messages
	// fails on those that it may not read, and only after it has said OK. The
	// default is ~/Library/Messages/sendproof, which needs Full Disk Access.
	// Each send of a file removes the copies that are over a day old.
	StageDir string
}

// Available returns an error if there is no osascript to run.
func Available() error {
	if _, err := exec.LookPath(program); err != nil {
		return errors.New("there is no osascript on PATH: sending needs a Mac")
	}
	return nil
}

// Send is a [confirm.SendFunc]. It runs osascript once, which sends the text and
// then each file. A person is reached on m.Service, which is "iMessage" (the
// default), "SMS" or "RCS". A group uses the service that it has.
//
// The error wraps [confirm.ErrNotSent] only if no send command was reached. It
// never holds the recipient, the text or a file's name.
func (s Sender) Send(ctx context.Context, m confirm.Message) error {
	args, err := arguments(m)
	if err = cmp.Or(err, Available()); err != nil {
		return notSent(err)
	}
	staged, err := stage(s.StageDir, m.Files)
	if err != nil {
		return notSent(err)
	}
	err = s.run(ctx, append(args, staged.paths...))
	if errors.Is(err, confirm.ErrNotSent) {
		staged.remove()
	}
	return err
}

// arguments returns the script's first three. The route is a fixed word and
// comes first, so osascript has stopped looking for options before it meets
// anything that a person wrote.
func arguments(m confirm.Message) ([]string, error) {
	text := m.Text
	if strings.TrimSpace(text) == "" {
		text = ""
	}
	route, known := services[strings.ToLower(m.Service)]
	switch {
	case !known:
		return nil, errors.New("the service is unknown: choose iMessage, SMS or RCS")
	case text == "" && len(m.Files) == 0:
		return nil, errors.New("the message is empty: give it text or a file")
	case m.Group != "" && (m.To != "" || !strings.Contains(m.Group, ";+;")):
		return nil, errors.New(`give either a person, or a group's GUID like "iMessage;+;chat123"`)
	case m.Group != "":
		return []string{"group", m.Group, text}, nil
	}
	// The check looks for the cleaned address, so that is the one to send to.
	to, err := handle.Parse(m.To)
	return []string{route, to.Address(), text}, err
}

var services = map[string]string{"": "iMessage", "imessage": "iMessage", "sms": "SMS", "rcs": "RCS"}

func (s Sender) run(ctx context.Context, args []string) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.Timeout, DefaultTimeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, program, append([]string{"-"}, args...)...)
	cmd.Stdin = strings.NewReader(script)
	cmd.WaitDelay = time.Second
	_, err := cmd.Output()

	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return nil
	case cmd.Process == nil && errors.Is(err, syscall.E2BIG):
		return notSent(errors.New("the text is too long to pass to osascript: shorten it, or send it as a file"))
	case cmd.Process == nil:
		// Not %w: a deadline that had passed must not look like a send's timeout.
		return notSent(fmt.Errorf("osascript did not start: %v", err))
	case exited && exit.ExitCode() == 1:
		return explain(string(exit.Stderr))
	case ctx.Err() != nil:
		return mayBeOut(fmt.Errorf("osascript was stopped: %w", ctx.Err()))
	default:
		return mayBeOut(fmt.Errorf("osascript failed: %w", err))
	}
}
