// History lists, reads, searches, watches and checks the messages in an Apple
// Messages history. It never writes to it and sends nothing.
// Run it with -h for its usage.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"os"
	"os/signal"

	"github.com/sendproof/sendproof/examples/internal/cli"
	"github.com/sendproof/sendproof/reader"
	"github.com/sendproof/sendproof/reader/contacts"
)

const usage = `usage: history [-db FILE] [-contacts FOLDER] [-json] COMMAND [FLAGS]

commands:
  chats   list the conversations, most recent first, or find some by name or member,
          or the unanswered ones
  read    show the latest messages of one conversation
  search  find messages by their words, sender or dates, or the unread ones
  watch   show new messages and reactions as they come, until Ctrl-C
  check   tell what became of a message that was sent
  probe   tell whether the history can be read

"history COMMAND -h" lists a command's flags. People are shown by their names in
Contacts, but in JSON by their addresses. A name in a flag stands for one address:
the one that a text would go to.

exit codes:
  0  done; for check, the message was delivered or sent
  1  failed; for check, the message was not delivered
  2  wrong usage
  3  check only: unconfirmed, so do not send the message again

flags:
`

// A command declares its flags, and returns what to do once they are parsed.
type command func(*flag.FlagSet) func(context.Context, *mac) (output, error)

var commands = map[string]command{
	"chats": chats, "read": read, "search": search, "watch": watch, "check": check, "probe": probe,
}

// An output is a command's answer in both forms. It may come with an error.
type output struct {
	json  any
	print func(io.Writer)
	note  string // for the person: after the answer, or on stderr beside JSON
	exit  cli.Exit

	events iter.Seq2[reader.Event, error] // in place of all that, from watch
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	exit := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(int(exit))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) cli.Exit {
	path, _ := reader.DefaultPath() // without a home there is no default
	library, _ := contacts.DefaultDir()
	asJSON := false
	newFlags := func(name, usage string) *flag.FlagSet {
		flags := flag.NewFlagSet(name, flag.ContinueOnError)
		flags.SetOutput(stderr)
		flags.Var((*cli.Path)(&path), "db", "the history, a chat.db `file`")
		flags.Var((*cli.Path)(&library), "contacts", "the Library `folder` below which Contacts has its files")
		flags.BoolVar(&asJSON, "json", asJSON, "print JSON")
		flags.Usage = func() {
			fmt.Fprint(stderr, usage)
			flags.PrintDefaults()
		}
		return flags
	}

	global := newFlags("history", usage)
	if err := global.Parse(args); err != nil {
		return cli.ParseExit(err)
	}
	name := global.Arg(0)
	if commands[name] == nil {
		fmt.Fprintln(stderr, "history: name a command: chats, read, search, watch, check or probe. Try: history -h")
		return cli.Usage
	}
	flags := newFlags(name, "usage: history "+name+" [FLAGS]\n")
	do := commands[name](flags)
	if err := parse(flags, global.Args()[1:]); err != nil {
		return cli.ParseExit(err)
	}

	var out output
	var err error
	switch {
	case flags.NArg() > 0:
		err = usageError{errors.New("the command takes flags only: put quotes around a value with spaces")}
	case path == "":
		err = usageError{errors.New("there is no history to read: give one with -db")}
	default:
		history := &mac{Reader: reader.New(path), stderr: stderr}
		defer history.Close()
		history.book = contacts.New(library, history.Reader)
		defer history.book.Close()
		if out, err = do(ctx, history); out.events != nil {
			err = printEvents(ctx, history, stdout, out.events, asJSON)
		}
	}
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(stderr, "history: %v. Try: history %s -h\n", err, name)
		return cli.Usage
	}

	switch {
	case out.print == nil:
	case asJSON:
		err = errors.Join(err, cli.JSON(stdout, out.json))
		stdout = stderr
	default:
		out.print(stdout)
	}
	if out.note != "" {
		fmt.Fprintln(stdout, out.note)
	}
	if err != nil {
		fmt.Fprintln(stderr, "history:", err)
		return max(out.exit, cli.Failed)
	}
	return out.exit
}

// parse is like flags.Parse, but gives the arguments among the flags to -words,
// if the command has that flag.
func parse(flags *flag.FlagSet, args []string) error {
	err := flags.Parse(args)
	for err == nil && flags.NArg() > 0 && flags.Lookup("words") != nil {
		err = flags.Parse(append([]string{"-words"}, flags.Args()...))
	}
	return err
}
