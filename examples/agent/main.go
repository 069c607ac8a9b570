// Agent is an MCP server, over stdio, through which a model sends an Apple
// Messages text, learns what became of it and gets the reply. It also reads and
// searches conversations, and reads the windows of other apps. The person is
// asked first, and a message is sent at most once.
//
// With -demo it runs on a stand-in for Messages, on any system, and texts nobody.
// "agent doctor" says which permissions are missing.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/sendproof/sendproof/examples/internal/cli"
)

// options are the operator's settings. Nothing that a model says changes them.
type options struct {
	doctor              bool
	demo, macWindows    bool
	state, db, contacts cli.Path
	refused             []string
}

// readOnly reports files that may not be this Mac's. A name in them could lead to the
// wrong person, and a send could not be checked.
func (o options) readOnly() bool { return o.db != "" || o.contacts != "" }

func main() {
	if err := run(parseOptions()); err != nil {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(int(cli.Failed))
	}
}

func parseOptions() (o options) {
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, "usage: agent [flags]         serve MCP over stdio\n       agent doctor [flags]  say what works, and what to grant\n\n")
		flag.PrintDefaults()
	}
	flag.BoolVar(&o.demo, "demo", false, "run on a stand-in for Messages, and text nobody")
	flag.BoolVar(&o.macWindows, "mac-windows", false, "read windows on macOS, with code that has never run on a Mac")
	flag.Var(&o.state, "state", "the `folder` for the outbox (default: sendproof-agent in the user's configuration\nfolder; with -demo, a temporary one)")
	flag.Var(&o.db, "db", "read this `chat.db` in place of the Mac's own, and send nothing")
	flag.Var(&o.contacts, "contacts", "read Contacts below this `folder` in place of ~/Library, and send nothing")
	flag.Func("refuse", "the `id` of a further app whose windows are never read; may be repeated", func(id string) error {
		o.refused = append(o.refused, id)
		return nil
	})
	flag.Parse()
	if o.doctor = flag.Arg(0) == "doctor"; o.doctor {
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // which exits on an error
	}
	isEmpty := false // as from an unset variable, which must not turn sending back on
	flag.Visit(func(f *flag.Flag) {
		isEmpty = isEmpty || (f.Name == "db" || f.Name == "contacts") && f.Value.String() == ""
	})
	if isEmpty {
		fmt.Fprintln(os.Stderr, "-db and -contacts need a path")
	}
	if isEmpty || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(int(cli.Usage))
	}
	return o
}

func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // the first signal lets a send store its result; a second does not

	s := &server{life: ctx, log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	defer s.close()
	if o.doctor {
		return s.doctor(ctx, o, os.Stdout)
	}
	return s.serve(ctx, o)
}
