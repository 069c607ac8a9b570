// Package applescript hands a message to Apple Messages, through osascript.
//
// [Sender.Send] is a [confirm.SendFunc]. Given a reader.Reader as its [Router],
// it reaches each person on the service that last worked for them.
//
// The scripts have not been run on a Mac. The README of examples/send has a
// five-minute check for someone who has one.
package applescript

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
)

//go:embed send.applescript
var sendScript string

const defaultTimeout = time.Minute

// A Router tells how to reach a message's recipient.
type Router interface {
	Route(context.Context, confirm.Message) (confirm.Route, error)
}

// A Sender hands messages to Messages. Any zero field means its default. It is
// safe for concurrent use if its Router is.
type Sender struct {
	// Router is normally a *reader.Reader. Without one, or if it fails, a person
	// is reached on the message's Service, or else on iMessage.
	Router Router

	// Timeout is how long the script that sends may take; default a minute. It
	// is then killed, and the message may go out all the same. The wait for its
	// turn does not count.
	Timeout time.Duration

	// StageDir is where files are copied before they are sent, because Messages
	// fails on those that it may not read, and only after it has said OK. The
	// default is ~/Library/Messages/sendproof, which needs Full Disk Access.
	// Each call of Send or Services removes the copies that are over a day old.
	StageDir string
}

// Send hands over the text and then each file, each of them once. It uses the
// route's chat if Messages has that loaded, and else the person's address on the
// route's service. It never tries another service. A group or a business is
// reached only through a loaded chat.
//
// The sends of one process take turns, whichever Sender they use. A send gives
// up, with nothing sent, if its context ends before its turn comes, or if 5
// minutes pass: a check would miss a row that came much later.
//
// It first does what [Sender.Services] does, so that the person has 150 seconds
// for the Automation prompt of macOS. If they miss it, nothing has been sent.
//
// The error wraps [confirm.ErrNotSent] only if no part was handed over. For a
// number that could be two people it also wraps the Router's error, such as a
// *reader.AmbiguousError with the choices. It never holds the recipient, the
// text or a file's name.
func (s Sender) Send(ctx context.Context, m confirm.Message) error {
	preparing, cancel := context.WithTimeoutCause(ctx, startWithin, errTooLate)
	defer cancel()
	s.sweep()
	if s.Timeout < 0 {
		return notSent(errors.New("the Timeout is negative: make it positive, or 0 for a minute"))
	}
	if _, err := confirm.NewTicket(m, 0, time.Now()); err != nil { // it validates m
		return notSent(err)
	}
	to, err := s.destination(preparing, m)
	if err != nil {
		return notSent(err)
	}
	staged, err := s.stage(preparing, m.Files)
	if err != nil {
		return notSent(flat(err))
	}
	release, err := takeTurn(preparing)
	if err != nil {
		staged.remove()
		return notSent(flat(err))
	}
	defer release()
	if err = s.handOver(ctx, to, m.Text, staged.paths); errors.Is(err, confirm.ErrNotSent) {
		staged.remove()
	}
	return err
}

func (s Sender) handOver(ctx context.Context, to destination, text string, files []string) error {
	if _, err := askForServices(ctx); err != nil {
		return notSent(flat(err))
	}
	if strings.TrimSpace(text) == "" {
		text = ""
	}
	e, err := newEnvelope(to.fields(text, files))
	if err != nil {
		return notSent(flat(fmt.Errorf("the message could not be written down for the script (%w): set TMPDIR to a folder that has room", err)))
	}
	defer e.remove()
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.Timeout, defaultTimeout))
	defer cancel()
	_, err = osascript(ctx, sendScript, []string{string(to.account), string(e)})

	switch failure, reported := errors.AsType[*scriptError](err); {
	case err == nil:
		return nil
	case errors.Is(err, errNotStarted):
		return notSent(flat(err))
	case reported && failure.words == beforeSend && failure.number == noSuchObject:
		return notSent(fmt.Errorf("%s (error %s)", to.missing(), failure.number))
	case reported && failure.cameBeforeAnySend():
		return notSent(flat(err))
	default:
		return fmt.Errorf("applescript: the message may have gone out: %w", err)
	}
}

func notSent(why error) error { return fmt.Errorf("applescript: %w: %w", confirm.ErrNotSent, why) }

// flat keeps only an error's words. A check takes any timeout that it finds in
// an error for a sign that the message may have gone out.
func flat(err error) error { return errors.New(strings.TrimPrefix(err.Error(), "applescript: ")) }
