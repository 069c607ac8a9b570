package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/sendproof/sendproof/reader/window/macos"
)

var errUnwell = errors.New("not everything works")

// A finding is the state of one thing that the server needs.
type finding struct {
	what, detail string
	err          error // with the remedy
	optional     bool
}

// doctor says what works and what to grant. It sends nothing.
func (s *server) doctor(ctx context.Context, o options, w io.Writer) (err error) {
	var dir string
	if o.demo {
		if dir, err = s.stateDir(o); err != nil {
			return err
		}
	}
	m, err := s.openMac(ctx, o, dir)
	if err != nil {
		return err
	}
	say := func(f finding) {
		switch {
		case f.err == nil:
			fmt.Fprintf(w, "%-14s works: %s\n", f.what, f.detail)
		case f.optional:
			fmt.Fprintf(w, "%-14s does not work, and is not needed with these flags: %v\n", f.what, f.err)
		default:
			fmt.Fprintf(w, "%-14s DOES NOT WORK: %v\n", f.what, f.err)
			err = errUnwell
		}
	}
	history, historyErr := m.history.Probe(ctx)
	say(finding{what: "History", detail: history.Path + " can be read", err: historyErr})
	say(finding{what: "Contacts", detail: "names can be looked up", err: m.book.Probe(ctx)})
	services, automationErr := m.services(ctx) // which may wait for the person to answer macOS
	say(finding{"Automation", "this program may control Messages", automationErr, o.readOnly()})
	say(finding{"Accounts", accountsInWords(services), checkAccounts(services, automationErr), o.readOnly()})
	say(finding{"Accessibility", "windows can be read", s.checkAccessibility(ctx, o), !o.macWindows})
	fmt.Fprintln(w, "\n"+whomToGrant(o))
	return err
}

func checkAccounts(services []string, automationErr error) error {
	switch {
	case automationErr != nil:
		return errors.New("they cannot be listed without Automation")
	case len(services) == 0:
		return errors.New("Messages has no enabled account: open it, and sign in") //nolint:staticcheck // Messages is a name
	}
	return nil
}

func accountsInWords(services []string) string {
	words := strings.Join(services, ", ")
	if !slices.Contains(services, "SMS") {
		words += ". For SMS, turn on Text Message Forwarding for this Mac on the iPhone"
	}
	return words
}

func (s *server) checkAccessibility(ctx context.Context, o options) error {
	if runtime.GOOS == "darwin" {
		source, err := macos.Open()
		if err != nil {
			return err
		}
		return source.CheckPermission()
	}
	desktop, err := s.connectDesktop(ctx, o)
	if err == nil && desktop == nil {
		return errors.New("windows need a Mac, or a Linux desktop with an accessibility bus on $DBUS_SESSION_BUS_ADDRESS")
	}
	return err
}

func whomToGrant(o options) string {
	if o.demo {
		return "That is the demo's stand-in for Messages and Contacts. Leave out -demo to check the real ones."
	}
	binary, _ := os.Executable()
	return fmt.Sprintf(`macOS gives these to the app that launched this program, which here is %s.
In System Settings, under Privacy & Security, the history and Contacts need Full Disk Access, a send
needs Automation for Messages, and windows need Accessibility. Then start that app again.
An MCP host that does not run in that app needs them itself. Claude Desktop is reported not to pass
its own on: for it, also give them to %s.`,
		cmp.Or(os.Getenv("__CFBundleIdentifier"), os.Getenv("TERM_PROGRAM"), "your terminal"), cmp.Or(binary, "this program"))
}
