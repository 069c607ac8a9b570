package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/internal/clock"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
)

// printReplies prints what the recipient says within o.wait. The exit code is about
// the message, so trouble here is only reported.
func (c command) printReplies(ctx context.Context, o options, history *reader.Reader, book *contacts.Book, sent confirm.Ticket) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	limit := &limitedClock{Clock: c.clock, stop: stop}
	if c.clock == nil {
		limit.Clock = clock.System{}
	}
	limit.end = limit.Now().Add(o.wait)

	replies, trouble := 0, ""
	for e, err := range history.Replies(ctx, sent, reader.WatchOptions{Clock: limit}) {
		switch {
		case err != nil:
			if err.Error() != trouble { // it comes again at every look
				trouble = err.Error()
				fmt.Fprintln(c.stderr, "send: the replies cannot be read:", cli.WithChoices(err))
			}
			continue
		case o.json:
			_ = cli.JSON(c.stdout, e)
		default:
			sender := e.Message.Sender
			if e.Reaction != nil {
				sender = e.Reaction.Sender
			}
			name, _ := book.Named(ctx, sender) // the address will do
			fmt.Fprintln(c.stdout, cli.Printable(cmp.Or(name, sender)+" "+e.Summary()))
		}
		replies++
	}
	if replies == 0 && trouble == "" {
		fmt.Fprintln(c.stderr, "No reply so far.")
	}
}

// A limitedClock calls stop at a time of its own.
type limitedClock struct {
	confirm.Clock
	end  time.Time
	stop func()
}

func (c *limitedClock) Sleep(ctx context.Context, d time.Duration) error {
	if !c.Now().Before(c.end) {
		c.stop()
	}
	return c.Clock.Sleep(ctx, d)
}
