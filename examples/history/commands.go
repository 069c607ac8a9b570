package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
)

func chats(flags *flag.FlagSet) func(context.Context, *mac) (output, error) {
	var f reader.ChatFilter
	flags.Func("name", "find the groups with these `words` in their name", selector(&f.Name))
	flags.Func("with", "find the conversations with this `person`: a name, phone number or email address; repeat for several", func(address string) error {
		f.With = append(f.With, address)
		return notBlank(address)
	})
	flags.BoolVar(&f.Unanswered, "unanswered", false, "only those whose newest message has had no answer or reaction")
	flags.BoolVar(&f.Junk, "junk", false, "with -name, -with or -unanswered, find junk too")
	flags.IntVar(&f.Limit, "limit", 50, "show this many conversations, at most 1000")
	return func(ctx context.Context, history *mac) (output, error) {
		f.Junk = f.Junk || f.Name == "" && f.With == nil && !f.Unanswered
		for i := range f.With {
			if err := history.lookUp(ctx, &f.With[i], nil); err != nil {
				return output{}, err
			}
		}
		chats, err := history.FindChats(ctx, f)
		if err != nil {
			return output{}, explain(err)
		}
		return output{json: append([]reader.Chat{}, chats...), print: func(w io.Writer) {
			printChats(w, each(ctx, chats, history.namedChat))
		}}, nil
	}
}

func read(flags *flag.FlagSet) func(context.Context, *mac) (output, error) {
	var f reader.Filter
	pageFlags(flags, &f)
	return func(ctx context.Context, history *mac) (output, error) {
		if f.Target == (reader.Target{}) {
			return output{}, usageError{errors.New("give -to or -group, or -chat with a GUID from the list of chats")}
		}
		return pageOutput(ctx, history, f)
	}
}

func search(flags *flag.FlagSet) func(context.Context, *mac) (output, error) {
	var f reader.Filter
	pageFlags(flags, &f)
	flags.Func("words", "find the messages with all these `words`; they can also stand alone, as in: search gate code", func(words string) error {
		f.Words += words + " "
		return notBlank(words)
	})
	flags.Var((*cli.DayOrTime)(&f.Since), "since", "only from this day or `time` on, such as 2026-01-15 or \"2026-01-15 09:00\"")
	flags.Var((*cli.DayOrTime)(&f.Until), "until", "only before this day or `time`")
	flags.BoolVar(&f.Unread, "unread", false, "only unread messages")
	return func(ctx context.Context, history *mac) (output, error) {
		return pageOutput(ctx, history, f)
	}
}

func pageOutput(ctx context.Context, history *mac, f reader.Filter) (output, error) {
	if err := history.lookUp(ctx, &f.Target.To, &f.Target.Group); err != nil {
		return output{}, err
	}
	if err := history.lookUp(ctx, &f.From, nil); err != nil {
		return output{}, err
	}
	page, err := history.Search(ctx, f)
	if err != nil {
		return output{}, explain(err)
	}
	return output{json: page, print: func(w io.Writer) { printPage(w, history.namedPage(ctx, page)) }}, nil
}

func watch(flags *flag.FlagSet) func(context.Context, *mac) (output, error) {
	var o reader.WatchOptions
	conversationFlags(flags, &o.Target)
	flags.StringVar((*string)(&o.After), "after", "", "go on from this `mark`, which an earlier watch printed")
	return func(ctx context.Context, history *mac) (output, error) {
		// A watch would wait for the history to appear, but a wrong path is more likely.
		if _, err := history.Probe(ctx); err != nil {
			return output{}, err
		}
		if err := history.lookUp(ctx, &o.Target.To, &o.Target.Group); err != nil {
			return output{}, err
		}
		if o.Target.Group != "" || o.Target.Chat != "" { // only a person can be new
			if _, err := history.Resolve(ctx, o.Target); err != nil {
				return output{}, explain(err)
			}
		}
		return output{events: history.Watch(ctx, o)}, nil
	}
}

// searched is how long after a send began its row may be dated.
const searched = 10 * time.Minute

func check(flags *flag.FlagSet) func(context.Context, *mac) (output, error) {
	var m confirm.Message
	targetFlags(flags, &m.To, &m.Group)
	flags.StringVar(&m.Text, "text", "", "the message's `text`")
	flags.Var((*cli.Files)(&m.Files), "file", "the `name` of a file that was sent with it; repeat for several")
	var started time.Time
	flags.Var((*cli.Time)(&started), "at", "the `time` of the send or up to 10 minutes before it, such as \"2026-01-15 09:00\"")
	return func(ctx context.Context, history *mac) (output, error) {
		if (m.To == "") == (m.Group == "") {
			return output{}, usageError{errors.New("give either -to or -group")}
		}
		if err := history.lookUp(ctx, &m.To, &m.Group); err != nil {
			return output{}, err
		}
		if started.IsZero() {
			return output{}, usageError{errors.New(`-at needs the time of the send, such as "2026-01-15 09:00"`)}
		}
		ticket, err := confirm.NewTicket(m, 0, started)
		if err != nil {
			return output{}, usageError{err}
		}
		r := (&confirm.Checker{History: history.Reader}).Recheck(ctx, ticket)
		out := output{json: r, exit: cli.ExitFor(r.Status), print: func(w io.Writer) {
			fmt.Fprintf(w, "%s\n%s\n", cli.Label(r), r.Summary())
		}}
		if r.Reason == confirm.NoMatchingRow {
			const layout = time.DateTime
			out.note = fmt.Sprintf("Searched from %s to %s, local time. If it was sent at another time, change -at.",
				started.Local().Format(layout), started.Add(searched).Local().Format(layout))
		}
		return out, r.HistoryErr
	}
}

func probe(*flag.FlagSet) func(context.Context, *mac) (output, error) {
	return func(ctx context.Context, history *mac) (output, error) {
		report, err := history.Probe(ctx)
		return output{json: report, print: func(w io.Writer) { printReport(w, report) }}, err
	}
}

func pageFlags(flags *flag.FlagSet, f *reader.Filter) {
	conversationFlags(flags, &f.Target)
	flags.Func("from", "only what this `person` wrote, in groups too: a name, phone number or email address", selector(&f.From))
	flags.IntVar(&f.Limit, "limit", 20, "show this many messages, at most 1000")
	flags.StringVar((*string)(&f.Before), "before", "", "show the page before this `cursor`, which an earlier page printed")
}

func conversationFlags(flags *flag.FlagSet, t *reader.Target) {
	targetFlags(flags, &t.To, &t.Group)
	flags.Func("chat", "or any chat's `GUID`, also one with a sender such as a company", selector(&t.Chat))
}

func targetFlags(flags *flag.FlagSet, to, group *string) {
	flags.Func("to", "the `person`: a name, phone number or email address; or a group's name", selector(to))
	flags.Func("group", "or a group's `GUID`, as chats shows it", selector(group))
}

// selector sets a flag that narrows what is shown.
func selector(value *string) func(string) error {
	return func(s string) error {
		*value = s
		return notBlank(s)
	}
}

// notBlank refuses what a script's unset variable gives. Taken as no flag at
// all, that would show every conversation.
func notBlank(s string) error {
	if strings.TrimSpace(s) == "" {
		return errors.New("it is empty: give a value, or leave the flag out")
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
