package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/handle"
	"github.com/sendproof/sendproof/reader"
)

func chats(flags *flag.FlagSet) func(context.Context, *reader.Reader) (output, error) {
	limit := flags.Int("limit", 50, "show this many chats, at most 1000")
	return func(ctx context.Context, history *reader.Reader) (output, error) {
		chats, err := history.Chats(ctx, *limit)
		if err != nil {
			return output{}, explain(err)
		}
		return output{json: append([]reader.Chat{}, chats...), print: func(w io.Writer) { printChats(w, chats) }}, nil
	}
}

func read(flags *flag.FlagSet) func(context.Context, *reader.Reader) (output, error) {
	var target reader.Target
	targetFlags(flags, &target.To, &target.Group)
	limit := flags.Int("limit", 20, "show this many messages, at most 1000")
	before := flags.String("before", "", "show the page before this `cursor`, which an earlier read printed")
	return func(ctx context.Context, history *reader.Reader) (output, error) {
		if err := checkTarget(target.To, target.Group); err != nil {
			return output{}, err
		}
		page, err := history.Messages(ctx, target, *limit, reader.Cursor(*before))
		if err != nil {
			return output{}, explain(err)
		}
		return output{json: page, print: func(w io.Writer) { printPage(w, page) }}, nil
	}
}

// searched is how long after a send began its row may be dated.
const searched = 10 * time.Minute

func check(flags *flag.FlagSet) func(context.Context, *reader.Reader) (output, error) {
	var m confirm.Message
	targetFlags(flags, &m.To, &m.Group)
	flags.StringVar(&m.Text, "text", "", "the message's `text`")
	flags.Var((*cli.Files)(&m.Files), "file", "the `name` of a file that was sent with it; repeat for several")
	var started time.Time
	flags.Var((*cli.Time)(&started), "at", "the `time` of the send or up to 10 minutes before it, such as \"2026-01-15 09:00\"")
	return func(ctx context.Context, history *reader.Reader) (output, error) {
		if err := checkTarget(m.To, m.Group); err != nil {
			return output{}, err
		}
		if started.IsZero() {
			return output{}, usageError{errors.New(`-at needs the time of the send, such as "2026-01-15 09:00"`)}
		}
		ticket, err := confirm.NewTicket(m, 0, started)
		if err != nil {
			return output{}, usageError{err}
		}
		r := (&confirm.Checker{History: history}).Recheck(ctx, ticket)
		out := output{json: r, exit: cli.ExitFor(r.Status), print: func(w io.Writer) {
			fmt.Fprintf(w, "%s\n%s\n", cli.Label(r), r.Summary())
		}}
		if r.Reason == confirm.NoMatchingRow {
			const layout = "2006-01-02 15:04:05 MST"
			out.note = fmt.Sprintf("Searched from %s to %s. If it was sent at another time, change -at.",
				started.Local().Format(layout), started.Add(searched).Local().Format(layout))
		}
		return out, r.HistoryErr
	}
}

func probe(*flag.FlagSet) func(context.Context, *reader.Reader) (output, error) {
	return func(ctx context.Context, history *reader.Reader) (output, error) {
		report, err := history.Probe(ctx)
		return output{json: report, print: func(w io.Writer) { printReport(w, report) }}, err
	}
}

func targetFlags(flags *flag.FlagSet, to, group *string) {
	flags.StringVar(to, "to", "", "the person's phone number or email `address`")
	flags.StringVar(group, "group", "", "or a group's `GUID`, as chats shows it")
}

func checkTarget(to, group string) error {
	if (to == "") == (group == "") {
		return usageError{errors.New("give either -to or -group")}
	}
	if _, err := handle.Parse(to); to != "" && err != nil {
		return usageError{err}
	}
	return nil
}

// explain turns an error of the reader into one for the command line.
func explain(err error) error {
	if errors.Is(err, reader.ErrBadArgument) {
		return usageError{err}
	}
	return cli.WithChoices(err)
}
