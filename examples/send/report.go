package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/confirm/outbox"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/receipt"
)

// report prints the answer on stdout, and what went wrong on stderr.
func (c command) report(o options, entry outbox.Entry, err error) cli.Exit {
	r := entry.Result
	if r.Status == "" {
		return c.refuse(o, err)
	}
	for _, err := range []error{cmp.Or(err, r.SendErr), r.HistoryErr} {
		if err != nil {
			fmt.Fprintln(c.stderr, "send:", cli.WithChoices(err))
		}
	}
	// The exit code is about the message, so a failure to print cannot change it.
	if o.json {
		_ = cli.JSON(c.stdout, entry)
		return cli.ExitFor(r.Status)
	}
	fmt.Fprintf(c.stdout, "%s\n%s\n", cli.Label(r), r.Summary())
	if entry.Replayed {
		fmt.Fprintln(c.stdout, "This run sent nothing: that is what is known now of the earlier one.")
	}
	if r.SMSMayReach {
		fmt.Fprintf(c.stdout, "To send it as an SMS, use a new -id and add -service SMS -repeat %q\n", entry.ID)
		if len(r.Parts) > 1 {
			fmt.Fprintln(c.stdout, "Leave out any part that went out, or it is sent again.")
		}
	}
	if r.Status == confirm.Sent || r.Status == confirm.Unconfirmed {
		fmt.Fprintf(c.stdout, "To ask again later, run the same command with -id %q\n", entry.ID)
	}
	return cli.ExitFor(r.Status)
}

// A refusal is the JSON of a run that sent nothing and has no result. It never
// says that a retry is safe, because an earlier run may have sent the message.
type refusal struct {
	ID          string        `json:"id"`
	OK          bool          `json:"ok"`
	Status      string        `json:"status"`
	Summary     string        `json:"summary"`
	SafeToRetry bool          `json:"safe_to_retry"`
	Earlier     *outbox.Entry `json:"earlier,omitempty"`
}

func (c command) refuse(o options, err error) cli.Exit {
	out, exit := refusal{ID: o.request.ID, Status: "refused", Summary: err.Error()}, cli.Failed
	switch repeat, isRepeat := errors.AsType[*outbox.RepeatError](err); {
	case isRepeat:
		out.Earlier, exit = &repeat.Earlier, max(exit, cli.ExitFor(repeat.Earlier.Result.Status))
		err = fmt.Errorf("%w\nTo send it all the same, add -repeat %q", err, repeat.Earlier.ID)
	case errors.Is(err, receipt.ErrConflict):
		err = errors.New("this run sent nothing, because that -id belongs to another message: choose a new one")
		out.Summary = err.Error()
	case errors.Is(err, receipt.ErrUnreadable):
		exit = cli.Unknown
	}
	fmt.Fprintln(c.stderr, "send:", err)
	if o.json {
		_ = cli.JSON(c.stdout, out)
	}
	return exit
}
