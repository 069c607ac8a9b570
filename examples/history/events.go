package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/sendproof/sendproof/confirm"
	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
)

// printEvents prints a watch to its end. As JSON, each event is one line.
func printEvents(ctx context.Context, history *mac, stdout io.Writer, events iter.Seq2[reader.Event, error], asJSON bool) error {
	var last reader.Mark
	var trouble error
	for e, err := range events {
		switch {
		case errors.Is(err, reader.ErrBadArgument), errors.Is(err, confirm.ErrAmbiguousRecipient):
			return explain(err)
		case err != nil:
			if trouble == nil || err.Error() != trouble.Error() { // it comes again at every look
				fmt.Fprintln(history.stderr, "history: still watching:", err)
			}
			trouble = err
			continue
		case asJSON:
			if err := json.NewEncoder(stdout).Encode(e); err != nil {
				return err
			}
		default:
			printEvent(stdout, history.namedEvent(ctx, e))
		}
		last, trouble = e.Mark, nil
	}
	if last != "" {
		fmt.Fprintf(history.stderr, "\nTo go on from here, add -after %s\n", last)
	}
	if ctx.Err() == nil { // the watch has ended by itself, on an error that lasts
		return trouble
	}
	return nil
}

func printEvent(w io.Writer, e reader.Event) {
	where := inChat(e.Message)
	if e.Old {
		where += " [dated before earlier ones]"
	}
	if e.Reaction == nil {
		printMessage(w, heading(e.Message)+where, e.Message, nil)
		return
	}
	who := cmp.Or(e.Reaction.Sender, "I")
	fmt.Fprintf(w, "\n%s\n", cli.Printable(fmt.Sprintf("%s reacted with %s to \"%s\"%s", who, e.Reaction.Kind, excerpt(e.Message), where)))
}
