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
)

var (
	errNoTools = errors.New("there is nothing to serve: Messages needs a Mac, and windows need a Linux desktop " +
		"with an accessibility bus; try -demo")
	errBrokenSession = errors.New("the connection broke, or what came over it was not MCP: start this from an MCP host")
)

// A server is one run of the program, for one client.
type server struct {
	log    *slog.Logger
	mcp    *mcp.Server
	broker *approval.Broker

	// MCP does not tell a server which conversation a call belongs to, so "this
	// chat" is this run, and no grant outlives it.
	chat string

	closers []func() error
}

// open offers the tools that can work here, and no others.
func (s *server) open(ctx context.Context, o options) error {
	hasMessages := o.demo || runtime.GOOS == "darwin"
	desktop, err := s.connectDesktop(ctx, o)
	if err != nil {
		return err
	}
	if !hasMessages && desktop == nil {
		return errNoTools
	}
	dir, err := s.stateDir(o)
	if err != nil {
		return err
	}
	if s.broker, err = openLedger(ctx, dir); err != nil {
		return err
	}
	s.chat = rand.Text()
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "sendproof", Version: version()}, &mcp.ServerOptions{
		Instructions: instructions(o),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	if hasMessages {
		err = s.offerMessages(ctx, dir, o.demo)
	}
	if err == nil && desktop != nil {
		err = s.offerWindows(desktop, o.refused)
	}
	// It closes first, so that what still runs can store its result.
	s.onClose(s.broker.Close)
	if err == nil {
		s.log.Info("serving", "messages", hasMessages, "demo", o.demo, "windows", desktop != nil)
	}
	return err
}

func instructions(o options) string {
	const always = "These tools ask the person before they act. If a call is denied or refused, say so, and do not look for another way."
	if o.demo {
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
