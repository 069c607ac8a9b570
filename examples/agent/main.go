// Agent is an MCP server, over stdio, through which a model sends an Apple
// Messages text, learns what became of it and gets the reply. It also reads and
// searches conversations, and reads the windows of other apps. The person is
// asked first, and a message is sent at most once.
//
// With -demo it runs on a stand-in for Messages, on any system, and texts nobody.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/examples/internal/cli"
)

// options are the operator's settings. Nothing that a model says changes them.
type options struct {
	demo       bool
	macWindows bool
	state      cli.Path
	refused    []string
}

func main() {
	var o options
	flag.BoolVar(&o.demo, "demo", false, "run on a stand-in for Messages, and text nobody")
	flag.BoolVar(&o.macWindows, "mac-windows", false, "read windows on macOS, with code that has never run on a Mac")
	flag.Var(&o.state, "state",
		"the `folder` for the outbox and the approval ledger (default: sendproof-agent in the user's\nconfiguration folder; with -demo, a temporary one)")
	flag.Func("refuse", "the `id` of a further app whose windows are never read; may be repeated", func(id string) error {
		o.refused = append(o.refused, id)
		return nil
	})
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(int(cli.Usage))
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(int(cli.Failed))
	}
}

func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // the first signal lets a send finish; a second does not

	s := &server{log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	defer s.close()
	if err := s.open(ctx, o); err != nil {
		return err
	}
	if err := s.mcp.Run(ctx, &mcp.StdioTransport{}); err != nil && ctx.Err() == nil {
		// The error is left out because it can quote what the client sent.
		return errBrokenSession
	}
	return nil
}
