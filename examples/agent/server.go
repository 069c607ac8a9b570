package main

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sendproof/sendproof/confirm/approval"
	"github.com/sendproof/sendproof/examples/agent/internal/dialog"
	"github.com/sendproof/sendproof/examples/agent/internal/stdio"
)

var (
	errNoTools = errors.New("there is nothing to serve: Messages needs a Mac or -db, and windows need a Linux desktop " +
		"with an accessibility bus; try -demo")
	errBrokenSession = errors.New("the connection broke, or what came over it was not MCP: start this from an MCP host")
)

// A server is one run of the program, for one client.
type server struct {
	life   context.Context // ends at a signal
	log    *slog.Logger
	mcp    *mcp.Server
	broker *approval.Broker

	// MCP does not tell a server which conversation a call belongs to, so the broker's
	// chat is this run, and no grant outlives it.
	chat string

	closers []func() error
}

func (s *server) serve(ctx context.Context, o options) error {
	if err := s.open(ctx, o); err != nil {
		return err
	}
	dialog.Sweep()
	if err := s.mcp.Run(ctx, stdio.Transport()); err != nil && ctx.Err() == nil {
		// The error is left out because it can quote what the client sent.
		return errBrokenSession
	}
	return nil
}

// open offers the tools for Messages and for windows, where there are any.
func (s *server) open(ctx context.Context, o options) error {
	hasMessages := o.demo || o.readOnly() || runtime.GOOS == "darwin"
	desktop, err := s.connectDesktop(ctx, o)
	if err != nil {
		return err
	}
	if !hasMessages && desktop == nil {
		return errNoTools
	}
	if err := s.openEmpty(ctx, o); err != nil {
		return err
	}
	if hasMessages {
		err = s.offerMessages(ctx, o)
	}
	if err == nil && desktop != nil {
		err = s.offerWindows(desktop, o.refused)
	}
	// It closes first, so that what still runs can store its result.
	s.onClose(s.broker.Close)
	if err == nil {
		s.log.Info("serving", "messages", hasMessages, "demo", o.demo, "read_only", o.readOnly(), "windows", desktop != nil)
	}
	return err
}

// openEmpty makes the broker, and an MCP server with no tools.
func (s *server) openEmpty(ctx context.Context, o options) (err error) {
	// Cards and grants end with the run, and the outbox is the record of what was sent.
	if s.broker, err = approval.Open(ctx, ":memory:", "local user", approval.Options{GrantFor: grantFor}); err != nil {
		return err
	}
	s.chat = rand.Text()
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "sendproof", Version: version()}, &mcp.ServerOptions{
		Instructions: instructions(o),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	return nil
}

func instructions(o options) string {
	const always = "These tools ask the person before they act. If a call is denied or refused, say so, and do not look for another way."
	switch {
	case o.readOnly():
		return always + "\n\n" + errReadOnly.Summary
	case o.demo:
		return always + "\n\n" + demoInstructions()
	}
	return always
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}

func (s *server) onClose(f func() error) { s.closers = append(s.closers, f) }

func (s *server) close() {
	for _, f := range slices.Backward(s.closers) {
		if err := f(); err != nil {
			s.log.Warn("closing failed", "error", err)
		}
	}
}
